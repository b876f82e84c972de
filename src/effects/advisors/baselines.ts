/** Gives each watcher a baseline of the working tree as the agent starts to work. Nothing waits for it but a review. */
import { setImmediate } from "node:timers/promises";
import type { Phase } from "../../machines/views.ts";
import { lazy } from "../base/lazy.ts";
import { messageOf } from "../base/text.ts";
import type { Baseline } from "../model/memory.ts";
import type { Ports } from "../ports.ts";
import type { TreeParts } from "../tree/baseline.ts";
import { NO_BASELINE, type Runs } from "./runs.ts";

/** What is done in these phases is not sent later. */
const NOT_WATCHING: Phase[] = ["off", "paused", "no_model", "out_of_budget"];

export function keepBaselines(parts: TreeParts & Pick<Ports, "core"> & { runs: Runs }): void {
	const closing = new AbortController();

	async function take(advisor: string): Promise<Baseline> {
		try {
			// Lets the host's handler return first.
			await setImmediate();
			const { takeBaseline } = await lazy(() => import("../tree/baseline.ts"));
			return await takeBaseline(parts, advisor, closing.signal);
		} catch (error) {
			return { at: null, edits: [], failure: messageOf(error) };
		}
	}

	parts.core.subscribe(({ event: { type } }) => {
		if (type === "session.closed") return closing.abort();
		for (const { spec, phase } of parts.core.view().watchers) {
			const memory = parts.runs.memoryOf(spec.id);
			if (NOT_WATCHING.includes(phase) || type === "session.switched") Object.assign(memory, NO_BASELINE);
			else if (type === "user.prompted" && memory.baseline) {
				// The project may have become a repository, or git may be quicker this time.
				memory.baseline = memory.baseline.then((known) => (known.tree ? known : take(spec.id)));
			} else if (type === "user.prompted" || parts.core.view().world.primary === "working") {
				memory.baseline ??= take(spec.id);
			}
		}
	});
}
