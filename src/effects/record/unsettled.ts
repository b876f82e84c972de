/** A project's notes that are open or waiting, so that a later session can show what the report counts. */
import { join } from "node:path";
import { SEVERITIES, type Severity } from "../../machines/vocabulary.ts";
import { having, number, oneOf, parseChecked, text } from "../base/checks.ts";
import { type KeyedFiles, keyedFiles } from "./keyed-files.ts";

const UNSETTLED_VERSION = 1;
const NOTES_KEPT = 50;

export interface UnsettledNote {
	/** The same as in the figures. */
	key: string;
	advisor: string;
	model: string;
	severity: Severity;
	state: "open" | "waiting";
	raisedAt: number;
	text: string;
}

export type UnsettledNotes = KeyedFiles<UnsettledNote>;

const NOTE = having({
	version: oneOf(UNSETTLED_VERSION),
	advisor: text,
	model: text,
	severity: oneOf(...SEVERITIES),
	state: oneOf("open", "waiting"),
	raisedAt: number,
	text,
});

function parse(json: string, key: string): UnsettledNote | undefined {
	const stored = parseChecked<UnsettledNote>(json, NOTE);
	return stored && { ...stored, key };
}

export function createUnsettledNotes(agentDir: string, project: () => string): UnsettledNotes {
	return keyedFiles(() => join(agentDir, "pi-advisor", "unsettled", project()), {
		version: UNSETTLED_VERSION,
		mostKept: NOTES_KEPT,
		parse,
		dateOf: ({ raisedAt }) => raisedAt,
	});
}
