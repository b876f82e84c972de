/** Adds up what was spent, with the ledger's own arithmetic. The ledger has a session's totals; this is for any other sum. */
import { addUsage, NO_USAGE } from "../../machines/ledger.ts";
import type { Usage } from "../../machines/vocabulary.ts";

/** What some requests to a model took together. */
export interface Cost {
	requests: number;
	usage: Usage;
}

export const NO_COST: Cost = { requests: 0, usage: NO_USAGE };

export function addRequest(cost: Cost = NO_COST, usage: Usage): Cost {
	return { requests: cost.requests + 1, usage: addUsage(cost.usage, usage) };
}

export function sumOf(usages: Usage[]): Usage {
	return usages.reduce((sum, usage) => addUsage(sum, usage), NO_USAGE);
}

export function tokensIn({ input, output, cacheRead, cacheWrite }: Usage): number {
	return input + output + cacheRead + cacheWrite;
}
