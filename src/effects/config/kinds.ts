/** The types of setting values. Each reads the forms that people type, or throws a message that names the cause. */
import { distance } from "fastest-levenshtein";
import { isRecord } from "../base/records.ts";

export interface Kind<T> {
	parse(raw: unknown): T;
	/** What it takes, for messages and docs. */
	label: string;
	/** A value as the settings panel shows it, where that reads better than its stored form. */
	show?(value: T): string | undefined;
	/** Values to offer in menus and completions. */
	options?: readonly string[];
	/** Set when a value is a list of `options`. */
	many?: boolean;
	schema: Record<string, unknown>;
}

export const MOST_ITEMS = 500;
export const LONGEST_CHAIN = 10;

const TRUE = ["true", "yes", "on", "y", "1", "enabled"];
const FALSE = ["false", "no", "off", "n", "0", "disabled"];

/** Keys and choices match without regard to case, `_` or `-`. */
export function fold(text: string): string {
	return text.trim().toLowerCase().replace(/[_-]/g, "");
}

/** `aboveEditor` and `turn_end` as plain words. */
export function spelledOut(name: string): string {
	return name.replace(/[._]|(?<=[a-z])(?=[A-Z])/g, " ").toLowerCase();
}

export function nearest(word: string, known: readonly string[], mostEdits?: number): string | undefined {
	const typed = fold(word).slice(0, 60);
	const scored = known.map((name) => ({ name, edits: distance(typed, fold(name)) }));
	const longer = ({ name }: { name: string }): number => Math.abs(name.length - word.length);
	const [best] = scored.sort((a, b) => a.edits - b.edits || longer(a) - longer(b));
	return best && best.edits <= (mostEdits ?? Math.max(2, best.name.length / 4)) && best.edits < word.length
		? best.name
		: undefined;
}

export function suggestion(word: string, known: readonly string[]): string {
	const name = nearest(word, known);
	return name ? ` Did you mean "${name}"?` : "";
}

function word(raw: unknown): string {
	return typeof raw === "object" ? "" : String(raw).trim().toLowerCase();
}

function refuse(label: string, raw: unknown, hint = ""): never {
	throw new Error(`takes ${label}, not ${JSON.stringify(raw)?.slice(0, 60)}.${hint}`);
}

export const flag: Kind<boolean> = {
	label: "on or off",
	options: ["on", "off"],
	schema: { type: "boolean" },
	parse: (raw) => TRUE.includes(word(raw)) || (FALSE.includes(word(raw)) ? false : refuse("on or off", raw)),
};

function ranged(label: string, min: number, max: number, type: string, units: Record<string, number>): Kind<number> {
	return {
		label,
		schema: { type, minimum: min, maximum: max },
		parse(raw) {
			// A comma or a dot before three digits may group them or start the decimals, so neither is guessed at.
			const [, digits = "", unit = ""] = /^\$?\+?(\d[\d_]*(?:\.\d+)?|\.\d+)\s*([a-z%]*)$/.exec(word(raw)) ?? [];
			const scale = unit === "" ? 1 : Object.hasOwn(units, unit) ? units[unit] : undefined;
			const off = min === 0 && ["off", "false", "no", "none"].includes(word(raw));
			const value = off ? 0 : digits && scale ? Number(digits.replaceAll("_", "")) * scale : Number.NaN;
			const fits = value >= min && value <= max && (type === "number" || Number.isInteger(value));
			return fits ? value : refuse(label, raw);
		},
	};
}

export function integer(min: number, max: number): Kind<number> {
	return {
		...ranged(`a whole number from ${min} to ${max}`, min, max, "integer", { k: 1000, "%": 1 }),
		show: (value) => (value >= 10_000 && value % 1000 === 0 ? `${value / 1000}k` : undefined),
	};
}

export function milliseconds(min: number, max: number): Kind<number> {
	const units = { ms: 1, s: 1000, m: 60_000, min: 60_000, h: 3_600_000 };
	return {
		...ranged(`${min} to ${max} milliseconds, or a time such as 30s`, min, max, "integer", units),
		show(value) {
			const unit = (["h", "min", "s"] as const).find((name) => value % units[name] === 0) ?? "ms";
			return value === 0 ? undefined : `${value / units[unit]} ${unit}`;
		},
	};
}

export const dollars: Kind<number> = {
	...ranged("an amount in US dollars", 0, 1_000_000, "number", { usd: 1 }),
	show: (value) => `$${Number(value.toFixed(2)) === value ? value.toFixed(2) : value}`,
};

export function optional<T>(kind: Kind<T>): Kind<T | null> {
	return {
		label: `${kind.label}, or none`,
		show: (value) => (value === null ? undefined : kind.show?.(value)),
		options: kind.options && [...kind.options, "none"],
		schema: { anyOf: [kind.schema, { enum: [null, "none"] }] },
		parse: (raw) =>
			raw === null || ["none", "off", "false", "no", "null"].includes(word(raw)) ? null : kind.parse(raw),
	};
}

export function choice<const T extends string>(options: readonly T[], aliases: Record<string, T> = {}): Kind<T> {
	const label = options.join(", ");
	const off = options.find((option) => ["off", "none", "never"].includes(option));
	const known = new Map([...Object.entries(aliases), ...options.map((option) => [fold(option), option] as const)]);
	return {
		label: `one of ${label}`,
		options,
		show: spelledOut,
		schema: { enum: options },
		parse: (raw) =>
			known.get(fold(word(raw)).replaceAll(" ", "")) ??
			(FALSE.includes(word(raw)) ? off : undefined) ??
			refuse(`one of ${label}`, raw, suggestion(word(raw), options)),
	};
}

export const text: Kind<string> = {
	label: "text",
	schema: { type: "string" },
	parse: (raw) => (typeof raw === "object" ? refuse("text", raw) : String(raw).replaceAll("\r\n", "\n").trim()),
};

/** Splits at commas. One inside braces belongs to a glob. Going backwards, an unclosed brace swallows nothing. */
export function splitList(typed: string): string[] {
	const items: string[] = [];
	let [depth, end] = [0, typed.length];
	for (let at = end - 1; at >= 0; at--) {
		if (typed[at] === "}") depth++;
		else if (typed[at] === "{") depth = Math.max(0, depth - 1);
		else if (typed[at] === "," && depth === 0) {
			items.push(typed.slice(at + 1, end));
			end = at;
		}
	}
	return [...items, typed.slice(0, end)].reverse();
}

/** A list, or its items with commas between them. */
export function listOf<T>(item: Kind<T>, least = 0): Kind<T[]> {
	const label = `a list of ${item.options?.join(", ") ?? item.label}`;
	return {
		label,
		options: item.options,
		many: true,
		schema: {
			anyOf: [{ type: "array", items: item.schema, minItems: least, maxItems: MOST_ITEMS }, { type: "string" }],
		},
		parse(raw) {
			const given = /^(none|off|no|false)$/.test(word(raw)) ? "" : raw;
			const typed = typeof given === "string" ? splitList(given.trim().replace(/^\[(.*)\]$/, "$1")) : given;
			if (!Array.isArray(typed)) return refuse(label, raw);
			if (typed.length > MOST_ITEMS) throw new Error(`has ${typed.length} items, and the limit is ${MOST_ITEMS}.`);
			const filled = typed.filter((entry) => typeof entry !== "string" || entry.trim() !== "");
			const items = [...new Set(filled.map(item.parse))];
			return items.length >= least ? items : refuse(`${label}, with at least ${least}`, raw);
		},
	};
}

/** One selector, or several as a fallback chain. */
export const models: Kind<string> = {
	label: "provider/id, optionally with :level",
	schema: { anyOf: [text.schema, { type: "array", items: text.schema, maxItems: LONGEST_CHAIN }] },
	parse(raw) {
		const chain = Array.isArray(raw) ? raw.map(text.parse).join(",") : text.parse(raw);
		const links = chain.split(",").filter((link) => link.trim()).length;
		if (links > LONGEST_CHAIN) throw new Error(`has ${links} models, and the limit is ${LONGEST_CHAIN}.`);
		return chain;
	},
};

export const mapping: Kind<Record<string, unknown>> = {
	label: "a mapping",
	schema: { type: "object" },
	parse: (raw) => (isRecord(raw) ? raw : refuse("a mapping", raw)),
};

/** A mapping that is kept as it was written. `schema` describes what it holds. */
export function mappingOf(schema: Record<string, unknown>): Kind<Record<string, unknown>> {
	return { ...mapping, schema: { type: "object", ...schema } };
}

/** A runtime provider and, optionally, its target. A command gives them as one word. */
export const runtime: Kind<Record<string, unknown>> = {
	...mapping,
	label: "provider or provider/target",
	show: ({ provider, target }) => [provider, target].filter(Boolean).join("/"),
	parse(raw) {
		if (isRecord(raw)) return raw;
		const [, provider, target] = /^([^\s/{]+)(?:\/(\S+))?$/.exec(typeof raw === "string" ? raw.trim() : "") ?? [];
		if (!provider || [...FALSE, "none"].includes(word(raw))) return refuse(runtime.label, raw);
		return { provider, ...(target && { target }) };
	},
};

const backlog = integer(0, 1000);
const SYNC_LABEL = "off, strict, a number of turns, or { pauseAt, resumeAt }";

export const syncBacklog: Kind<{ pauseAt: number; resumeAt: number } | null> = {
	label: SYNC_LABEL,
	options: ["off", "strict", "2", "4", "6"],
	show: (value) => (value ? `at ${value.pauseAt}, until ${value.resumeAt}` : "off"),
	schema: {
		anyOf: [
			{ enum: ["off", "strict", false] },
			backlog.schema,
			{ type: "object", properties: { pauseAt: backlog.schema, resumeAt: backlog.schema }, required: ["pauseAt"] },
		],
	},
	parse(raw) {
		const given = isRecord(raw) ? raw : { pauseAt: word(raw) === "strict" ? 1 : raw };
		const fields = new Map(Object.entries(given).map(([key, value]) => [fold(key), value]));
		if ([...fields.keys()].some((key) => key !== "pauseat" && key !== "resumeat")) return refuse(SYNC_LABEL, raw);
		if (!/^(\d+|off|no|none|false)$/.test(word(fields.get("pauseat")))) return refuse(SYNC_LABEL, raw);
		const pauseAt = backlog.parse(fields.get("pauseat"));
		if (pauseAt === 0) return null;
		const resumeAt = backlog.parse(fields.get("resumeat") ?? pauseAt - 1);
		return resumeAt < pauseAt ? { pauseAt, resumeAt } : refuse("a resumeAt below its pauseAt", raw);
	},
};
