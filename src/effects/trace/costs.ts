/** What a journal says that the advisors spent. The primary's own requests are not in it. */
import { addUsage, NO_USAGE } from "../../machines/ledger.ts";
import { AUDITOR, type Usage } from "../../machines/vocabulary.ts";
import { describeUsage } from "../base/amounts.ts";
import { type Cost, tokensIn } from "../base/spend.ts";
import { count } from "../base/text.ts";
import type { Story } from "./story.ts";

export function describeCost({ requests, usage }: Cost): string {
	return `${describeUsage(usage)} · ${count(requests, "request")}`;
}

/** Each advisor's total by its id, with what it spent before the journal begins or while the journal was off. */
export function spendingOf({ lines }: Story): Map<string, Usage> {
	const totals = new Map<string, Usage>();
	for (const { event, opens } of lines) {
		// A checkpoint just before a restoration may be of the session that the host has left.
		const stated = event.type === "session.restored" ? event.usage : opens?.checkpoint.ledger.usage;
		for (const [advisor, usage] of Object.entries(stated ?? {})) {
			if (usage && tokensIn(usage) > tokensIn(totals.get(advisor) ?? NO_USAGE)) totals.set(advisor, usage);
		}
		if ((event.type !== "run.responded" && event.type !== "audit.spent") || !event.usage) continue;
		const advisor = event.type === "audit.spent" ? AUDITOR : event.advisor;
		totals.set(advisor, addUsage(totals.get(advisor), event.usage));
	}
	return totals;
}
