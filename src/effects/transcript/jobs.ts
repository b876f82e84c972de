/** Oh My Pi answers a call at once when it goes to the background, and reports its end later, in one of two ways. */
import type { ToolResultMessage } from "@earendil-works/pi-ai";
import type { SessionEntry } from "@earendil-works/pi-coding-agent";
import { fieldsOf, itemsOf, stringOf } from "../base/records.ts";
import { textOf } from "../base/text.ts";
import { customIn, messageIn } from "./branch.ts";
import type { Outcome } from "./call.ts";

export const JOB_MESSAGE = "async-result";
/** The message has no status, so the last words of the shell tool have to do. */
const FAILED = /^(?:\[?Command (?:exited with code [1-9]|timed out|aborted|cancelled))/m;

interface EndedJob {
	id: string;
	tool: string;
	outcome: Outcome;
}

export function jobStartedBy({ details }: ToolResultMessage): string | undefined {
	const job = fieldsOf(fieldsOf(details).async);
	return job.state === "running" ? stringOf(job.jobId) : undefined;
}

/** The host's message to the agent has a heading for each job, unless there is only one. */
function announced(text: string, jobs: Record<string, unknown>[]): EndedJob[] {
	const body = text.replace(/^<system-notice>\n.*\n|\n?<\/system-notice>\s*$/g, "");
	const sections = body.split(/^── Job /m).slice(1);
	return jobs.map(({ jobId, type }) => {
		const section = sections.find((candidate) => candidate.startsWith(`${jobId} `)) ?? "";
		const output = jobs.length === 1 ? body : section.slice(section.indexOf(" ──\n") + 4);
		const state = FAILED.test(output) ? "failed" : "ok";
		return { id: String(jobId), tool: stringOf(type) ?? "job", outcome: { state, output } };
	});
}

/** The agent can also wait for its jobs with a tool, whose details then hold their results. */
function fetched(jobs: Record<string, unknown>[]): EndedJob[] {
	return jobs.flatMap(({ id, type, status, errorText, resultText }): EndedJob[] => {
		const output = stringOf(errorText, resultText);
		if (output === undefined || status === "running") return [];
		const state = status === "completed" ? "ok" : "failed";
		return [{ id: String(id), tool: stringOf(type) ?? "job", outcome: { state, output } }];
	});
}

export function endedJobsIn(entry: SessionEntry): EndedJob[] {
	const jobsIn = (details: unknown): Record<string, unknown>[] => itemsOf(fieldsOf(details).jobs).map(fieldsOf);
	const custom = customIn(entry);
	if (custom?.customType === JOB_MESSAGE) return announced(textOf(custom.content), jobsIn(custom.details));
	const message = messageIn(entry);
	return message?.role === "toolResult" ? fetched(jobsIn(message.details)) : [];
}
