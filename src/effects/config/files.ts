/** Turns a config file into data, or throws a message that names the cause and its line. */

import { readFileSync, statSync } from "node:fs";
import type { ParseError } from "jsonc-parser";
import type { Document } from "yaml";
import { lazy } from "../lazy.ts";
import { cut, messageOf, oneLine } from "../text.ts";
import { isRecord } from "./kinds.ts";

const LARGEST_BYTES = 256 * 1024;
const MOST_ALIASES = 50;

/** The file's text, or nothing if there is no such file. */
export function readText(path: string): string | undefined {
	const stats = statSync(path, { throwIfNoEntry: false });
	if (!stats) return undefined;
	if (!stats.isFile()) throw new Error("it is not a regular file");
	if (stats.size > LARGEST_BYTES) throw new Error(`it is larger than the limit of ${LARGEST_BYTES / 1024} KB`);
	return new TextDecoder("utf-8", { fatal: true }).decode(readFileSync(path));
}

export async function parseYamlDocument(text: string): Promise<Document> {
	const yaml = await lazy(() => import("yaml")).catch((error) => {
		throw new Error(`the yaml package did not load, so run "npm install" in pi-advisor's folder (${messageOf(error)})`);
	});
	const document = yaml.parseDocument(text, { merge: true, logLevel: "error" });
	const [error] = document.errors;
	if (error) throw new Error(`line ${error.linePos?.[0].line}: ${error.message.split(/ at line \d+/)[0]}`);
	return document;
}

export async function parseYaml(text: string): Promise<Record<string, unknown>> {
	return asMapping((await parseYamlDocument(text)).toJS({ maxAliasCount: MOST_ALIASES }));
}

export async function parseJson(text: string): Promise<Record<string, unknown>> {
	const { parse, printParseErrorCode } = await lazy(() => import("jsonc-parser"));
	const errors: ParseError[] = [];
	const data: unknown = parse(text, errors, { allowTrailingComma: true, allowEmptyContent: true });
	const [error] = errors;
	if (!error) return asMapping(data);
	const cause = printParseErrorCode(error.error)
		.replace(/\B[A-Z]/g, " $&")
		.toLowerCase();
	const found = cut(oneLine(text.slice(error.offset, error.offset + error.length)), 20) || "the end";
	throw new Error(`line ${text.slice(0, error.offset).split("\n").length}: ${cause} at ${found}`);
}

function asMapping(data: unknown): Record<string, unknown> {
	if (data === null || data === undefined) return {};
	if (!isRecord(data)) throw new Error("it must hold keys and values at its top level");
	return data;
}
