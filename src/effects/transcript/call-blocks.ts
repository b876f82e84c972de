/** How one call is shown to an advisor: a line, and then its diff or the evidence from its output. */
import type { Protection } from "../base/protected.ts";
import { count, cut, oneLine } from "../base/text.ts";
import { shortCode, shortCommand } from "../shell/short.ts";
import { type Block, inert, shorten, tagged } from "./blocks.ts";
import type { Call } from "./call.ts";
import { diffBlock } from "./diff.ts";
import { keyLines, type Origin, originOf } from "./evidence.ts";
import { type Exposure, exposes, exposureOf, withoutProtected } from "./exposure.ts";

export interface Lens {
	thinking: boolean;
	/** With `all`, every argument of a call is shown, and otherwise only its main one. */
	args: { all: boolean; chars: number };
	/** 0 shows a result's status and size alone. */
	resultChars: number;
	/** Adds the lines that say why a command failed, or how its tests or build ended. */
	failures?: boolean;
	isProtected: Protection;
}

const QUESTION_CHARS = 1500;
const ERROR_CHARS = 200;
const NAME_CHARS = 200;

/** The result of such a call is the user's own words. */
export function isAnswer({ kind, state }: Call): boolean {
	return kind === "question" && state === "ok";
}

export function questionBlock({ json, output }: Call): Block {
	return {
		texts: [json, output],
		render: ([asked = "", answer = ""]) =>
			`<question>\nThe agent asked: ${inert(shorten(asked, QUESTION_CHARS))}\n` +
			`The user answered: ${inert(shorten(answer, QUESTION_CHARS))}\n</question>`,
		keep: true,
	};
}

/** A command or a program that names a protected file may hold what it writes there, so little of it is shown. */
function guardedSubject({ kind, command, subject, json }: Call, { paths, unread }: Exposure): string {
	if (command === undefined) {
		const isJustPaths = (kind === "read" || kind === "edit") && subject !== json;
		return isJustPaths ? subject : `… ${paths.join(" ")} …`;
	}
	const program = /^[\w./-]*/.exec(command.trimStart())?.[0];
	return `${program} … ${unread ? `not shown, because ${unread}` : `${paths.join(" ")} …`}`;
}

export function shownSubject(call: Call, isProtected: Protection): string {
	const exposure = exposureOf(call, isProtected);
	return exposes(exposure) ? guardedSubject(call, exposure) : call.subject;
}

function statusOf({ state, exit, output, by }: Call): string {
	if (state === "running") return output ? "running in the background" : "still running";
	const size = count(output === "" ? 0 : output.trimEnd().split("\n").length, "line");
	if (by === "user") return `${exit === "cancelled" ? exit : `exit ${exit}`} · ${size}`;
	return `${state === "ok" ? "ok" : "error"} · ${size}`;
}

function callLine(name: string, call: Call, exposure: Exposure, lens: Lens, status: string, error = ""): Block {
	const isGuarded = exposes(exposure);
	const subject = lens.args.all ? call.json : call.subject;
	const folder = lens.args.all ? "" : (call.folder ?? "");
	return {
		texts: [isGuarded ? guardedSubject(call, exposure) : subject, isGuarded ? "" : error, folder],
		render: ([argument = "", failure = "", where = ""]) => {
			const firstLine = cut(oneLine(failure.trimStart().split("\n", 1)[0] ?? ""), ERROR_CHARS);
			const short = call.kind === "shell" && !lens.args.all && !isGuarded ? shortCommand : shortCode;
			const made = `${oneLine(name)}(${short(argument, lens.args.chars, call.shell)})`;
			const place = where && ` in ${cut(oneLine(where), NAME_CHARS)}`;
			return inert(`${made}${place} ⇒ ${status}${firstLine && `: ${firstLine}`}`);
		},
	};
}

/** Where one call changes several files, each diff is headed by its file. */
function diffBlocks({ kind, state, changes }: Call): Block[] {
	if (kind !== "edit" || state !== "ok") return [];
	return changes.flatMap(({ path, how, diff: hunks }): Block[] => {
		const diff = diffBlock(hunks);
		if (changes.length === 1 && how !== "delete") return diff ? [diff] : [];
		const render = ([name = "", ...rest]: string[]): string => {
			const heading = `${inert(cut(oneLine(name), NAME_CHARS))}: ${how === "delete" ? "deleted" : "changed"}`;
			return diff ? `${heading}\n${diff.render(rest)}` : heading;
		};
		return [{ texts: [path, ...(diff?.texts ?? [])], render }];
	});
}

/** The block holds the whole output, because a secret of several lines is only recognised whole. */
function evidence({ output, state, nested }: Call, origin: Origin, lens: Lens): Block[] {
	// A script goes on when one of its commands fails.
	const failed = state === "failed" || nested.some((made) => made.state === "failed");
	const pick = (text: string): string => keyLines(text, failed, origin).join("\n");
	const allowed = pick(output) && withoutProtected(output, lens.isProtected);
	if (!pick(allowed)) return [];
	return [{ texts: [allowed], render: ([text = ""]) => `<result>\n${inert(pick(text))}\n</result>` }];
}

/** The host keeps no output of a nested call but the start of its error. `explained`: the script printed the rest. */
function nestedBlocks(call: Call, lens: Lens, explained: boolean): Block[] {
	const exposure = exposureOf(call, lens.isProtected);
	const isOpen = !exposes(exposure) && !call.isPartlyKnown;
	const origin = isOpen && lens.failures && !explained ? originOf(call) : undefined;
	const found = origin ? evidence(call, origin, lens) : [];
	const saysWhy = isOpen && found.length === 0 && !(explained && call.line);
	const error = saysWhy ? withoutProtected(call.output, lens.isProtected) : "";
	const status = { ok: "ok", failed: "error", running: "unfinished" }[call.state];
	return [
		callLine(`↳ ${call.tool}`, call, exposure, lens, status, error),
		...(isOpen ? diffBlocks(call) : []),
		...found,
	];
}

export function callBlocks(call: Call, lens: Lens): Block[] {
	if (call.isPrivate) return [];
	if (isAnswer(call)) return [questionBlock(call)];
	const name = call.by === "user" ? "the user ran" : call.tool;
	const exposure = exposureOf(call, lens.isProtected);
	if (call.state === "running") return [callLine(name, call, exposure, lens, statusOf(call))];

	const isOpen = !exposes(exposure) && !call.isPartlyKnown;
	const diffs = isOpen && !lens.args.all ? diffBlocks(call) : [];
	const origin = isOpen && lens.failures ? originOf(call) : undefined;
	const found = origin ? evidence(call, origin, lens) : [];
	const allowed = (): string => (isOpen && call.by === "agent" ? withoutProtected(call.output, lens.isProtected) : "");
	const excerpt = lens.resultChars > 0 && diffs.length === 0 ? allowed() : "";
	// The first line of a command's output is seldom the cause, and may be that of a printed file.
	const explained = found.length > 0 || (origin !== undefined && call.line !== undefined);
	const error = call.state === "failed" && !explained ? allowed() : "";
	const status = statusOf(call) + (exposes(exposure) ? " · protected, not shown" : "");
	return [
		callLine(name, call, exposure, lens, status, error),
		...call.nested.flatMap((made) => nestedBlocks(made, lens, found.length > 0)),
		...diffs,
		...(excerpt ? [tagged("result", excerpt, lens.resultChars)] : []),
		...found,
	];
}
