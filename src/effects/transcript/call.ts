/**
 * The one reading of a tool call. Nothing else looks into a tool's arguments, so a host's new form is taught here, and
 * the digest, the signals, the protection of files and the look before a risky call all learn it at once.
 */
import { fieldsOf, isRecord, itemsOf, stringOf } from "../base/records.ts";
import { type FileChange, filesChangedBy, inFolder, placed } from "../shell/files.ts";
import { type CommandLine, readCommandLine, type Shell } from "../shell/parse.ts";
import { onlyLooks } from "../shell/reading.ts";
import { editsOf } from "./edits.ts";

export type CallKind = "read" | "edit" | "shell" | "code" | "question" | "other";

export interface Call {
	id: string;
	/** As the host names it, with any prefix of an MCP server. */
	tool: string;
	by: "agent" | "user";
	kind: CallKind;
	/** The argument that says most about it. For a tool that we do not know, it is all of them, as JSON. */
	readonly subject: string;
	readonly json: string;
	/** The shell command that it runs, and that command as it is read. */
	command?: string;
	shell?: Shell;
	readonly line?: CommandLine;
	/** A program in another language, as in code mode. */
	code?: string;
	/** Where it runs and the variables that it sets, on a host that takes these as arguments. */
	folder?: string;
	env: Record<string, string>;
	/** The arguments that may be paths. Those inside a command or a program are not among them. */
	readonly paths: string[];
	/** Each text among its arguments, however deep, with the name that it goes by. */
	readonly texts: NamedText[];
	/** Whether or not it succeeded. */
	readonly changes: FileChange[];
	/** The calls that it made itself. */
	nested: Call[];
	/** Its output may come from something that is not known here, such as a protected file. */
	isPartlyKnown: boolean;
	/** A job in the background is running until the host reports its end. */
	state: "running" | "ok" | "failed";
	output: string;
	/** For a command of the user's: its exit code, and whether the host keeps it from the agent, as with `!!`. */
	exit?: number | "cancelled";
	isPrivate?: boolean;
}

export interface NamedText {
	name: string;
	text: string;
}

/** A call as a host hands it over. */
export interface Made {
	id: string;
	tool: string;
	/** Missing where the host dropped them, or where the reply that made the call is not to be found. */
	args?: unknown;
}

export interface Outcome {
	state: Call["state"];
	output: string;
	details?: unknown;
	nested?: Call[];
	isPartlyKnown?: boolean;
}

type Fields = Record<string, unknown>;

const KINDS: [CallKind, RegExp][] = [
	["read", /^(?:read|grep|find|glob|ls)$/],
	["edit", /^(?:(?:multi_)?edit|write|apply_patch|(?:edit|write|create)_file)$/],
	["shell", /^(?:bash|powershell|shell)$/],
	["code", /^(?:codemode|eval|python)$/],
];
const ASKS_USER = /(?:^|_)(?:ask_?(?:user|human|followup)|request_user_input)/;
const ASKS = /^(?:ask|(?:ask_)?questions?|questionnaire|interview|confirm)$/;
const ENDS_IN_ASKING = /_(?:ask|questions?|questionnaire)$/;
/** How the result of a call that we refused begins. */
export const NOT_RUN = "This call was not run";
const LONGEST_PATH_CHARS = 1024;

/** A question tool's result counts as the user's own words. A search engine's `ask` only sounds like one. */
function asksUser(name: string, args: Fields): boolean {
	const offersChoices = [args.questions, args.options, args.choices].some(Array.isArray);
	return ASKS_USER.test(name) || ASKS.test(name) || (ENDS_IN_ASKING.test(name) && offersChoices);
}

function kindOf(tool: string, args: Fields): CallKind {
	const name = tool.replace(/(?<=[a-z])(?=[A-Z])|-/g, "_").toLowerCase();
	if (asksUser(name, args)) return "question";
	const bare = name.split("__").at(-1)?.replace("power_shell", "powershell") ?? "";
	return KINDS.find(([, names]) => names.test(bare))?.[0] ?? "other";
}

/** Every text in a value, however deep. */
export function textsIn(value: unknown): string[] {
	if (typeof value === "string") return [value];
	return (isRecord(value) ? Object.values(value) : itemsOf(value)).flatMap(textsIn);
}

/** A tool that forwards to an MCP server may take that server's arguments as one text of JSON. */
function namedTextsIn(value: unknown, name: string): NamedText[] {
	if (isRecord(value)) return Object.entries(value).flatMap(([key, inner]) => namedTextsIn(inner, key));
	if (typeof value !== "string") return itemsOf(value).flatMap((item) => namedTextsIn(item, name));
	if (!/^(?:args|arguments|params|input)$/.test(name) || !value.startsWith("{")) return [{ name, text: value }];
	try {
		return namedTextsIn(JSON.parse(value), name);
	} catch {
		return [{ name, text: value }];
	}
}

function filesOf(changes: FileChange[]): string[] {
	return changes.flatMap(({ from, path }) => (from === undefined ? path : [from, path]));
}

function subjectOf(call: Call, args: Fields): string | undefined {
	switch (call.kind) {
		case "shell":
			return call.command;
		case "code":
			return call.code;
		case "edit":
			return filesOf(call.changes).join(", ") || undefined;
		case "read":
			return stringOf(args.pattern, args.path, args.file_path);
		default:
			return undefined;
	}
}

function pathsOf(call: Call, args: Fields): string[] {
	// Any argument of an unknown tool may be a path, and it is shown with all the others.
	const given = call.kind === "other" ? { ...args, command: 0, code: 0 } : [args.path, args.file_path, args.paths];
	const named = textsIn(given).filter((text) => text.length <= LONGEST_PATH_CHARS && !text.includes("\n"));
	const edited = call.kind === "edit" ? filesOf(call.changes) : [];
	return [...named.map((path) => inFolder(call.folder, path)), ...edited, ...(call.folder ? [call.folder] : [])];
}

/** Reading is cheap: a command is parsed only when something asks what it does, and then once. */
export function readCall({ id, tool, args: given }: Made, outcome?: Outcome): Call {
	// Oh My Pi adds `i` to every call: the model's own words for why it makes it.
	const { i: _intent, ...args } = fieldsOf(given);
	const kind = kindOf(tool, args);
	const command = stringOf(args.command);
	const shell = /power[-_]?shell$|pwsh$/i.test(tool) ? "powershell" : "bash";
	const folder = stringOf(args.cwd);
	const known: { json?: string; line?: CommandLine; changes?: FileChange[] } = {};
	const changesOf = (): FileChange[] =>
		kind === "edit" ? editsOf(args, outcome?.details) : call.line ? filesChangedBy(call.line) : [];
	const call: Call = {
		id,
		tool,
		by: "agent",
		kind,
		command,
		shell,
		code: stringOf(args.code),
		folder,
		env: Object.fromEntries(Object.entries(fieldsOf(args.env)).map(([name, value]) => [name, String(value)])),
		nested: outcome?.nested ?? [],
		isPartlyKnown: given === undefined || outcome?.isPartlyKnown === true,
		state: outcome?.state ?? "running",
		output: outcome?.output ?? "",
		get json() {
			return (known.json ??= JSON.stringify(args));
		},
		get subject() {
			return subjectOf(call, args) ?? (call.json === "{}" ? "" : call.json);
		},
		get line() {
			return command === undefined ? undefined : (known.line ??= readCommandLine(command, { shell }));
		},
		get changes() {
			return (known.changes ??= changesOf().map((change) => placed(change, folder)));
		},
		get texts() {
			return namedTextsIn(args, "");
		},
		get paths() {
			return pathsOf(call, args);
		},
	};
	return call;
}

/** Each call, followed by those that it made. */
export function withNested(calls: Call[]): Call[] {
	return calls.flatMap((call) => [call, ...call.nested]);
}

export function onlyReads(call: Call): boolean {
	if (call.nested.length > 0) return !call.isPartlyKnown && call.nested.every(onlyReads);
	return call.kind === "read" || (call.line !== undefined && onlyLooks(call.line));
}

/** The changes that took place, as far as is known. A command that failed may have done part of its work. */
export function changesMadeBy(call: Call): FileChange[] {
	const wasRefused = call.state === "failed" && call.output.startsWith(NOT_RUN);
	return wasRefused || (call.kind === "edit" && call.state !== "ok") ? [] : call.changes;
}
