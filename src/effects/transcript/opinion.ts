/** A second opinion that only the user was shown. It is kept in the session, out of the agent's sight, to be sent on. */
import type { Draft } from "../../machines/vocabulary.ts";
import { fieldsOf } from "../base/records.ts";
import { type Branch, backwards } from "./branch.ts";

export const OPINION_ENTRY = "pi-advisor:opinion";

/** The latest in this conversation. A damaged one is not passed over, since the user does not mean an older one. */
export function shownOpinion(branch: Branch): Draft | undefined {
	for (const entry of backwards(branch)) {
		if (entry.type !== "custom" || entry.customType !== OPINION_ENTRY) continue;
		const { text, model } = fieldsOf(entry.data);
		if (typeof text !== "string" || typeof model !== "string") return undefined;
		return { text, model, severity: "concern", raisedAt: Date.parse(entry.timestamp) || 0 };
	}
	return undefined;
}
