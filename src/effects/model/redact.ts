/** Replaces secrets, always in the same way, so that a redacted prefix stays cached. */
import { lintSource } from "@secretlint/core";
import { secretLintProfiler } from "@secretlint/profiler";
import { rules } from "@secretlint/secretlint-rule-preset-recommend";

const MASK = "[REDACTED]";

// The profiler keeps a mark for every rule of every scan, for the life of the process.
secretLintProfiler.setEnabled(false);

/** Without the rule that lets the scanned text switch the others off with a comment. */
const CONFIG = {
	rules: rules.filter(({ meta }) => !meta.id.endsWith("filter-comments")).map((rule) => ({ id: rule.meta.id, rule })),
};

type Range = readonly [from: number, to: number];

/** What secretlint's rules miss. The first group, if there is one, is the secret. */
const PATTERNS = [
	/\b(?:AKIA|ASIA|ABIA|ACCA)[A-Z0-9]{16}\b/dg,
	/\b(?:Bearer|Authorization\\?["']?:\s*\\?["']?(?:Basic|Token))\s+((?=[\w.~+/-]*(?:\d|[_.-]\w)|[\w+/]{20})[\w.~+/-]{8,}=*)/dgi,
	/\beyJ[\w-]{8,}\.eyJ[\w-]{8,}\.[\w-]{8,}/dg,
	/\bsk-(?=[\w-]*\d)[\w-]{20,}/dg,
	/:\/\/[^\s:@/]{0,100}:(?![$<{])([^\s@/]{3,200})@/dg,
	/\s--(?:password|token|api-key|secret) +["']?(?![$<{-])((?=[^\s"']{0,200}\d)[^\s"']{7,})/dg,
	/\bcurl\b[^\n]{0,200}? (?:-u|--user) +["']?[^\s:]{1,100}:(?![$<{])([^\s"']{3,})/dg,
	// A key that was cut short has no END line.
	/-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----((?:(?:\s|\\n)[\s+\d:-]{0,12}[\w+/=]{16,})+)/dg,
];

/** A name that ends like a credential's, and what it is given. Quotes may be escaped, as they are inside JSON. */
const ASSIGNMENT =
	/(?<name>pass(?:word|wd|phrase)|_pass|_pwd|secret|token|credentials?|(?:api|access|private|secret|auth|signing|encryption)[_-]?key|_key)(?:_base|_\d)?(?:\\?["']\]?)?(?<sign>: ?\w{1,10} = |[ \t]{0,40}(?:=>|:=|[=:])[ \t]{0,40})(?:\\?(?<quote>["'])(?<quoted>[^"'\n\\]{4,})|(?<bare>[^\s"'`\\;,=][^\s"'`\\;,]{3,}))/dgi;
const REFERENCE =
	/^[$%<{[(*]|^(?:true|false|null|none|undefined|string)\b|^[\w.]+[([<]|^[a-z_]\w*(?:\.[a-z_]\w*)+\W?$/i;

/** Code uses these names too, so the less a line looks like an env file, the more its value must look like a secret. */
function isSecret({ name = "", sign, quote, quoted, bare = "" }: Record<string, string | undefined>): boolean {
	const value = quoted ?? bare;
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

async function findSecrets(content: string): Promise<Range[]> {
	const source = { content, filePath: "request.txt", ext: ".txt", contentType: "text" } as const;
	const { messages } = await lintSource({ source, options: { config: CONFIG, noPhysicFilePath: true } });
	const ranges = [
		...messages.map(({ range }) => range),
		...PATTERNS.flatMap((pattern) => [...content.matchAll(pattern)].map(({ indices }) => indices?.at(-1))),
		...[...content.matchAll(ASSIGNMENT)]
			.filter(({ groups = {} }) => isSecret(groups))
			.map(({ indices }) => indices?.groups?.quoted ?? indices?.groups?.bare),
	];
	return ranges.filter((range) => range !== undefined).sort((a, b) => a[0] - b[0]);
}

/** Takes many texts at once, because each scan has a fixed cost. */
export async function redactAll(texts: string[]): Promise<string[]> {
	const content = texts.join("\n");
	const secrets = await findSecrets(content);
	let start = 0;
	return texts.map((text) => {
		const end = start + text.length;
		let kept = "";
		let at = start;
		for (const [from, to] of secrets) {
			if (to <= at || from >= end) continue;
			if (from >= at || kept === "") kept += content.slice(at, Math.max(at, from)) + MASK;
			at = Math.min(to, end);
		}
		start = end + 1;
		return kept + content.slice(at, end);
	});
}
