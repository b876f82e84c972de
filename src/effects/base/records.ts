/** Plain data that comes from a file or a model. */

export function isRecord(value: unknown): value is Record<string, unknown> {
	return typeof value === "object" && value !== null && !Array.isArray(value);
}

export function fieldsOf(value: unknown): Record<string, unknown> {
	return isRecord(value) ? value : {};
}

export function itemsOf(value: unknown): unknown[] {
	return Array.isArray(value) ? value : [];
}

/** The first of the values that is a text. */
export function stringOf(...values: unknown[]): string | undefined {
	return values.find((value) => typeof value === "string");
}

/**
 * Models write `null` for an argument that they mean to leave out, and the host would turn it into the text "null".
 * This runs before the host checks the arguments, so a required one is then reported as missing.
 */
export function withoutNulls<Args>(args: unknown): Args {
	return JSON.parse(JSON.stringify(args ?? {}), (_key, value) => value ?? undefined);
}
