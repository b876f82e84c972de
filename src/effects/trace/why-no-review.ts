import type { View, WatcherView } from "../../machines/views.ts";
import type { AdvisorSpec, Trigger } from "../../machines/vocabulary.ts";
import { count } from "../base/text.ts";

function occasions(spec: AdvisorSpec): string {
	const { triggers, maxBehind, reviewReads, flushTimeoutMs, midPauseMs, runsPerReview = 1 } = spec;
	const words: Record<Trigger, string> = {
		turn_end: `at ${count(maxBehind, "unseen turn")} (maxBehind${reviewReads ? "" : ", not counting turns that only read"}), on a signal, or after ${flushTimeoutMs / 1000} s`,
		agent_settled:
			runsPerReview > 1 ? `when ${runsPerReview} runs have settled (runsPerReview)` : "when the agent settles",
		tool_error: "when a tool fails",
		tool_result: "when a tool returns",
		mid_pause: `after ${midPauseMs / 1000} s of quiet`,
		input: "when you send a message",
	};
	return triggers.map((trigger) => words[trigger] ?? trigger).join(", or ") || "only when you ask";
}

function reasonOf({ spec, phase, unseen, owesReview, failure }: WatcherView, view: View): string {
	switch (phase) {
		case "no_model":
			return "none of its models is available";
		case "out_of_budget":
			return "advisors have spent limits.sessionUsd";
		case "retrying":
			return `its last review failed (${failure?.cause}), and it is about to retry`;
		case "blocked":
			return `its last review failed (${failure?.cause}). It tries again at your next prompt`;
		case "idle":
			return owesReview
				? `none is due, with ${count(unseen, "turn")} unseen. One starts ${occasions(spec)}`
				: "there is nothing that it has not seen";
		default:
			return `it is ${phase === "off" ? view.mode : phase}`;
	}
}

export function whyNoReview(view: View, command: string): string {
	const none = "No review is running, because";
	if (view.sealed) return `${none} a settings file is broken. Fix it, or go on without it with /${command} on.`;
	if (view.mode === "off") return `${none} the advisor is off. /${command} on starts it.`;
	if (view.mode === "paused") return `${none} the advisor is paused. /${command} resume continues.`;
	if (view.mode === "unwatched") return `${none} the settings keep watchers off here. /${command} on overrides them.`;
	if (view.watchers.length === 0) return `${none} no advisor is enabled.`;
	const lines = view.watchers.map((watcher) => {
		const { id, name } = watcher.spec;
		const run = view.runs.find(({ plan }) => plan.advisor === id);
		if (run) return `${name} is reviewing now, in ${run.id}.`;
		if (view.switches.switchedOff.includes(id))
			return `${name} is not reviewing, because you switched it off. /${command} on ${name} starts it.`;
		return `${name} is not reviewing, because ${reasonOf(watcher, view)}.`;
	});
	return lines.join("\n");
}
