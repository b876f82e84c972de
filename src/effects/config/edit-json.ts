/**
 * Sets or removes one key in JSON with comments. The library's own `modify` deletes the comments around a key that it
 * removes, gives the last key's comment to a key that it adds, and edits the first of two equal keys, which does not count.
 */
import { applyEdits, createScanner, type Edit, type Node, parseTree } from "jsonc-parser";

function objectIn(text: string): Node | undefined {
	return parseTree(text, [], { allowTrailingComma: true });
}

function endOf({ offset, length }: Node): number {
	return offset + length;
}

function propertyOf(node: Node | undefined, key: string | undefined): Node | undefined {
	return node?.type === "object" ? node.children?.findLast(({ children }) => children?.[0]?.value === key) : undefined;
}

/** Where the comma after a property is, if it has one. A comment may stand between them. */
function commaAfter(text: string, property: Node): number | undefined {
	const scanner = createScanner(text, true);
	scanner.setPosition(endOf(property));
	scanner.scan();
	return text[scanner.getTokenOffset()] === "," ? scanner.getTokenOffset() : undefined;
}

function cutAt(offset: number, length = 1): Edit {
	return { offset, length, content: "" };
}

/** A key that has its line to itself takes along the comment on that line. Every other comment stays. */
function remove(text: string, property: Node): string {
	const { offset } = property;
	const comma = commaAfter(text, property);
	const lineStart = text.lastIndexOf("\n", offset) + 1;
	const [restOfLine] = /^[ \t]*(?:,[ \t]*)?(\/\/.*)?\n/.exec(text.slice(endOf(property))) ?? [];
	const isAlone = restOfLine !== undefined && text.slice(lineStart, offset).trim() === "";
	const [start, end] = isAlone ? [lineStart, endOf(property) + restOfLine.length] : [offset, endOf(property)];

	const siblings = property.parent?.children ?? [];
	const previous = siblings[siblings.indexOf(property) - 1];
	const spare = comma ?? (previous && commaAfter(text, previous));
	const isLeftOver = spare !== undefined && (spare < start || spare >= end);
	return applyEdits(text, [cutAt(start, end - start), ...(isLeftOver ? [cutAt(spare)] : [])]);
}

function indentAt(text: string, offset: number): string {
	return /^[ \t]*/.exec(text.slice(text.lastIndexOf("\n", offset) + 1))?.[0] ?? "";
}

function indentStepOf(text: string): string {
	return /\n([ \t]+)"/.exec(text)?.[1] ?? "  ";
}

/** A value as it stands on a line with this indentation. Only new text is laid out, so the user's own layout stays. */
function laidOut(text: string, value: unknown, indent: string): string {
	return JSON.stringify(value, null, indentStepOf(text)).replaceAll("\n", `\n${indent}`);
}

/** The new key comes after the object's last comment. An object that is written on one line stays on it. */
function append(text: string, object: Node, key: string, value: unknown): string {
	const last = object.children?.at(-1);
	const inside = text.slice(object.offset, endOf(object) - 1);
	const offset = object.offset + inside.trimEnd().length;
	const outer = indentAt(text, object.offset);
	const inner = outer + indentStepOf(text);
	const isOneLine = !inside.includes("\n");
	const name = JSON.stringify(key);
	const content =
		last && isOneLine
			? ` ${name}: ${JSON.stringify(value)}`
			: `\n${inner}${name}: ${laidOut(text, value, inner)}${isOneLine ? `\n${outer}` : ""}`;
	const added = applyEdits(text, [{ offset, length: 0, content }]);
	const needsComma = last !== undefined && commaAfter(text, last) === undefined;
	return needsComma ? applyEdits(added, [{ offset: endOf(last), length: 0, content: "," }]) : added;
}

function nested(path: string[], value: unknown): unknown {
	return path.reduceRight((inner, key) => ({ [key]: inner }), value);
}

function set(text: string, node: Node, path: string[], value: unknown): string {
	const [key, ...rest] = path;
	if (key === undefined || node.type !== "object") {
		const content = laidOut(text, nested(path, value), indentAt(text, node.offset));
		return applyEdits(text, [{ offset: node.offset, length: node.length, content }]);
	}
	const child = propertyOf(node, key)?.children?.[1];
	return child ? set(text, child, rest, value) : append(text, node, key, nested(rest, value));
}

/** The text must parse. `undefined` removes the key, as often as it is there. */
export function editJson(text: string, path: string[], value: unknown): string {
	const root = objectIn(text);
	if (value !== undefined)
		return root ? set(text, root, path, value) : editJson(`${text}\n{}\n`.trimStart(), path, value);
	const parent = path.slice(0, -1).reduce((node, key) => propertyOf(node, key)?.children?.[1], root);
	const property = propertyOf(parent, path.at(-1));
	return property ? editJson(remove(text, property), path, undefined) : text;
}
