/**
 * Checks what is read back from disk, which anything may have edited. They are plain predicates and no schema library,
 * because a session's snapshot is checked as the host starts, and is mended one field at a time.
 */
import { isRecord } from "./records.ts";

export type Check = (value: unknown) => boolean;
/** A check for every field of a type. */
export type Shape<T> = { [Field in keyof T]-?: Check };

export const text: Check = (value) => typeof value === "string";
export const words: Check = (value) => typeof value === "string" && value.trim() !== "";
export const flag: Check = (value) => typeof value === "boolean";
export const number: Check = Number.isFinite;
export const amount: Check = (value) => number(value) && (value as number) >= 0;

export function maybe(check: Check): Check {
	return (value) => value === undefined || check(value);
}

export function oneOf(...options: unknown[]): Check {
	return (value) => options.includes(value);
}

export function listOf(check: Check): Check {
	return (value) => Array.isArray(value) && value.every((item) => check(item));
}

/** Other fields may be there too. */
export function having(fields: Record<string, Check>): Check {
	const checks = Object.entries(fields);
	return (value) => isRecord(value) && checks.every(([field, check]) => check(value[field]));
}

/** The value in a JSON text, unless the text is torn or the value fails the check. */
export function parseChecked<T>(json: string, check: Check): T | undefined {
	try {
		const value = JSON.parse(json);
		return check(value) ? value : undefined;
	} catch {
		return undefined;
	}
}
