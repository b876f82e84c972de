/** Holds a risky call of the primary's until the charts have settled it. Its command stays here, out of the journal. */
import { hash } from "node:crypto";
import type { Effect } from "../../machines/effects.ts";
import type { CallOutcome } from "../../machines/vocabulary.ts";
import { cut, oneLine } from "../base/text.ts";
import type { Settings } from "../config/settings.ts";
import type { Ports, Primary } from "../ports.ts";
import { riskOf } from "../shell/risk.ts";
import { shortCommand } from "../shell/short.ts";
import { advisoryElement } from "../transcript/advisory.ts";
import { type Call, type Made, readCall } from "../transcript/call.ts";

/** With these, the question and its answers fit a terminal of 80 by 24. */
const COMMAND_CHARS = 200;
const NOTE_CHARS = 300;

const REASONS: Record<Exclude<CallOutcome, "run">, string> = {
	refused: "This call was not run, because the advisor or the user refused it.",
	unanswered: "This call was not run, because it needs the user's approval and none was given.",
	cancelled: "This call was not run, because the run was stopped.",
};
const WHAT_NEXT = "Do not reach the same end by another command. If it is really needed, explain why and ask the user.";

type Of<Type> = Extract<Effect, { type: Type }>;

export interface RiskyCalls {
	/** Resolves to the result that the call gets instead of running, or to nothing if it may run. */
	check(call: Made, signal?: AbortSignal): Promise<string | undefined>;
	/** The command that `/advisor allow` would let through. */
	lastRefused(): string;
	/** The call that is being checked. */
	waiting(): Call | undefined;
	settle: (effect: Of<"settleCall">) => void;
	ask: (effect: Of<"askAboutCall">) => void;
}

type Needs = Pick<Ports, "core" | "notices" | "platform"> & {
	primary: Pick<Primary, "recordRefusal">;
	settings: Settings;
};

export function createRiskyCalls({ core, notices, platform, primary, settings }: Needs): RiskyCalls {
	let lastRefused = "";
	let held: { call: Call; question: AbortController; resolve(result?: string): void } | undefined;
	/** A tool that makes calls of its own can make several at once, and the chart takes one at a time. */
	let queue: Promise<unknown> = Promise.resolve();
	const commandShown = (): string => shortCommand(held?.call.command ?? "", COMMAND_CHARS);

	function propose(call: Call, risk: string, signal?: AbortSignal): Promise<string | undefined> {
		// The stop came while this call stood in the queue, so the charts have already heard of it.
		if (signal?.aborted) return Promise.resolve(REASONS.cancelled);
		const { promise, resolve } = Promise.withResolvers<string | undefined>();
		const print = hash("sha1", call.subject.trim()).slice(0, 16);
		held = { call, resolve, question: new AbortController() };
		// A closed session, or a fault in the charts, gives no answer. Nothing would ever settle the call then.
		if (!core.dispatch({ type: "call.proposed", call: { id: call.id, risk, print } }).verdict) resolve(undefined);
		return promise;
	}

	return {
		lastRefused: () => lastRefused,
		waiting: () => (core.view().world.call ? held?.call : undefined),

		async check(made, signal) {
			const call = readCall(made);
			const risk = riskOf(call.command ?? "", settings.config.values["delivery.riskyCommands"]);
			if (!risk) return undefined;
			const checked = queue.then(() => propose(call, risk, signal));
			queue = checked.catch(() => {});
			return checked;
		},

		settle({ call, outcome, note }) {
			const command = commandShown();
			const advice = note ? [advisoryElement(note)] : [];
			held?.resolve(
				outcome === "run"
					? undefined
					: [REASONS[outcome], ...advice, ...(outcome === "cancelled" ? [] : [WHAT_NEXT])].join("\n"),
			);
			held?.question.abort();
			held = undefined;
			if (outcome === "run" || outcome === "cancelled") return;
			lastRefused = command;
			if (note) primary.recordRefusal(note);
			const why = note ? [[note.title, note.text].filter(Boolean).join(": "), `${note.id} · ${note.advisorName}`] : [];
			const remedy = platform.isHeadless() ? [] : [`/${platform.command} allow lets it through the next time.`];
			const text = [`Not run (${call.risk}): ${command}`, ...why, ...remedy];
			notices.card({ level: "warning", text: text.join("\n") });
		},

		ask({ call, note }) {
			const why = note
				? cut(oneLine(`${note.advisorName} objects: ${note.text}`), NOTE_CHARS)
				: "Its review failed or took too long.";
			const signal = held?.question.signal ?? AbortSignal.abort();
			notices
				.confirm(`Run this risky call (${call.risk})?`, `${commandShown()}\n\n${why}`, signal)
				.catch(() => false)
				.then((allow) => signal.aborted || core.dispatch({ type: "user.decidedCall", call: call.id, allow }));
		},
	};
}
