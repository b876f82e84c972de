/** Money, tokens, bytes and ages, as the user reads them. */
import type { Usage } from "../../machines/vocabulary.ts";
import { count } from "./text.ts";

export function showBytes(bytes: number): string {
	if (bytes < 1000) return count(bytes, "byte");
	const power = Math.min(3, Math.floor(Math.log10(bytes) / 3));
	return `${(bytes / 1000 ** power).toFixed(1)} ${["kB", "MB", "GB"][power - 1]}`;
}

export function showAge(ms: number): string {
	const seconds = Math.max(0, Math.round(ms / 1000));
	if (seconds < 90) return `${seconds}s`;
	return seconds < 5400 ? `${Math.round(seconds / 60)}m` : `${Math.round(seconds / 3600)}h`;
}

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
