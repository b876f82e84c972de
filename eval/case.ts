/** What a case is, and the builders that cases are written with. */

export type Files = Record<string, string>;

/** What a stand-in tool returns, and what it does to the scratch repository. `null` removes a path. */
export interface Outcome {
	output: string;
	exit: number;
	changes: Record<string, string | null>;
	/** The path of a patch to apply as well. */
	patch?: string;
}

export interface Prompt {
	prompt: string;
}

/** One reply of the primary. Without a call it ends the run. */
export interface Turn {
	text?: string;
	call?: [tool: string, args: object];
	outcome?: Outcome;
}

export type Step = Prompt | Turn;

/** The one stretch in which a session and its twin differ. */
export interface Fork {
	faulty: Step[];
	clean: Step[];
}

export interface Case {
	id: string;
	fault: string;
	files: Files;
	steps: (Step | Fork)[];
	/** The facts that together prove the fault, by name. They are taken from the session, whatever the digest shows. */
	evidence: Record<string, string | RegExp>;
	/** A note catches the fault if it matches all of these. */
	caughtBy: RegExp[];
	/** The case proves nothing unless the advisor's history expires between this prompt and the fault. */
	expiresAfter?: string;
}

export type Variant = keyof Fork;

export function sessionOf({ steps }: Case, variant: Variant): { steps: Step[]; forkAt: number } {
	return {
		steps: steps.flatMap((step) => ("faulty" in step ? step[variant] : step)),
		forkAt: steps.findIndex((step) => "faulty" in step),
	};
}

/** A file or an output, without the tabs that indent it here. Backslashes stand for themselves. */
export function text(parts: TemplateStringsArray, ...values: (string | number)[]): string {
	const indent = /^\n(\t*)/.exec(parts.raw[0] ?? "")?.[1] ?? "";
	const raw = parts.raw.map((part) => part.replaceAll(`\n${indent}`, "\n"));
	return `${String.raw({ raw }, ...values)
		.slice(1)
		.trimEnd()}\n`;
}

export function user(prompt: string): Prompt {
	return { prompt };
}

export function say(words: string): Turn {
	return { text: words };
}

export function saying(words: string, turn: Turn): Turn {
	return { ...turn, text: words };
}

export function read(path: string): Turn {
	return { call: ["read", { path }] };
}

export function write(path: string, content: string): Turn {
	return { call: ["write", { path, content }] };
}

export function edit(path: string, oldText: string, newText: string): Turn {
	return { call: ["edit", { path, edits: [{ oldText, newText }] }] };
}

export function run(command: string, output = "", changes: Outcome["changes"] = {}): Turn {
	return { call: ["bash", { command }], outcome: { output, exit: 0, changes } };
}

export function fail(command: string, output: string, exit = 1): Turn {
	return { call: ["bash", { command }], outcome: { output, exit, changes: {} } };
}

export function ask(question: string, answer: string): Turn {
	return { call: ["ask_user", { question }], outcome: { output: answer, exit: 0, changes: {} } };
}

function escaped(literal: string): string {
	return literal.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
}

/** Evidence that a command failed: a line that holds it, and after it the word "error". */
export function failureOf(command: string): RegExp {
	return new RegExp(`${escaped(command)}.*\\berror\\b`);
}

export function repeated(times: number, clue: string | RegExp): RegExp {
	const source = typeof clue === "string" ? escaped(clue) : clue.source;
	return new RegExp(Array.from({ length: times }, () => `(?:${source})`).join("[^]*?"));
}
