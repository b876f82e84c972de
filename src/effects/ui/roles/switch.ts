import type { ModeChoice } from "../../../machines/vocabulary.ts";
import { heard } from "../../runtime.ts";
import type { Parts } from "../parts.ts";

type Needs = Parts<"core" | "settings">;

/** Resolves once the chart has committed the choice and the tools have followed it. */
export async function switchMode(parts: Needs, wanted: ModeChoice, keepsSavedTier = false): Promise<void> {
	const { verdict } = heard(parts.core.dispatch({ type: "user.choseMode", choice: wanted, keepsSavedTier }));
	if (verdict !== "go")
		throw new Error(
			verdict === "refused" ? "The agent is busy. Switch once it has finished." : "A switch is already underway.",
		);
	const { promise, resolve, reject } = Promise.withResolvers<void>();
	const stop = parts.core.subscribe(({ event }) => {
		if (event.type === "mode.switched") resolve();
		if (event.type === "mode.switchFailed") reject(new Error(`The tier is unchanged.\n${event.cause}`));
	});
	await promise.finally(stop);
	await parts.settings.reload();
}

export function profileOf(parts: Needs): string | null {
	return parts.core.view().effort.profile ?? (parts.settings.config.values.profile || null);
}
