/** A note is kept from the agent only if a command that it orders could lose something. */
import { cut, oneLine } from "../base/text.ts";
import type { LoopParts } from "../model/job.ts";
import type { Ports } from "../ports.ts";
import { readCall } from "../transcript/call.ts";
import { ordersIn } from "../transcript/hazard.ts";
import { weigh } from "../tree/loss.ts";

const MOST_WEIGHED = 4;
const SHOWN_CHARS = 80;

export type HazardParts = Pick<LoopParts, "settings" | "branch"> & Pick<Ports, "project">;

/** The first risky command that the note orders, and that is not proved harmless. */
export async function hazardIn(
	parts: HazardParts,
	note: string,
	signal: AbortSignal,
	ms?: number,
): Promise<string | undefined> {
	const { project, branch, settings } = parts;
	for (const [at, { command, whole }] of ordersIn(note, branch).entries()) {
		if (whole !== undefined && at < MOST_WEIGHED) {
			const call = readCall({ id: "note", tool: "bash", args: { command: whole } });
			const where = { project, cwd: project.cwd(), root: settings.config.root, promptedAt: 0, ownEdits: [] };
			if ((await weigh(call, where, signal, ms)).isHarmless) continue;
		}
		return cut(oneLine(command), SHOWN_CHARS);
	}
	return undefined;
}
