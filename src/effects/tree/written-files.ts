/** The changes that a command spells out, as `cat > a.py <<EOF` and `sed -i` do. They stand in where a scan gives no diff. */
import type { Protection } from "../base/protected.ts";
import type { FileChange } from "../shell/files.ts";
import { type Block, fenced, shorten } from "../transcript/blocks.ts";
import type { Call } from "../transcript/call.ts";
import { signed } from "../transcript/edits.ts";
import { exposes, exposureOf } from "../transcript/exposure.ts";
import { fileBlock } from "./report.ts";

const MOST_FILES = 10;
const SCRIPT_CHARS = 3000;

function wholeFile({ path, how, content }: FileChange): Block[] {
	const what = `a command above ${how === "append" ? "appends" : "writes"} this`;
	return content ? [fileBlock({ path }, what, signed("+", content).join("\n"))] : [];
}

function inPlaceEdit(script: string): Block {
	const render = ([text = ""]: string[]): string =>
		`A command above edits in place, with these arguments\n${fenced("sed", shorten(text, SCRIPT_CHARS))}`;
	return { texts: [script], render };
}

export function writtenFiles(call: Call, isProtected: Protection, isCovered: (path: string) => boolean): Block[] {
	const { command = "" } = call;
	// The digest's own line has all of a short command.
	if (command.length <= 120 && !command.includes("\n")) return [];
	if (exposes(exposureOf(call, isProtected))) return [];
	const changes = call.changes.filter(({ path }) => !isCovered(path));
	const scripts = new Set(changes.flatMap(({ script }) => script ?? []));
	return [...changes.flatMap(wholeFile), ...[...scripts].map(inPlaceEdit)].slice(0, MOST_FILES);
}
