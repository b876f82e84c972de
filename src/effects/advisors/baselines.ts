/** Gives each watcher a baseline of the working tree as the agent starts to work. Nothing waits for it but a review. */
import type { Phase } from "../../machines/views.ts";
import type { Core } from "../ports.ts";
import type { Trees } from "../tree/trees.ts";

/** What is done in these phases is not sent later. */
const NOT_WATCHING: Phase[] = ["off", "paused", "no_model", "out_of_budget"];

export function keepBaselines(
	core: Core,
	trees: Pick<Trees, "watch" | "drop" | "markPrompt" | "forgetPrompt" | "promptPosition">,
): void {
	const closing = new AbortController();
	core.subscribe(({ event: { type } }) => {
		if (type === "session.closed") return closing.abort();
		const { watchers, primary } = core.view();
		// By a new prompt, the project may have become a repository, or git may be quicker.
		const retry = type === "user.prompted";
		const isWatched = watchers.some(({ phase }) => !NOT_WATCHING.includes(phase));
		if (!isWatched || type === "session.restored") trees.forgetPrompt();
		else if (retry || (primary.working && trees.promptPosition() === undefined)) trees.markPrompt(closing.signal);
		for (const { spec, phase } of watchers) {
			if (NOT_WATCHING.includes(phase) || type === "session.switched") trees.drop(spec.id);
			else if (retry || primary.working) trees.watch(spec.id, { retry, signal: closing.signal });
		}
	});
}
