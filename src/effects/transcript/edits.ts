/** The changes that a file tool makes, from each form in which pi, Oh My Pi and bridged tools state them. */
import { fieldsOf, itemsOf, stringOf } from "../base/records.ts";
import type { FileChange } from "../shell/files.ts";

type Fields = Record<string, unknown>;
type Change = Omit<FileChange, "by">;

export function signed(sign: "+" | "-", text = ""): string[] {
	const lines = text === "" ? [] : text.replace(/\n$/, "").split("\n");
	return lines.map((line) => sign + line);
}

/** Hosts that give no patch give `+12 text`. The number of a hunk's first line becomes its header. */
function fromNumbered(diff: string): string {
	let fresh = true;
	const lines = diff.split("\n").flatMap((line) => {
		const [, sign, number, text] = /^([ +-])\s*(\d+)[ |]?(.*)/s.exec(line) ?? [];
		const header = fresh && number ? [`@@ -${number} +${number} @@`] : [];
		fresh = !number;
		return number ? [...header, `${sign}${text}`] : [];
	});
	return lines.join("\n");
}

/** The diff that the host put in a result's details. */
function reportedDiff({ patch, diff }: Fields): string | undefined {
	if (typeof patch === "string") return patch.slice(Math.max(0, patch.indexOf("@@"))).trimEnd();
	if (typeof diff !== "string") return undefined;
	return diff.startsWith("@@") ? diff : fromNumbered(diff);
}

function replacementsIn(args: Fields): Change["replacements"] {
	const edits = (Array.isArray(args.edits) ? args.edits : [args]).map(fieldsOf);
	const replacements = edits.flatMap((edit) => {
		const old = stringOf(edit.oldText, edit.old_string, edit.old_text);
		const now = stringOf(edit.newText, edit.new_string, edit.new_text);
		return old === undefined || now === undefined || edit.replace_all ? [] : { old, new: now };
	});
	return replacements.length > 0 && replacements.length === edits.length ? replacements : undefined;
}

/** What the arguments alone say of a change, for a call whose result has no details, as in code mode. */
function statedDiff(args: Fields): string {
	const edits = (Array.isArray(args.edits) ? args.edits : [args]).map(fieldsOf);
	const hunks = edits.map((edit) => {
		const removed = signed("-", stringOf(edit.oldText, edit.old_string, edit.old_text));
		const added = signed("+", stringOf(edit.newText, edit.new_string, edit.new_text));
		return stringOf(edit.diff) ?? ["@@", ...removed, ...added].join("\n");
	});
	return hunks.filter((hunk) => hunk !== "@@").join("\n");
}

/** One text that patches several files, with a header for each: Oh My Pi's default form, and `apply_patch`. */
function patchedIn(input: string): Change[] {
	const files: { change: Change; lines: string[] }[] = [];
	for (const line of input.split("\n").map((text) => text.replace(/\r$/, ""))) {
		const [, tagged, verb, named] = /^(?:\[(.+)#\w+\]\s*$|\*\*\* (\w+) File: (.+))/.exec(line) ?? [];
		const [, movedTo] = /^(?:\*\*\* Move to:|MV) (.+)/.exec(line) ?? [];
		const path = tagged ?? named?.trim();
		const file = files.at(-1);
		if (path) files.push({ change: { path, how: verb === "Delete" ? "delete" : "edit" }, lines: [] });
		else if (!file) continue;
		else if (movedTo) file.change = { path: movedTo.trim(), how: "move", from: file.change.path };
		else if (line.trim() === "REM") file.change.how = "delete";
		else if (/^(?:[ +-]|@@)/.test(line)) file.lines.push(line);
	}
	return files.map(({ change, lines }) => ({ ...change, diff: ["@@", ...lines].join("\n") }));
}

function reportedFile(result: Fields): Change[] {
	const path = stringOf(result.move, result.path);
	const from = stringOf(result.sourcePath);
	if (path === undefined || result.isError) return [];
	const how = result.op === "delete" ? "delete" : from ? "move" : "edit";
	return [{ path, how, diff: reportedDiff(result), ...(from && { from }) }];
}

function changesIn(args: Fields, details: Fields): Change[] {
	const perFile = itemsOf(details.perFileResults).map(fieldsOf);
	if (perFile.length > 1) return perFile.flatMap(reportedFile);
	const reported = reportedDiff(details);
	const patched = typeof args.input === "string" ? patchedIn(args.input) : [];
	if (patched.length === 1) return patched.map((change) => ({ ...change, diff: reported ?? change.diff }));
	if (patched.length > 1) return patched;
	const path = stringOf(args.path, args.file_path);
	if (path === undefined) return reportedFile(details);
	const { content } = args;
	if (typeof content === "string") return [{ path, how: "write", content, diff: signed("+", content).join("\n") }];
	const how = details.op === "delete" ? "delete" : "edit";
	return [{ path, how, replacements: replacementsIn(args), diff: reported ?? statedDiff(args) }];
}

export function editsOf(args: Fields, details: unknown): FileChange[] {
	return changesIn(args, fieldsOf(details)).map((change) => ({ ...change, by: "tool" }));
}
