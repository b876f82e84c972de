/** Expands `@path` in instructions. */
import { statSync } from "node:fs";
import { dirname } from "node:path";
import { absolute, realPath } from "../base/paths.ts";
import { messageOf } from "../base/text.ts";
import { readText } from "./files.ts";

const MOST_HOPS = 5;
const MOST_FILES = 50;
const MOST_CHARS = 1_000_000;
/** Each different `@name` costs a look at the disk at every prompt, also if it turns out to be no file. */
const MOST_NAMES = 500;
const LONGEST_NAME = 1024;
/** Code comes first, so that an `@` inside it is passed over. An unclosed fence runs to the end, as in Markdown. */
const CODE_OR_IMPORT = /```[\s\S]*?(?:```|$)|`[^`\n]*`|(?<=^|[\s(（])@([^\s`，。；：！？）]+)/g;

/** Closing punctuation belongs to the sentence. */
function namesIn(text: string): string[] {
	const names = [...text.matchAll(CODE_OR_IMPORT)].map(([, name = ""]) => {
		let end = name.length;
		while (end > 0 && ".,;:!?)".includes(name.charAt(end - 1))) end--;
		return name.slice(0, end);
	});
	return [...new Set(names)].filter((name) => name && name.length <= LONGEST_NAME);
}

export interface Importer {
	/** Whether the file at this real path may be read. */
	allows(path: string): boolean;
	report(problem: string): void;
}

/** The text, followed by each file that it names. A file appears once, which also ends any cycle. */
export function expandImports(text: string, source: string, importer: Importer): string {
	const seen = new Set([realPath(dirname(source), source)]);
	let [names, chars] = [0, 0];
	let passed: string | undefined;
	const expand = (body: string, from: string, hop: number): string[] =>
		namesIn(body).flatMap((name) => {
			if (++names > MOST_NAMES) passed ??= `${MOST_NAMES} different @names`;
			if (passed) return [];
			try {
				if (!statSync(absolute(dirname(from), name), { throwIfNoEntry: false })?.isFile()) {
					// Anything else is a mention, of a person or a package.
					if (/\.(md|txt)$/i.test(name)) throw new Error("there is no such file");
					return [];
				}
				const path = realPath(dirname(from), name);
				if (seen.has(path) || !importer.allows(path)) return [];
				if (hop > MOST_HOPS) throw new Error(`it is more than ${MOST_HOPS} imports deep`);
				seen.add(path);
				const imported = (readText(path) ?? "").replaceAll("\r\n", "\n").trim();
				chars += imported.length;
				// The importing file is among those seen.
				if (seen.size - 1 > MOST_FILES) passed = `${MOST_FILES} imported files`;
				if (chars > MOST_CHARS) passed = "a million imported characters";
				if (passed) return [];
				return [`Content of @${name}:\n${imported}`, ...expand(imported, path, hop + 1)];
			} catch (error) {
				importer.report(`@${name} is not imported: ${messageOf(error)}.`);
				return [];
			}
		});
	const parts = [text, ...expand(text, source, 1)];
	if (passed) importer.report(`its instructions pass the limit of ${passed}, so the rest is not imported.`);
	return parts.join("\n\n");
}
