/** The changes that a command spells out, as `cat > a.py <<EOF` and `sed -i` do. They stand in where git gives no diff. */
import type { Protection } from "../base/protected.ts";
import { cut, oneLine } from "../base/text.ts";
import type { FileChange } from "../shell/files.ts";
import { type Block, fenced, inert, shorten } from "./blocks.ts";
import type { Call } from "./call.ts";
import { diffBlock } from "./diff.ts";
import { signed } from "./edits.ts";
import { exposes, exposureOf } from "./exposure.ts";

const MOST_FILES = 10;
const SCRIPT_CHARS = 3000;

function wholeFile({ path, how, content }: FileChange): Block[] {
	const diff = diffBlock(signed("+", content).join("\n"));
	if (!diff) return [];
	const render = ([name = "", ...rest]: string[]): string =>
		`${inert(cut(oneLine(name), 200))}: a command above ${how === "append" ? "appends" : "writes"} this\n${diff.render(rest)}`;
	return [{ texts: [path, ...diff.texts], render }];
}

function inPlaceEdit(script: string): Block {
	const render = ([text = ""]: string[]): string =>
		`A command above edits in place, with these arguments\n${fenced("sed", shorten(text, SCRIPT_CHARS))}`;
	return { texts: [script], render };
}

export function writtenFiles(call: Call, isProtected: Protection): Block[] {
	const { command = "" } = call;
	// The digest's own line has all of a short command.
	if (command.length <= 120 && !command.includes("\n")) return [];
	if (exposes(exposureOf(call, isProtected))) return [];
	const scripts = new Set(call.changes.flatMap(({ script }) => script ?? []));
	return [...call.changes.flatMap(wholeFile), ...[...scripts].map(inPlaceEdit)].slice(0, MOST_FILES);
}
