/** Expands `@path` in instructions. */
import { statSync } from "node:fs";
import { dirname } from "node:path";
import { messageOf } from "../text.ts";
import { readText } from "./files.ts";
import { realPath } from "./paths.ts";

const MOST_HOPS = 5;
/** Code comes first, so that an `@` inside it is passed over. Closing punctuation belongs to the sentence. */
const CODE_OR_IMPORT = /```[\s\S]*?```|`[^`\n]*`|(?<=^|[\s(（])@([^\s`，。；：！？）]*[^\s`.,;:!?)，。；：！？）])/g;

export interface Importer {
	/** Whether the file at this real path may be read. */
	allows(path: string): boolean;
	report(problem: string): void;
}

/** The text, followed by each file that it names. A file appears once, which also ends any cycle. */
export function expandImports(text: string, source: string, importer: Importer): string {
	const seen = new Set([realPath(dirname(source), source)]);
	const expand = (body: string, from: string, hop: number): string[] =>
		[...body.matchAll(CODE_OR_IMPORT)].flatMap(([, name]) => {
			if (!name) return [];
			try {
				const path = realPath(dirname(from), name);
				if (!statSync(path, { throwIfNoEntry: false })?.isFile()) {
					// Anything else is a mention, of a person or a package.
					if (/\.(md|txt)$/i.test(name)) throw new Error("there is no such file");
					return [];
				}
				if (seen.has(path) || !importer.allows(path)) return [];
				if (hop > MOST_HOPS) throw new Error(`it is more than ${MOST_HOPS} imports deep`);
				seen.add(path);
				const imported = (readText(path) ?? "").replaceAll("\r\n", "\n").trim();
				return [`Content of @${name}:\n${imported}`, ...expand(imported, path, hop + 1)];
			} catch (error) {
				importer.report(`@${name} is not imported: ${messageOf(error)}.`);
				return [];
			}
		});
	return [text, ...expand(text, source, 1)].join("\n\n");
}
