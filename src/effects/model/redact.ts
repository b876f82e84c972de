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

const PASSWORD = "pass(?:word|wd|phrase)";
const KEY = "secret|token|credentials?|(?:api|access|private|secret|auth|signing|encryption)[_-]?key";
const NOT_A_REFERENCE = String.raw`(?![$%<{[(*]|process\.env|os\.environ|(?:true|false|null|none|undefined|string)\b)`;
const BARE = String.raw`[^\s"'\x60\\]`;

/** What secretlint's rules miss. The first group that took part is the secret, or else the whole match. */
const PATTERNS = [
	/\b(?:AKIA|ASIA|ABIA|ACCA)[A-Z0-9]{16}\b/dg,
	/\b(?:Bearer|Authorization\\?["']?:\s*\\?["']?(?:Basic|Token))\s+((?=[\w.~+/-]*[\d_.-]|[\w+/]{20})[\w.~+/-]{8,}=*)/dgi,
	/\beyJ[\w-]{8,}\.eyJ[\w-]{8,}\.[\w-]{8,}/dg,
	/\bsk-(?=[\w-]*\d)[\w-]{20,}/dg,
	// A key that was cut short has no END line.
	/-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----((?:(?:\s|\\n)[\s+\d:-]{0,12}[\w+/=]{16,})+)/dg,
	// NAME_PASSWORD=value and NAME_TOKEN: "value", as in env files, shells and YAML.
	new RegExp(
		String.raw`(?:${`${PASSWORD}|${KEY}`.replace(/[a-z]/g, (letter) => letter.toUpperCase())}|_PASS|_PWD)(?:\\?["']?\s*[=:]\s*\\?["']${NOT_A_REFERENCE}([^"'\n\\]{4,})|(?:=|: )${NOT_A_REFERENCE}(?![\w.]+[([,;])(${BARE}{4,}))`,
		"dg",
	),
	// The same names in any case. Code uses them too, so the value must mix letters and digits.
	new RegExp(
		String.raw`(?:${PASSWORD}|${KEY})(?:\\?["']?\s*[=:]\s*\\?["']|=|: )${NOT_A_REFERENCE}(?![\w.]+[([,;)])((?=${BARE}{0,200}\d)(?=${BARE}{0,200}[a-z])${BARE}{7,})`,
		"dgi",
	),
];

async function findSecrets(content: string): Promise<(readonly [number, number])[]> {
	const source = { content, filePath: "request.txt", ext: ".txt", contentType: "text" } as const;
	const { messages } = await lintSource({ source, options: { config: CONFIG, noPhysicFilePath: true } });
	const own = PATTERNS.flatMap((pattern) =>
		[...content.matchAll(pattern)].flatMap(({ indices }) =>
			indices ? [indices.slice(1).find(Boolean) ?? indices[0]] : [],
		),
	);
	return [...messages.map(({ range }) => range), ...own]
		.filter((range) => range !== undefined)
		.sort((a, b) => a[0] - b[0]);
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
