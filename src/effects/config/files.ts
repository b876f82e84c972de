/** Turns a config file into data, or throws a message that names the cause and its line. */

import { readFileSync, statSync } from "node:fs";
import type { Node, ParseError } from "jsonc-parser";
import type { Document } from "yaml";
import { lazy } from "../base/lazy.ts";
import { isRecord } from "../base/records.ts";
import { cut, messageOf, oneLine } from "../base/text.ts";
import { pastedOn, refusePasted } from "./pasted.ts";

const LARGEST_BYTES = 256 * 1024;
const MOST_ALIASES = 50;
/** Keys and list items. The YAML parser's time grows with the square of the keys in a mapping. */
const MOST_ENTRIES = 2000;
/** An entry takes a few tokens. Many more mean a file of stray marks, each of which the parser would report. */
const MOST_TOKENS = 10 * MOST_ENTRIES;

/** The file's bytes, or nothing if there is no such file. */
export function readBytes(path: string): Buffer | undefined {
	const stats = statSync(path, { throwIfNoEntry: false });
	if (!stats) return undefined;
	if (!stats.isFile()) throw new Error("it is not a regular file");
	if (stats.size > LARGEST_BYTES) throw new Error(`it is larger than the limit of ${LARGEST_BYTES / 1024} KB`);
	return readFileSync(path);
}

/** A lone carriage return ends a line too, which the YAML parser does not know. */
export function decode(bytes: Buffer): string {
	return new TextDecoder("utf-8", { fatal: true }).decode(bytes).replace(/\r(?!\n)/g, "\n");
}

export function readText(path: string): string | undefined {
	const bytes = readBytes(path);
	return bytes && decode(bytes);
}

/** Counts in one pass over the tokens of YAML or JSON, and stops at the limit. Text and comments count for nothing. */
function checkSize(tokens: Iterable<string>): void {
	let [entries, all, keyed] = [0, 0, false];
	for (const token of tokens) {
		if (token.trim() === "" || token.startsWith("#")) continue;
		// The comma after a key's value ends an entry that its colon has counted.
		if ([":", "-", "?", "["].includes(token) || (token === "," && !keyed)) entries++;
		if ([":", ",", "["].includes(token)) keyed = token === ":";
		if (entries > MOST_ENTRIES || ++all > MOST_TOKENS)
			throw new Error(`it has more than the limit of ${MOST_ENTRIES} keys and list items`);
	}
}

export async function parseYamlDocument(text: string): Promise<Document> {
	const yaml = await lazy(() => import("yaml")).catch((error) => {
		throw new Error(`the yaml package did not load, so run "npm install" in pi-advisor's folder (${messageOf(error)})`);
	});
	checkSize(new yaml.Lexer().lex(text));
	const document = yaml.parseDocument(text, { merge: true, logLevel: "error" });
	refusePasted(text, document, yaml.visit);
	const [error] = document.errors;
	if (!error) return document;
	const line = error.linePos?.[0].line ?? 1;
	throw new Error(`line ${line}: ${error.message.split(/ at line \d+/)[0]}${pastedOn(text, line)}`);
}

export async function parseYaml(text: string): Promise<Record<string, unknown>> {
	return asMapping((await parseYamlDocument(text)).toJS({ maxAliasCount: MOST_ALIASES }));
}

export async function parseJson(text: string): Promise<Record<string, unknown>> {
	const { createScanner, parse, printParseErrorCode } = await lazy(() => import("jsonc-parser"));
	function* tokens(): Generator<string> {
		const scanner = createScanner(text, true);
		for (scanner.scan(); scanner.getTokenOffset() < text.length; scanner.scan())
			yield text.charAt(scanner.getTokenOffset());
	}
	checkSize(tokens());
	const errors: ParseError[] = [];
	const data: unknown = parse(text, errors, { allowTrailingComma: true, allowEmptyContent: true });
	const [error] = errors;
	if (!error) return asMapping(data);
	const cause = printParseErrorCode(error.error)
		.replace(/\B[A-Z]/g, " $&")
		.toLowerCase();
	const found = cut(oneLine(text.slice(error.offset, error.offset + error.length)), 20) || "the end";
	const line = text.slice(0, error.offset).split("\n").length;
	throw new Error(`line ${line}: ${cause} at ${found}${pastedOn(text, line)}`);
}

/** The keys that valid JSON gives twice, with the values that parsing drops without a word. */
export async function shadowedIn(text: string): Promise<[path: string, value: unknown][]> {
	const { getNodeValue, parseTree } = await lazy(() => import("jsonc-parser"));
	const search = (node: Node | undefined, prefix: string): [string, unknown][] => {
		const properties = node?.type === "object" ? (node.children ?? []).map(({ children = [] }) => children) : [];
		const last = new Map(properties.map(([key, value]) => [key?.value, value]));
		return properties.flatMap(([key, value]): [string, unknown][] =>
			value && last.get(key?.value) !== value
				? [[prefix + key?.value, getNodeValue(value)]]
				: search(value, `${prefix}${key?.value}.`),
		);
	};
	return search(parseTree(text, [], { allowTrailingComma: true }), "");
}

function asMapping(data: unknown): Record<string, unknown> {
	if (data === null || data === undefined) return {};
	if (!isRecord(data)) throw new Error("it must hold keys and values at its top level");
	return data;
}
