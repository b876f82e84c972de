/** Replaces secrets, always in the same way, so that a redacted prefix stays cached. */
import { lintSource } from "@secretlint/core";
import { secretLintProfiler } from "@secretlint/profiler";
import { rules } from "@secretlint/secretlint-rule-preset-recommend";
import { printable } from "../base/text.ts";
import type { Redact } from "../transcript/blocks.ts";
import { keyLines } from "./key-lines.ts";
import { passwordArguments } from "./password-arguments.ts";
import { type Range, readingsOf } from "./readings.ts";

const MASK = "[REDACTED]";
/** Stands between texts that are scanned together. No pattern reads across it, so a text's neighbours do not matter. */
const BETWEEN = "\n\0\n";
/** A mask can uncover a secret that was glued to the one it replaces, so a changed text is scanned again. */
const MOST_PASSES = 4;

// The profiler keeps a mark for every rule of every scan, for the life of the process.
secretLintProfiler.setEnabled(false);

/** Without the rule that lets the scanned text switch the others off with a comment. */
const RULES = rules.filter(({ meta }) => !meta.id.endsWith("filter-comments"));

/**
 * What secretlint's rules miss. The first group, if there is one, is the secret. A repeat that can be followed by a
 * failure has a bound, or may start only once in a word, which keeps a scan linear.
 */
const PATTERNS = [
	/\b(?:AKIA|ASIA|ABIA|ACCA)[A-Z0-9]{16}\b/dg,
	/\b(?:Bearer|Authorization\\?["']?:\s{0,40}\\?["']?(?:Basic|Token))\s{1,40}((?=[\w.~+/-]{0,200}(?:\d|[_.-]\w)|[\w+/]{20})[\w.~+/-]{8,}=*)/dgi,
	/(?<![\w-])(?:[\w-]{0,40}-)??(eyJ[\w-]{8,}\.eyJ[\w-]{8,}\.[\w-]{8,})/dg,
	/\bsk-(?=[\w-]{0,200}\d)[\w-]{20,}/dg,
	/:\/\/[^\s:@/]{0,100}:(?![$<{])([^\s@/]{3,200})@/dg,
	/\s--(?:password|token|api-key|secret) {1,40}["']?(?![$<{-])((?=[^\s"']{0,200}\d)[^\s"']{7,})/dg,
	/\bcurl\b[^\n]{0,200}? (?:-u|--user) {1,40}["']?[^\s:]{1,100}:(?![$<{])([^\s"']{3,})/dg,
	// A key that was cut short has no END line.
	/-----BEGIN [A-Z ]{0,30}PRIVATE KEY[A-Z ]{0,30}-----((?:(?:\s|\\n)[\s+\d:-]{0,12}[\w+/=]{16,})+)/dg,
];

/** Tokens that their issuers mark with a prefix. */
const TOKENS = [
	// Google: API keys, access and refresh tokens, and client secrets.
	/\b(?:AIza[\w-]{35}|ya29\.[\w.-]{20,}|1\/\/0[\w-]{40,}|GOCSPX-[\w-]{24,})/dg,
	// A name in code can start like these, but has no long run of letters and digits.
	/\b(?:xai|pplx|nvapi|csk|tvly|fc|glpat|glptt|glrt|gldt|xox[a-z]|xapp|NRAK|PMAK|xkeysib)-(?=[\w-]{0,60}[a-zA-Z\d]{16})(?=[\w-]{0,200}\d)[\w-]{20,}/dg,
	/\b(?:gsk|hf|r8|gh[opsur]|github_pat|whsec|[sr]k_(?:live|test)|do[opr]_v1|dckr_pat|sbp|sb_secret|nfp|pcsk|lsv2_(?:pt|sk)|lin_api|ntn|figd|glsa|glc|sntry[su]|shp(?:at|ca|pa|ss)|rubygems|pscale_(?:tkn|pw))_(?=[\w-]{0,60}[a-zA-Z\d]{16})(?=[\w-]{0,200}\d)[\w-]{20,}/dg,
	/\b(?:pypi-Ag|hv[sbr]\.|dp\.(?:pt|st|ct|sa)\.|ATATT3|AGE-SECRET-KEY-1|tskey-[a-z]{3,8}-|sq0(?:atp|csp)-)[\w-]{22,}/dg,
	/\b(?:dapi[\da-f]{32}|SG\.[\w-]{22}\.[\w-]{43}|\d{8,10}:AA[\w-]{33})/dg,
];

/** A name that ends like a credential's, and what it is given. Quotes may be escaped, as they are inside JSON. */
const ASSIGNMENT =
	/(?<name>pass(?:word|wd|phrase)|_pass|_pwd|secret|token|credentials?|(?:api|access|private|secret|auth|signing|encryption)[_-]?key|_key)(?:_base|_\d)?(?:\\?["']\]?)?(?<sign>: ?\w{1,10} = |[ \t]{0,40}(?:=>|:=|[=:])[ \t]{0,40})(?:\\?(?<quote>["'])(?<quoted>[^"'\n\\]{4,})|(?<bare>[^\s"'`\\;,=][^\s"'`\\;,]{3,}))/dgi;
const REFERENCE =
	/^[$%<{[(*]|^(?:true|false|null|none|undefined|string)\b|^[\w.]+[([<]|^[a-z_]\w*(?:\.[a-z_]\w*)+\W?$/i;

/** Code uses these names too, so the less a line looks like an env file, the more its value must look like a secret. */
function isSecret({ name = "", sign, quote, quoted, bare = "" }: Record<string, string | undefined>): boolean {
	const value = quoted ?? bare;
	if (value.startsWith(MASK)) return false;
	// Documentation ends its examples like this.
	if (value.endsWith("...") && value.length < 16) return false;
	const mixed = value.length >= 7 && /\d/.test(value) && /[a-z]/i.test(value) && !/[\s)]/.test(value);
	// Most keys are the names of things, such as a storage key.
	if (/^_key$/i.test(name)) return mixed && value.length >= 16 && !REFERENCE.test(value);
	const shouted = name === name.toUpperCase();
	if (shouted && sign === "=") return quote === "'" || !/^[$%<{]|^[\w.]+[([]|^process\.env/.test(value);
	if (REFERENCE.test(value)) return false;
	if (quoted ? shouted || (/^_?p/i.test(name) && !/\s|^password$/i.test(value)) : shouted && sign === ": ") return true;
	return mixed;
}

/** Takes the rules' reports as they are made, because secretlint would compare every report with every other. */
async function lint(content: string): Promise<Range[]> {
	const ranges: Range[] = [];
	const listening = RULES.map((rule) => {
		const create: typeof rule.create = (context: Parameters<typeof rule.create>[0], options: never) =>
			rule.create({ ...context, report: ({ range }: { range: Range }) => void ranges.push(range) } as never, options);
		return { id: rule.meta.id, rule: { ...rule, create } as typeof rule };
	});
	const source = { content, filePath: "request.txt", ext: ".txt", contentType: "text" } as const;
	await lintSource({ source, options: { config: { rules: listening }, noPhysicFilePath: true } });
	return ranges;
}

function inOrder(ranges: Range[]): Range[] {
	return ranges.sort((a, b) => a[0] - b[0]);
}

async function findSecrets(content: string): Promise<Range[]> {
	const ranges = [
		...(await lint(content)),
		...keyLines(content),
		...[...PATTERNS, ...TOKENS].flatMap((pattern) =>
			[...content.matchAll(pattern)].map(({ indices }) => indices?.at(-1)),
		),
		...passwordArguments(content),
		...[...content.matchAll(ASSIGNMENT)]
			.filter(({ groups = {} }) => isSecret(groups))
			.map(({ indices }) => indices?.groups?.quoted ?? indices?.groups?.bare),
	];
	return inOrder(ranges.filter((range) => range !== undefined));
}

function masked(text: string, secrets: Range[]): string {
	let kept = "";
	let at = 0;
	for (const [from, to] of inOrder(secrets)) {
		if (from >= at) kept += text.slice(at, from) + MASK;
		at = Math.max(at, to);
	}
	return printable(kept + text.slice(at));
}

/** A secret that any reading shows is masked in the text itself. */
async function redactOnce(texts: string[]): Promise<string[]> {
	const readings = texts.map(readingsOf);
	// It starts with a separator too, since secretlint drops a leading byte order mark and counts from after it.
	const secrets = await findSecrets(readings.flatMap((all) => all.map(({ text }) => BETWEEN + text)).join(""));
	let end = 0;
	let next = 0;
	return texts.map((text, index) => {
		const found: Range[] = [];
		for (const reading of readings[index] ?? []) {
			const start = end + BETWEEN.length;
			end = start + reading.text.length;
			for (let secret = secrets[next]; secret && secret[0] < end; secret = secrets[++next]) {
				const [from, to] = [Math.max(secret[0], start), Math.min(secret[1], end)];
				if (from < to) found.push(reading.locate([from - start, to - start]));
			}
		}
		return masked(text, found);
	});
}

/**
 * Returns printable text, which a second redaction leaves as it is. It takes many texts at once, because each scan has
 * a fixed cost.
 */
export async function redactAll(texts: string[]): Promise<string[]> {
	const clean = [...texts];
	let unsettled = [...texts.keys()];
	for (let pass = 0; pass < MOST_PASSES && unsettled.length > 0; pass++) {
		const results = await redactOnce(unsettled.map((index) => clean[index] ?? ""));
		unsettled = unsettled.filter((index, position) => {
			const before = clean[index];
			clean[index] = results[position] ?? "";
			return clean[index] !== before;
		});
	}
	// Only a text that was made to hide secrets behind secrets is still changing.
	for (const index of unsettled) clean[index] = MASK;
	return clean;
}

/** Redacts every string in plain data, and keeps its shape. */
export async function redactFields<Data extends object>(data: Data, redact: Redact): Promise<Data> {
	const texts: string[] = [];
	const json = JSON.stringify(data, (_key, value: unknown) =>
		typeof value === "string" ? String(texts.push(value) - 1) : value,
	);
	const clean = await redact(texts);
	return JSON.parse(json, (_key, value: unknown) => (typeof value === "string" ? clean[Number(value)] : value));
}
