/** Finds what destroys data in a short program in Python, JavaScript, Ruby, Perl or PHP, by the names that it calls. */
import { isDatabase } from "./disposable.ts";
import { DATA_LABEL, destructiveStatements } from "./sql.ts";

export const RECURSIVE_LABEL = "recursive deletion";
export const WILDCARD_LABEL = "deletion by wildcard";
export const DATABASE_LABEL = "deleting a database";

export interface Finding {
	label: string;
	/** The simple command or the stretch of code. */
	part: string;
}

const LONGEST_CALL_CHARS = 2000;
/** Calls nest, so each may be read as part of many others. Past this many, the program counts as unread. */
const MOST_CALLS = 200;

const DELETES_TREE =
	/^(?:rmtree|rm_rf?|remove_(?:dir|tree|entry(?:_secure)?)|rimraf(?:Sync|\.sync)?|emptyDir(?:Sync)?|fse?\.remove(?:Sync)?)$/;
const DELETES_FILE = /^(?:(?:rm|rmdir|unlink)(?:Sync)?|rm_f|(?:os|Deno)\.remove(?:Sync)?|File\.delete)$/;
const RUNS_COMMAND =
	/^(?:system|[pP]open|(?:exec|execFile|spawn)(?:Sync)?|execa|shell_exec|passthru|check_(?:call|output)|subprocess\.\w+|run|\$)$/;
const RUNS_SQL = /^(?:execute(?:script|_sql)?|exec|query|run|sql|raw|text|prepare|\$(?:execute|query)Raw(?:Unsafe)?)$/;
const DROPS_DATA = /^(?:drop_(?:all|database|collection)|drop(?:Database|Collection)|flush(?:all|All|db|Db))$/;
const EMPTIES_TABLE = /^(?:deleteMany|delete_many|delete_all|destroy_all)$/;
const NAMES = [DELETES_TREE, DELETES_FILE, RUNS_COMMAND, RUNS_SQL, DROPS_DATA, EMPTIES_TABLE];
const CALL = new RegExp(
	`(?<![\\w$])(${NAMES.map(({ source }) => source.slice(1, -1)).join("|")})(?= ?[("'\`])|\\.objects\\.all\\(\\)\\.delete(?=\\()`,
	"g",
);

/** A string that is never closed runs to the end of its line or of the code, so that no text is scanned twice. */
const STRING =
	/"""[\s\S]*?(?:"""|$)|'''[\s\S]*?(?:'''|$)|"(?:\\[\s\S]|[^"\\\n])*"?|'(?:\\[\s\S]|[^'\\\n])*'?|`(?:\\[\s\S]|[^`\\])*`?/g;
const STRING_OR_COMMENT = new RegExp(`${STRING.source}|(?<!\\S)#.*|(?<=(?:^|[\\n;{])[ \\t]{0,40})//.*`, "g");
const STARTS_WITH_TEXT = /^[\s([]*(?:(?:(?:pathlib\.)?Path|str|path\.(?:join|resolve)|os\.path\.join)\()?[rfb]?["'`]/;
const MAKES_TEMPORARY = /mkdtemp|mkstemp|mktmpdir|Temporary(?:Directory|File)|tempdir|tmpdir/;
const LISTS_FILES = /\b(?:[ri]?glob(?:Sync)?|listdir|iterdir|scandir|walk|readdir(?:Sync)?)\b/;
const NOTEBOOK_COMMAND = /^[ \t]*!(?=[a-z./])(.+)|^%%(?:bash|sh)\b.*\n([\s\S]*)/gm;

interface Called {
	name: string;
	/** From the bracket after its name to the one that closes it. */
	args: string;
	/** With the object before its name. */
	text: string;
}

function unquoted(literal: string): string {
	return literal
		.replace(/^(?:"""|'''|.)|(?:"""|'''|["'`])$/g, "")
		.replace(/\\(["'`\\n])/g, (_, char: string) => (char === "n" ? "\n" : char));
}

function stringsIn(code: string): string[] {
	return (code.match(STRING) ?? []).map(unquoted);
}

/** Without a bracket, as in Ruby or before a template, the arguments end with the statement. */
function endOfCall(bare: string, from: number): number {
	const last = Math.min(bare.length, from + LONGEST_CALL_CHARS);
	let depth = 0;
	for (let at = from; at < last; at++) {
		const char = bare.charAt(at);
		if (char === "(") depth++;
		else if (char === ")" && --depth <= 0) return depth === 0 ? at + 1 : at;
		else if (depth === 0 && (char === "\n" || char === ";")) return at;
	}
	return last;
}

/** The code with its strings and comments blanked, since a script that edits a file quotes code without running it. */
function withoutText(code: string): string {
	return code.replace(STRING_OR_COMMENT, (text) => text.charAt(0).padEnd(text.length));
}

function callsIn(code: string, bare: string): Called[] {
	return bare
		.matchAll(CALL)
		.take(MOST_CALLS + 1)
		.map(({ 0: whole, 1: name = "delete_all", index }) => {
			const from = index + whole.length;
			const end = endOfCall(bare, from);
			const owner = /$(?<=((?:[\w$.]|\([^()\n]*\))*))/.exec(bare.slice(Math.max(0, index - 80), index))?.[1] ?? "";
			return { name, args: code.slice(from, end), text: code.slice(index - owner.length, end) };
		})
		.toArray();
}

/** The text from a call's first argument on. For a variable that is set once, it is the text that sets it. */
function firstArgument({ args }: Called, values: ReadonlyMap<string, string>): string {
	const [, variable = ""] = /^\(\s*(?:str\()?([\w$]+)\s*[,)]/.exec(args) ?? [];
	return values.get(variable) ?? args;
}

function valuesIn(code: string, bare: string): Map<string, string> {
	const values = new Map<string, string>();
	for (const { 0: whole, 1: name = "", index } of bare.matchAll(/(?<![\w$.])([\w$]+) ?= ?(?!=)/g).take(MOST_CALLS)) {
		const from = index + whole.length;
		values.set(name, values.has(name) ? "" : code.slice(from, endOfCall(bare, from)));
	}
	return values;
}

/** The path that an expression spells out, if it does. */
function pathIn(expression: string): string | undefined {
	if (MAKES_TEMPORARY.test(expression)) return "/tmp/made";
	if (!STARTS_WITH_TEXT.test(expression)) return undefined;
	const pieces = stringsIn(expression);
	return /join\(|resolve\(|["')] ?[/+]/.test(withoutText(expression)) ? pieces.join("/") : pieces[0];
}

/** A list of words is quoted, so that the shell's parser reads each as one word again. */
function commandIn(expression: string): string {
	const strings = stringsIn(expression);
	if (!/^[\s(]*(?:["'] *, *)?\[/.test(withoutText(expression))) return strings[0] ?? "";
	return strings.map((word) => (/^[\w./=:@-]+$/.test(word) ? word : `'${word.replaceAll("'", "")}'`)).join(" ");
}

export interface CodeReading {
	findings: Finding[];
	/** The commands that it hands to a shell or starts. */
	scripts: string[];
	isComplete: boolean;
}

export function readCode(code: string, isDisposable: (path: string) => boolean): CodeReading {
	const bare = withoutText(code);
	const calls = callsIn(code, bare);
	const values = calls.length > 0 ? valuesIn(code, bare) : new Map<string, string>();
	const listsFiles = LISTS_FILES.test(bare);
	const isInMemory = code.includes(":memory:");

	function labelOf(call: Called): string | undefined {
		const { name, args, text } = call;
		const hasNoFilter = /^\(\s*(?:\{\s*\}\s*)?\)$/.test(args);
		if (DROPS_DATA.test(name) || (EMPTIES_TABLE.test(name) && hasNoFilter)) return isInMemory ? undefined : DATA_LABEL;
		const first = firstArgument(call, values);
		if (RUNS_SQL.test(name))
			return !isInMemory && destructiveStatements(stringsIn(first)[0] ?? "").length > 0 ? DATA_LABEL : undefined;
		if (!DELETES_TREE.test(name) && !DELETES_FILE.test(name)) return undefined;
		// In `Path("a.db").unlink()`, the path comes before the name.
		const path = pathIn(first) ?? pathIn(text);
		if (path !== undefined && isDisposable(path)) return undefined;
		if (DELETES_TREE.test(name) || /\brecursive\b/.test(args)) return RECURSIVE_LABEL;
		if (path === undefined) return listsFiles ? WILDCARD_LABEL : undefined;
		return isDatabase(path) ? DATABASE_LABEL : undefined;
	}

	const findings = calls.flatMap((call) => {
		const label = labelOf(call);
		return label ? { label, part: call.text } : [];
	});
	const started = calls
		.filter(({ name }) => RUNS_COMMAND.test(name))
		.map((call) => firstArgument(call, values))
		.filter((first) => STARTS_WITH_TEXT.test(first))
		.map(commandIn);
	const magic = [...code.matchAll(NOTEBOOK_COMMAND)]
		.filter(({ 0: whole, index }) => /[!%]/.test(bare.slice(index, index + whole.search(/[!%]/) + 1)))
		.map(([, line, cell]) => line ?? cell ?? "");
	return { findings, scripts: [...new Set([...started, ...magic])], isComplete: calls.length <= MOST_CALLS };
}
