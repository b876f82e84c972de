/** Says which POSIX command does what a cmdlet does, so that all that judges Bash can judge PowerShell too. */
import type { Stage, Word } from "./windows-syntax.ts";

export interface Equivalent {
	/** Its name, and then its arguments. */
	words: string[];
	/** The paths in which Windows expands wildcards, whether or not they are quoted. */
	patterns?: string[];
	/** The text that it writes. */
	input?: string[];
}

/** The values of each parameter, under its full name in lower case. A switch that is on has an empty list. */
type Given = ReadonlyMap<string, string[]>;

interface Cmdlet {
	/** The parameters that may be given without their names, in order. */
	positional: string[];
	translate(given: Given): Equivalent;
}

const SWITCHES = "recurse force whatif append confirm file directory raw wait".split(" ");
const VALUED = (
	"path literalpath filter include exclude value destination itemtype name encoding depth erroraction errorvariable " +
	"warningaction outvariable totalcount tail context inputobject stream credential delimiter width attributes " +
	"workingdirectory windowstyle verb variable"
).split(" ");
const PARAMETER_ALIASES: ReadonlyMap<string, string> = new Map(
	Object.entries({
		wi: "whatif",
		ea: "erroraction",
		lp: "literalpath",
		pspath: "literalpath",
		filepath: "path",
		type: "itemtype",
		head: "totalcount",
		first: "totalcount",
		last: "tail",
		args: "argumentlist",
		// Where PowerShell runs on Linux or macOS, `rm` is the system's own.
		rf: "recurse",
		fr: "recurse",
	}),
);
/** The drives that hold the shell's own state, and no files. */
const NO_FILE = /^(?:env|variable|alias|function):/i;
/** The item that `ForEach-Object` is at. */
const CURRENT_ITEM = /^\$(?:_|psitem)(?:_\w+)?$/;

export function slashed(path: string): string {
	return path.replaceAll("\\", "/").replace(/^\.\/(?=[^/])/, "");
}

function bind(words: readonly Word[], positional: readonly string[]): Given {
	const given = new Map<string, string[]>();
	const names = ["path", ...SWITCHES, ...positional, ...VALUED];
	const unnamed: string[][] = [];
	for (let at = 0; at < words.length; at++) {
		const { typed = "", values = [] } = words[at] ?? {};
		const [start, short = "", colon] = /^--?([a-z]+)(:)?/.exec(typed.slice(0, 40).toLowerCase()) ?? [];
		if (!start) {
			unnamed.push(values);
			continue;
		}
		const name =
			PARAMETER_ALIASES.get(short) ?? (names.includes(short) ? short : names.find((full) => full.startsWith(short)));
		if (!name) continue;
		const attached = colon && typed !== start ? values.with(0, values[0]?.slice(start.length) ?? "") : undefined;
		const takesNext = typed.length === start.length && (colon || !SWITCHES.includes(name));
		const own = takesNext ? words[++at]?.values : attached;
		if (!SWITCHES.includes(name)) given.set(name, own ?? []);
		// A switch that a variable sets is taken in the way that does more harm.
		else if (!own || (name === "whatif" ? own[0] === "$true" : own[0] !== "$false")) given.set(name, []);
	}
	for (const name of positional) {
		const values = given.has(name) || (name === "path" && given.has("literalpath")) ? undefined : unnamed.shift();
		if (values) given.set(name, values);
	}
	// Only a mistake, or a program of the same name, has more. They are kept, since they may be files.
	if (unnamed.length > 0 && positional.length === 1) given.set("path", [given.get("path") ?? [], ...unnamed].flat());
	return given;
}

function pathsOf(given: Given, name = "path"): string[] {
	const literal = name === "path" ? given.get("literalpath") : undefined;
	return (literal ?? given.get(name) ?? []).map(slashed);
}

function onPaths(given: Given, before: string[], after: string[] = []): Equivalent {
	return { words: [...before, ...pathsOf(given), ...after], patterns: given.get("path")?.map(slashed) };
}

function namesOf(given: Given): string[] {
	return [...(given.get("filter") ?? []), ...(given.get("include") ?? [])];
}

function list(given: Given): Equivalent {
	const roots = pathsOf(given).length > 0 ? [] : ["."];
	const depth = given.has("recurse") || given.has("depth") ? [] : ["-maxdepth", "1"];
	const names = namesOf(given).flatMap((name, at) => [...(at > 0 ? ["-o"] : []), "-iname", name]);
	return onPaths(given, ["find", ...roots], [...depth, ...names]);
}

/** Without a path of its own, it acts on what is piped into it. */
function destroy(given: Given, program: string[]): Equivalent {
	const paths = pathsOf(given);
	if (paths.every((path) => CURRENT_ITEM.test(path))) return { words: ["xargs", ...program] };
	if (paths.every((path) => NO_FILE.test(path))) return { words: ["unset"] };
	if (namesOf(given).length > 0) return { words: [...list(given).words, "-exec", ...program, "{}", "+"] };
	return onPaths(given, program);
}

function remove(given: Given): Equivalent {
	return destroy(given, ["rm", ...(given.has("recurse") ? ["-r"] : []), ...(given.has("force") ? ["-f"] : [])]);
}

function write(given: Given, appends = given.has("append")): Equivalent {
	const value = given.get("value") ?? given.get("inputobject");
	return { ...onPaths(given, appends ? ["tee", "-a"] : ["tee"]), input: value && [value.join("\n")] };
}

function create(given: Given): Equivalent {
	const path = [...pathsOf(given).slice(0, 1), ...pathsOf(given, "name")].join("/");
	const paths = given.has("name") ? [path] : pathsOf(given);
	if (/^d/i.test(given.get("itemtype")?.[0] ?? "")) return { words: ["mkdir", ...paths] };
	return { words: [given.has("value") || given.has("force") ? "tee" : "touch", ...paths], input: given.get("value") };
}

function rename(given: Given): Equivalent {
	const [path = ""] = pathsOf(given);
	const name = slashed(given.get("newname")?.[0] ?? "");
	return { words: ["mv", path, name.includes("/") ? name : path.slice(0, path.lastIndexOf("/") + 1) + name] };
}

function start(given: Given): Equivalent {
	const words = (given.get("argumentlist") ?? []).flatMap((text) => text.match(/"[^"]*"|[^\s"]+/g) ?? []);
	return { words: [...pathsOf(given), ...words.map((word) => word.replaceAll('"', ""))] };
}

const takes = (positional: string, translate: Cmdlet["translate"]): Cmdlet => ({
	positional: positional.split(" "),
	translate,
});
const like = (...program: string[]): Cmdlet => takes("path", (given) => onPaths(given, program));
const transfer = (program: string): Cmdlet =>
	takes("path destination", (given) =>
		onPaths(given, [program], given.has("destination") ? pathsOf(given, "destination") : ["."]),
	);
/** Its arguments are properties and conditions, which mean nothing to the POSIX program. */
const filter = (program: string): Cmdlet => takes("", () => ({ words: [program] }));

const CMDLETS: ReadonlyMap<string, Cmdlet> = new Map(
	Object.entries<Cmdlet>({
		"remove-item ri rm rmdir rd del erase": takes("path", remove),
		"clear-content clc": takes("path", (given) => destroy(given, ["truncate", "-s", "0"])),
		"set-content": takes("path value", write),
		"add-content ac": takes("path value", (given) => write(given, true)),
		"out-file tee-object tee export-csv": takes("path encoding", write),
		"new-item ni": takes("path", create),
		"mkdir md": like("mkdir"),
		"copy-item cpi copy cp": transfer("cp"),
		"move-item mi move mv": transfer("mv"),
		"rename-item rni ren": takes("path newname", rename),
		"get-content gc type cat import-csv": like("cat"),
		"get-childitem gci dir ls": takes("path filter", list),
		"get-item gi test-path resolve-path get-filehash": like("stat"),
		"select-string sls": takes("pattern path", (given) =>
			onPaths(given, ["grep", "-e", given.get("pattern")?.join("|") ?? ""]),
		),
		"set-location sl cd chdir": like("cd"),
		"push-location pushd": like("pushd"),
		"pop-location popd": filter("popd"),
		"get-location gl": filter("pwd"),
		"get-command gcm": like("which"),
		"write-output write-host write echo": takes("value", (given) => ({
			words: ["echo", ...(given.get("value") ?? []), ...(given.get("path") ?? [])],
		})),
		"start-process saps start": takes("path argumentlist", start),
		"where-object where ?": filter("grep"),
		"select-object select": filter("head"),
		"sort-object sort": filter("sort"),
		"measure-object measure": filter("wc"),
		"format-table ft format-list fl out-string convertfrom-json convertto-json": filter("cut"),
		"out-null foreach-object foreach % join-path split-path": filter("true"),
	}).flatMap(([names, cmdlet]) => names.split(" ").map((name) => [name, cmdlet] as const)),
);

/** The .NET methods that touch files or the network. */
function ofMethod({ name, values }: Stage["methods"][number]): Equivalent | undefined {
	const [path = "", second = ""] = values.map(slashed);
	const method = name.replace(/^\[(?:system\.)?io\./, "[");
	if (method === "[directory]::delete") return { words: second === "$true" ? ["rm", "-r", path] : ["rmdir", path] };
	if (method === "[file]::delete") return { words: ["rm", path] };
	if (method.startsWith("[file]::writeall")) return { words: ["tee", path], input: values.slice(1, 2) };
	if (method.startsWith("[file]::appendall")) return { words: ["tee", "-a", path], input: values.slice(1, 2) };
	if (method.startsWith("[file]::readall")) return { words: ["cat", path] };
	if (method === ".downloadstring") return { words: ["curl", path] };
	if (method.endsWith(".delete") && path === "$true") return { words: ["xargs", "rm", "-r"] };
	return method === "$_.delete" ? { words: ["xargs", "rm"] } : undefined;
}

export function methodEquivalents({ methods }: Stage): Equivalent[] {
	return methods.flatMap((method) => ofMethod(method) ?? []);
}

/** Nothing for a program, or for a cmdlet that has no equivalent. */
export function cmdletEquivalent([first, ...words]: readonly Word[]): Equivalent | undefined {
	const name = (first?.values[0] ?? "").toLowerCase().replace(/^microsoft\.powershell\.\w+\\/, "");
	const values = words.flatMap((word) => word.values);
	const cmdlet = CMDLETS.get(name);
	const given = bind(words, cmdlet?.positional ?? []);
	// `-w` alone may be any of a cmdlet's parameters, or an option of a program such as `docker-compose`.
	const asksWhatIf = given.has("whatif") && words.some(({ typed }) => /^-w[hi]/i.test(typed));
	if (asksWhatIf && (cmdlet || name.includes("-"))) return { words: ["true"] };
	if (/^(?:invoke-webrequest|invoke-restmethod|iwr|irm)$/.test(name)) return { words: ["curl", ...values] };
	if (name === "invoke-sqlcmd") return { words: ["sqlcmd", ...values] };
	if (name !== "invoke-expression" && name !== "iex") return cmdlet?.translate(given);
	const script = values.filter((value) => !/^-c\w*$/i.test(value));
	return { words: script.every((text) => text.startsWith("$")) ? ["sh"] : ["powershell", "-Command", ...script] };
}
