/** Gathers and writes the file of `--advisor-report`. */
import { constants } from "node:fs";
import { access, mkdir, stat, writeFile } from "node:fs/promises";
import { dirname } from "node:path";
import { addUsage, NO_USAGE } from "../../../machines/ledger.ts";
import type { FailingLevel, Result } from "../../../machines/result.ts";
import { describeVerdict } from "../../../machines/verdict-view.ts";
import { protectionOf } from "../../advisors/risky/copies.ts";
import { absolute } from "../../base/paths.ts";
import { cut, messageOf } from "../../base/text.ts";
import type { Settings } from "../../config/settings.ts";
import { redactAll } from "../../model/redact.ts";
import type { Ports } from "../../ports.ts";
import { withNested } from "../../transcript/call.ts";
import { shownSubject } from "../../transcript/call-blocks.ts";
import { callsAfter } from "../../transcript/calls.ts";
import type { History } from "./history.ts";
import { type Report, toJson, toMarkdown } from "./report.ts";

type Needs = Pick<Ports, "branch" | "core"> & { settings: Settings };

interface Findings {
	result: Result;
	failOn?: FailingLevel;
	history: History;
}

const COMMAND_CHARS = 500;

function unwritable(path: string, error: unknown): Error {
	return new Error(`--advisor-report cannot write ${path}: ${messageOf(error)}`);
}

/** Gives the absolute path. It makes no file yet, because one in the project would be part of the change to check. */
export async function checkPath(cwd: string, typed: string): Promise<string> {
	if (typed.trim() === "") throw new Error("--advisor-report takes the path of a file, and got none.");
	const path = absolute(cwd, typed);
	try {
		await mkdir(dirname(path), { recursive: true });
		const existing = await stat(path).catch(() => undefined);
		if (existing?.isDirectory()) throw new Error("it is a folder.");
		await access(existing ? path : dirname(path), constants.W_OK);
	} catch (error) {
		throw unwritable(path, error);
	}
	return path;
}

/** A report is often published, so it is redacted whatever `privacy.redact` says. */
async function redacted(text: string): Promise<string> {
	const [clean = ""] = await redactAll([text]);
	return clean;
}

function riskyCallsOf({ branch, settings }: Needs, settled: History["calls"]): Promise<Report["riskyCalls"]> {
	const made = settled.length > 0 ? withNested(callsAfter(branch, null)) : [];
	return Promise.all(
		settled.map(async ({ call: { id, risk }, outcome, cause, note }) => {
			// A provider may use one id for two calls, and no command is better than the wrong one.
			const [call, twin] = made.filter((other) => other.id === id);
			const subject = call && !twin ? await redacted(shownSubject(call, protectionOf(settings))) : undefined;
			return { risk, command: subject && cut(subject, COMMAND_CHARS), outcome, cause, note: note?.id };
		}),
	);
}

async function reportOf(parts: Needs, { result, failOn, history }: Findings): Promise<Report> {
	const notes = result.notes.map(async (note) => {
		const { id, severity, state, mark } = note;
		const { advisorName, text } = history.inFull(note);
		const reason = mark?.reason && (await redacted(mark.reason));
		return { id, advisor: advisorName, severity, state, text: await redacted(text), reason };
	});
	return {
		status: result.status,
		summary: result.summary,
		failOn: failOn ?? null,
		verdicts: result.verdicts.map((verdict) => ({
			text: describeVerdict(verdict),
			files: verdict.files,
			isChecked: verdict.cause === undefined,
			isWhole: verdict.cause === undefined && verdict.isWhole !== false,
			cause: verdict.cause,
			tests: verdict.tests,
		})),
		notes: await Promise.all(notes),
		riskyCalls: await riskyCallsOf(parts, history.calls),
		spend: Object.values(parts.core.view().usage).reduce(addUsage, NO_USAGE),
	};
}

export async function writeReport(parts: Needs, path: string, findings: Findings): Promise<void> {
	const report = await reportOf(parts, findings);
	const text = /\.json$/i.test(path) ? toJson(report) : toMarkdown(report);
	// Other commands of the job's step write to its summary too.
	const isShared = path === process.env.GITHUB_STEP_SUMMARY;
	// Written in place, since the path may be a pipe, a link or a mounted file.
	await writeFile(path, isShared ? `\n${text}` : text, { flag: isShared ? "a" : "w" }).catch((error) => {
		throw unwritable(path, error);
	});
}
