/** Plain data that comes from a file or a model. */

export function isRecord(value: unknown): value is Record<string, unknown> {
	return typeof value === "object" && value !== null && !Array.isArray(value);
}

/**
 * Models write `null` for an argument that they mean to leave out, and the host would turn it into the text "null".
 * This runs before the host checks the arguments, so a required one is then reported as missing.
 */
export function withoutNulls<Args>(args: unknown): Args {
	return JSON.parse(JSON.stringify(args ?? {}), (_key, value) => value ?? undefined);
}
