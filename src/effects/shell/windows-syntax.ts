/** Splits PowerShell into pipelines and words, in one pass. What the words mean is for windows-cmdlets.ts to say. */

const DEEPEST_BRACKET = 32;
/** The host waits while a command is read. The end of a word counts as a piece too. */
const MOST_PIECES = 10_000;
/** How far back from a bracket the name of its method is looked for. */
const METHOD_CHARS = 80;
/** Stands for what only a running shell knows. */
export const COMPUTED = "$(computed)";

export interface Word {
	typed: string;
	/** Without quotes. A list such as `a, b` has several. */
	values: string[];
}

export interface Stage {
	at: number;
	end: number;
	words: Word[];
	/** It computes a value or steers other commands, so its first word names no program. */
	isExpression: boolean;
	/** The variable that takes its output. */
	assignsTo?: string;
	redirects: { operator: string; target: string }[];
	/** The methods that it calls, such as `[io.file]::delete`, in lower case. */
	methods: { name: string; values: string[] }[];
	/** What stands in its brackets. A block, unlike a subexpression, may run often or never. */
	inner: { script: Script; isBlock: boolean }[];
}

export type Script = Stage[][];

export interface Scan {
	source: string;
	at: number;
	pieces: number;
	unread?: string;
}

const GAP = /(?:[^\S\n]+|`\r?\n|<#[\s\S]*?(?:#>|$)|#.*)+/y;
const BARE = /[^\s'"`$@(){};|&,>]+/y;
const VARIABLE = /\$(?:\{([^{}\n]{1,200})\}|((?:\w+:(?=\w))?\w+))/y;
const ASSIGNMENT =
	/(?:\[[\w.[\]]{1,80}\] ?)?(?:(\$[\w:.[\]'"$]{1,200})(?:\s{0,80}[-+*/]?=|\s{1,80}in\s)|(?:\w{1,80}|'[\w -]{1,80}'|"[\w -]{1,80}") {0,80}=)/iy;
const KEYWORD =
	/(?:if|elseif|else|for|foreach|while|do|until|switch|default|try|catch|finally|trap|function|filter|param|begin|process|end)(?=[\s({])/iy;
const ESCAPES: Record<string, string> = { n: "\n", r: "\r", t: "\t" };

/** Moves past a sticky pattern, if it matches here. */
export function take(scan: Scan, pattern: RegExp): RegExpExecArray | undefined {
	pattern.lastIndex = scan.at;
	const match = pattern.exec(scan.source);
	if (match) scan.at = pattern.lastIndex;
	return match ?? undefined;
}

export function stageAt(at: number): Stage {
	return { at, end: at, words: [], isExpression: false, redirects: [], methods: [], inner: [] };
}

/** The name that Bash would use. Windows ignores its case. */
export function variableName(typed: string): string {
	if (/^(?:home|env:userprofile)$/i.test(typed)) return "HOME";
	return /^env:/i.test(typed) ? typed.slice(4).toUpperCase() : typed.toLowerCase();
}

function giveUp(scan: Scan, why = "it is not valid PowerShell"): void {
	scan.unread ??= why;
	scan.at = scan.source.length;
}

export function countPiece(scan: Scan): void {
	if (++scan.pieces > MOST_PIECES) giveUp(scan, "it has too many words");
}

/** The values of a stage that only spells them out, as `'a', 'b'` and `Join-Path a b` do. */
export function literalsOf({ words, isExpression, methods }: Stage): string[] | undefined {
	if (isExpression) return words.length === 1 && methods.length === 0 ? words[0]?.values : undefined;
	if (words[0]?.typed.toLowerCase() !== "join-path") return undefined;
	const parts = words.slice(1).filter(({ typed }) => !typed.startsWith("-"));
	return [parts.map(({ values }) => values[0]).join("/")];
}

function bracket(scan: Scan, stage: Stage, opener: string, depth: number): string[] {
	if (depth >= DEEPEST_BRACKET) giveUp(scan, "it nests too deeply");
	const script = depth < DEEPEST_BRACKET ? pipelines(scan, depth + 1) : [];
	const isBlock = opener.endsWith("{");
	if (!take(scan, isBlock ? /\}/y : /\)/y)) giveUp(scan);
	stage.inner.push({ script, isBlock });
	if (isBlock) return [COMPUTED];
	return script.flatMap(([first, second]) => (first && !second && literalsOf(first)) || COMPUTED);
}

function variable(scan: Scan): string | undefined {
	const match = take(scan, VARIABLE);
	return match && `$${variableName(match[1] ?? match[2] ?? "")}`;
}

/** The text up to `end`, in which variables and subexpressions count. */
function expanding(scan: Scan, stage: Stage, end: RegExp, depth: number): string {
	let text = "";
	while (scan.at < scan.source.length) {
		if (!end.source.includes("@") && take(scan, /""/y)) text += '"';
		else if (take(scan, end)) return text;
		else if (take(scan, /\$\(/y)) text += bracket(scan, stage, "(", depth).join(" ");
		else {
			const escaped = take(scan, /`(.)/sy)?.[1];
			if (escaped) text += ESCAPES[escaped] ?? escaped;
			else text += variable(scan) ?? take(scan, /.[^"`$\r\n]*/sy)?.[0];
		}
	}
	giveUp(scan);
	return text;
}

function quoted(scan: Scan, stage: Stage, depth: number): string | undefined {
	if (take(scan, /@"[ \t]*\r?(?=\n)/y)) return expanding(scan, stage, /\r?\n"@/y, depth).replace(/^\n/, "");
	if (take(scan, /"/y)) return expanding(scan, stage, /"/y, depth);
	const isHere = take(scan, /@'[ \t]*\r?(?=\n)/y);
	if (!isHere && !take(scan, /'/y)) return undefined;
	const text = take(scan, isHere ? /(.*?)\r?\n'@/sy : /([^']*(?:''[^']*)*)'/y)?.[1];
	if (text === undefined) giveUp(scan);
	return (isHere ? text?.slice(1) : text?.replaceAll("''", "'")) ?? "";
}

/** One item of a list. Brackets that stand alone may give several values. */
function item(scan: Scan, stage: Stage, depth: number): string[] {
	const start = scan.at;
	let text = "";
	for (;;) {
		countPiece(scan);
		const isFirst = scan.at === start;
		const before = scan.at;
		const opener = take(scan, isFirst ? /[$@]?\(|@?\{/y : /\$?\(/y)?.[0];
		if (opener) {
			const lead = scan.source.slice(Math.max(start, before - METHOD_CHARS), before);
			const name = /(?:\[[\w.]+\]::|\$_\.|\.)\w+$/.exec(lead)?.[0].toLowerCase();
			const values = bracket(scan, stage, opener, depth);
			if (name && opener === "(") stage.methods.push({ name, values });
			if (isFirst && (opener.endsWith("{") || !/[.\\/[]/.test(scan.source[scan.at] ?? ""))) return values;
			text += opener === "$(" ? values.join(" ") : COMPUTED;
			// A property is no part of a file's name, though `.Key` looks like one.
			take(scan, /(?:\.\w+)+(?![\w(])/y);
			continue;
		}
		const name = variable(scan);
		const piece = name
			? name + (take(scan, /(?:\.\w+)+/y)?.[0].replaceAll(".", "_") ?? "")
			: (quoted(scan, stage, depth) ??
				take(scan, /`([^\r\n])/y)?.[1] ??
				(take(scan, BARE) ?? take(scan, /@\{\w{1,20}\}|[$@]/y))?.[0]);
		if (piece === undefined) return [text];
		text += piece;
	}
}

function word(scan: Scan, stage: Stage, depth: number): Word {
	const start = scan.at;
	const items = [item(scan, stage, depth)];
	while (take(scan, /[ \t]*,\s*/y)) items.push(item(scan, stage, depth));
	return { typed: scan.source.slice(start, scan.at), values: items.flat() };
}

function command(scan: Scan, isPiped: boolean, depth: number): Stage {
	const stage = stageAt(scan.at);
	const assignment = take(scan, ASSIGNMENT);
	if (assignment) {
		stage.assignsTo = variableName(assignment[1]?.slice(1) ?? "");
		take(scan, /\s+/y);
	}
	take(scan, /(?:return|throw)[ \t]+/iy);
	const isCalled = take(scan, /&(?!&)[ \t]*|\.[ \t]+/y) !== undefined;
	// After a pipe, `foreach` is the cmdlet.
	const isKeyword = !isPiped && take(scan, KEYWORD) !== undefined;
	const opening = scan.source.slice(scan.at, scan.at + 2);
	stage.isExpression = isKeyword || (isCalled ? /^\{/ : /^(?:[$@[({'"!,+-]|\d(?![a-z]))/i).test(opening);
	for (;;) {
		take(scan, GAP);
		if (take(scan, /[\d*]?>&\d/y)) continue;
		const operator = take(scan, /([\d*]?>>?)[ \t]*/y)?.[1];
		const next = word(scan, stage, depth);
		if (next.typed === "") return stage;
		stage.end = scan.at;
		if (operator) stage.redirects.push({ operator: operator.replace(/^[\d*]/, ""), target: next.values.join(" ") });
		else stage.words.push(next);
		// No `;` is needed after the block of an `if`.
		if (isKeyword && next.typed.startsWith("{")) return stage;
	}
}

function pipelines(scan: Scan, depth: number): Script {
	const script: Script = [];
	let isPiped = false;
	for (;;) {
		while (take(scan, GAP) ?? take(scan, /\n/y));
		if (scan.at >= scan.source.length || /[)}]/.test(scan.source[scan.at] ?? "")) return script;
		const separator = take(scan, /&&|\|\||[;|]/y)?.[0];
		if (!separator) {
			const stage = command(scan, isPiped, depth);
			if (scan.at === stage.at) giveUp(scan);
			const pipeline = isPiped ? script.at(-1) : undefined;
			if (pipeline) pipeline.push(stage);
			else script.push([stage]);
		}
		isPiped = separator === "|";
	}
}

export function parsePowerShell(typed: string): { script: Script; unread?: string } {
	// PowerShell takes typographic quotes and dashes for plain ones.
	const source = typed.replace(/[‘-‛]/g, "'").replace(/[“-„]/g, '"').replace(/[–-―]/g, "-");
	const scan: Scan = { source, at: 0, pieces: 0 };
	const script = pipelines(scan, 0);
	if (scan.at < source.length) giveUp(scan);
	return { script, unread: scan.unread };
}
