/** Money and tokens, as the user reads them. */
import type { Usage } from "../../machines/vocabulary.ts";

export function showDollars(usd: number): string {
	return `$${usd.toFixed(usd > 0 && usd < 0.1 ? 4 : 2)}`;
}

export function showTokens(amount: number): string {
	return amount < 1000 ? String(amount) : `${+(amount / 1000).toFixed(1)}k`;
}

export function describeUsage({ input, output, cacheRead, cacheWrite, usd }: Usage): string {
	const read = input + cacheRead + cacheWrite;
	const hits = read > 0 ? Math.round((100 * cacheRead) / read) : 0;
	return `${showDollars(usd)} · ${showTokens(read)} in, ${showTokens(output)} out · ${hits}% cache hits`;
}
