/** Pairs each call in a stretch of the session with its result, whenever and in whatever form that arrives. */
import type { ToolResultMessage } from "@earendil-works/pi-ai";
import type { SessionEntry } from "@earendil-works/pi-coding-agent";
import { fieldsOf, itemsOf, stringOf } from "../base/records.ts";
import { textOf } from "../base/text.ts";
import { type Branch, backwards, entriesAfter, messageIn } from "./branch.ts";
import { type Call, type Made, type Outcome, readCall, textsIn } from "./call.ts";
import { endedJobsIn, jobStartedBy } from "./jobs.ts";

/** How far back the start of a background job is looked for. */
const ENTRIES_SEARCHED = 2000;

/** An entry, with the calls that ended there. The last reply has those of its calls that are still running. */
export interface Step {
	entry: SessionEntry;
	calls: Call[];
}

/** The entries before a stretch, the latest first. */
type Earlier = () => IteratorObject<SessionEntry>;

export function madeIn(entry: SessionEntry | undefined): Made[] {
	const message = messageIn(entry);
	const blocks = message?.role === "assistant" ? message.content : [];
	return blocks.flatMap((block) =>
		block.type === "toolCall" ? { id: block.id, tool: block.name, args: block.arguments ?? {} } : [],
	);
}

/** The calls that a reply makes, without their results. */
export function callsIn(entry: SessionEntry | undefined): Call[] {
	return madeIn(entry).map((made) => readCall(made));
}

/** A script gets a command's result as an object and prints it as JSON, which puts all its lines on one. */
function unfolded(output: string): string {
	const lines = output.split("\n").map((line) => {
		const [, value] = /^ *(?:"\w+": )?(["{[].*)/.exec(line) ?? [];
		if (!value?.includes("\\n")) return line;
		try {
			return textsIn(JSON.parse(value.replace(/,$/, ""))).join("\n");
		} catch {
			return line;
		}
	});
	return lines.join("\n");
}

function outcomeOf(result: ToolResultMessage): Outcome {
	const nested = itemsOf(result.nestedCalls?.calls)
		.map(fieldsOf)
		.map(({ id, name, arguments: args, status, error }) => {
			const state = status === "ok" ? "ok" : status === "unfinished" ? "running" : "failed";
			return readCall({ id: String(id), tool: String(name), args }, { state, output: stringOf(error) ?? "" });
		});
	const output = textOf(result.content);
	return {
		state: result.isError ? "failed" : jobStartedBy(result) ? "running" : "ok",
		output: nested.length > 0 ? unfolded(output) : output,
		details: result.details,
		nested,
		isPartlyKnown: result.nestedCalls?.complete === false,
	};
}

function usersCommand(id: string, ran: Extract<ReturnType<typeof messageIn>, { role: "bashExecution" }>): Call {
	const outcome: Outcome = { state: ran.exitCode ? "failed" : "ok", output: ran.output };
	const call = readCall({ id, tool: "bash", args: { command: ran.command } }, outcome);
	const exit = ran.cancelled ? "cancelled" : ran.exitCode;
	return Object.assign(call, { by: "user", exit, isPrivate: ran.excludeFromContext === true });
}

/** The calls of the reply before a stretch whose results are not before it too. */
function awaitedBefore(earlier: Earlier): Made[] {
	const answered = new Set<string>();
	for (const entry of earlier()) {
		const message = messageIn(entry);
		if (message?.role === "toolResult") answered.add(message.toolCallId);
		if (message?.role === "user") break;
		if (message?.role === "assistant") return madeIn(entry).filter(({ id }) => !answered.has(id));
	}
	return [];
}

function startOfJob(job: string, earlier: Earlier): Made | undefined {
	let call: string | undefined;
	for (const entry of earlier().take(ENTRIES_SEARCHED)) {
		const message = messageIn(entry);
		if (message?.role === "toolResult" && jobStartedBy(message) === job) call ??= message.toolCallId;
		const made = call && madeIn(entry).find(({ id }) => id === call);
		if (made) return made;
	}
	return undefined;
}

function pair(entries: SessionEntry[], earlier: Earlier): { steps: Step[]; running: Call[] } {
	let awaited = awaitedBefore(earlier);
	let lastReply: Step | undefined;
	const jobs = new Map<string, Made>();

	function answered(result: ToolResultMessage, reportsJobs: boolean): Call {
		const { toolCallId: id, toolName: tool } = result;
		const made = awaited.find((call) => call.id === id) ?? { id, tool };
		awaited = awaited.filter((call) => call !== made);
		const job = jobStartedBy(result);
		if (job) jobs.set(job, made);
		// The output of a job is shown with the call that started it, where its files are known.
		return readCall(made, { ...outcomeOf(result), ...(reportsJobs && { isPartlyKnown: true }) });
	}

	const steps = entries.map((entry): Step => {
		const message = messageIn(entry);
		const ended = endedJobsIn(entry).map(({ id, tool, outcome }) =>
			readCall(jobs.get(id) ?? startOfJob(id, earlier) ?? { id, tool }, outcome),
		);
		const step = { entry, calls: ended };
		if (message?.role === "toolResult") step.calls.unshift(answered(message, ended.length > 0));
		if (message?.role === "bashExecution") step.calls.push(usersCommand(entry.id, message));
		if (message?.role === "assistant") {
			// The host runs no call of a reply that failed or was stopped.
			awaited = message.stopReason === "aborted" || message.stopReason === "error" ? [] : madeIn(entry);
			lastReply = step;
		}
		return step;
	});
	const running = awaited.map((made) => readCall(made));
	lastReply?.calls.push(...running);
	return { steps, running };
}

/** For entries that stand alone, such as a whole session. */
export function stepsIn(entries: SessionEntry[]): Step[] {
	return pair(entries, () => [].values()).steps;
}

/** The entries after the one with this id. Their results may answer calls from before it. */
export function stepsAfter(branch: Branch, id: string | null): Step[] {
	return pair(entriesAfter(branch, id), () => backwards(branch, id)).steps;
}

/** The calls that have ended since that entry, and then those that are running. */
export function callsAfter(branch: Branch, id: string | null): Call[] {
	const { steps, running } = pair(entriesAfter(branch, id), () => backwards(branch, id));
	return [...steps.flatMap(({ calls }) => calls).filter((call) => !running.includes(call)), ...running];
}

/** The calls that ended at one entry of the branch. */
export function callsEndedAt(branch: Branch, entry: SessionEntry): Call[] {
	if (messageIn(entry)?.role === "assistant") return [];
	return pair([entry], () => backwards(branch, entry.parentId)).steps.flatMap(({ calls }) => calls);
}
