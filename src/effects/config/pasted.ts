/** What comes along with settings that were copied from a web page, a chat or a word processor. */
import type { Document } from "yaml";

const ODD_SPACE = "[\\u00a0\\u2000-\\u200b\\u202f\\u3000]";
/** Indentation and the dashes of lists. */
const LEAD = "^ *(?:- +)*";

/** YAML takes these for part of a word, so that they give a wrong key or value as often as an error. */
const IN_YAML: [RegExp, string][] = [
	[/^ *(```|~~~)/, "a Markdown code fence. Delete that line and the closing one"],
	[
		new RegExp(`${LEAD}(?:-|[\\w.]+:)?${ODD_SPACE}`),
		"a no-break space, or another unusual one. Type a plain space in its place",
	],
	[new RegExp(`${LEAD}[\\w.]+：`), "a full-width colon. Type a plain colon and a space in its place"],
];

const NEAR_ERROR: [RegExp, string][] = [
	[/```|~~~/, "a Markdown code fence"],
	[new RegExp(ODD_SPACE), "a no-break space, or another unusual one"],
	[/[“”‘’]/, "curly quotes"],
	[/[：，]/, "full-width punctuation"],
];

/** Throws at the first such mark where YAML expects a key. Quoted and block text may hold any. */
export function refusePasted(text: string, document: Document, visit: typeof import("yaml").visit): void {
	const prose: [number, number][] = [];
	visit(document, {
		Scalar(_key, { type, range }) {
			if (type !== "PLAIN" && range) prose.push([range[0], range[1]]);
		},
	});
	let start = 0;
	for (const [index, line] of text.split("\n").entries()) {
		const cause = IN_YAML.find(([mark]) => mark.test(line))?.[1];
		if (cause && !prose.some(([from, to]) => from < start && start < to))
			throw new Error(`line ${index + 1}: it has ${cause}`);
		start += line.length + 1;
	}
}

/** An addition to a parser's message, which does not name these. */
export function pastedOn(text: string, line: number): string {
	const cause = NEAR_ERROR.find(([mark]) => mark.test(text.split("\n")[line - 1] ?? ""))?.[1];
	return cause ? ` (the line has ${cause})` : "";
}
