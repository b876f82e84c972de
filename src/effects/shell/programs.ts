/** Finds the programs that a simple command starts: `sudo env A=1 git reset` starts sudo, env and git. */
import { readCommandLine, type SimpleCommand } from "./parse.ts";

/** Past this many wrappers in one command, the rest is not looked at. */
export const MOST_PROGRAMS = 64;
/** Stands for the arguments that `xargs` and `find -exec` fill in. */
export const FILLED_IN = "{}";
/** How often a script may hand on another one through `ssh`, `trap` or a line of Python. */
export const DEEPEST_SCRIPT = 2;
export const MOST_SCRIPTS = 50;
export const INTERPRETER = /^(?:python[\d.]*|node|ruby|perl|php)$/;
const SHELLS_OUT =
	/\b(?:system|popen|execSync|shell_exec|subprocess\.\w+)\( ?(["'`])((?:\\.|(?!\1)[^\\\n]){1,1000})\1/g;
export const SHELL_NAME = /^(?:ba|da|k|z)?sh$/;

export interface Program {
	/** The word that names it, such as `/bin/rm`. */
	path: string;
	/** Without its folder or a Windows extension, such as `rm`. */
	name: string;
	words: string[];
	/** The `find` that fills in its arguments, if there is one. */
	finder?: Program;
}

interface Wrapper {
	/** The words that must follow its name, as in `docker exec`. */
	verb?: RegExp;
	/** Its options that take the next word as their value. */
	valued?: RegExp;
	/** How many operands come before the command, such as a host or a duration. */
	operands?: number;
	/** It joins its words and hands them to a shell. */
	joins?: boolean;
}

const CONTAINER: Wrapper = {
	verb: /^(?:exec|run)$/,
	valued: /^(?:-[eufwvpcnH]|--(?:env|env-file|user|workdir|volume|name|network|file|container|namespace|context))$/,
	operands: 1,
};
const WRAPPERS: ReadonlyMap<string, Wrapper> = new Map(
	Object.entries<Wrapper>({
		"sudo doas": { valued: /^(?:-[A-Za-z]*[ugpCDRTU]|--(?:user|group|chdir|prompt))$/ },
		env: { valued: /^(?:-[uC]|--unset|--chdir)$/ },
		"command builtin nohup setsid busybox toybox unbuffer caffeinate": {},
		"exec time nice ionice stdbuf": { valued: /^-[acefino]$/ },
		"timeout gtimeout flock chroot taskset": { valued: /^(?:-[skw]|--signal|--kill-after)$/, operands: 1 },
		"xargs parallel": { valued: /^(?:-[adEIjLnPs]|--(?:max-args|max-procs|delimiter|arg-file))$/ },
		watch: { valued: /^(?:-n|--interval)$/, joins: true },
		ssh: { valued: /^-[bcDEeFIiJLlmOopQRSWw]$/, operands: 1, joins: true },
		"npx bunx pnpx uvx": { valued: /^(?:-p|--package|--from)$/ },
		"npm pnpm yarn bundle": { verb: /^(?:exec|dlx)$/, valued: /^(?:--filter|--prefix|-[CFw])$/ },
		"uv poetry pipenv pipx": { verb: /^run$/, valued: /^--(?:with|python|project)$/ },
		"docker podman docker-compose kubectl oc": CONTAINER,
	}).flatMap(([names, wrapper]) => names.split(" ").map((name) => [name, wrapper] as const)),
);

function program([path = "", ...words]: readonly string[], finder?: Program): Program {
	const name = path.slice(path.lastIndexOf("/") + 1).toLowerCase();
	return { path, name: name.replace(/\.(?:exe|cmd)$/, ""), words, finder };
}

function wrappedWords({ name, words }: Program, { verb, valued, operands = 0 }: Wrapper): string[] {
	if (name === "command" && /^-[vV]$/.test(words[0] ?? "")) return [];
	let awaited = verb;
	let skipped = 0;
	for (let at = 0; at < words.length; at++) {
		const word = words[at] ?? "";
		if (valued?.test(word)) at++;
		else if (word.startsWith("-") || (/^\w+=/.test(word) && name !== "ssh")) continue;
		else if (awaited?.test(word)) awaited = undefined;
		else if (awaited && word !== "compose") return [];
		else if (!awaited && skipped++ >= operands) return words.slice(at);
	}
	return [];
}

function executedBy(find: Program): Program[] {
	const commands: string[][] = [];
	let open: string[] | undefined;
	for (const word of find.words) {
		if (word === ";" || word === "+") open = undefined;
		else if (open) open.push(word);
		else if (/^-(?:exec|ok)(?:dir)?$/.test(word)) {
			open = [];
			commands.push(open);
		}
	}
	return commands.map((words) => program(words, find));
}

/** The programs, outermost first, and the scripts that one of them hands to a shell, as `ssh host 'ls'` does. */
export function programsOf({ name, words, pipedFrom }: SimpleCommand): { programs: Program[]; scripts: string[] } {
	const programs = [program([name, ...words])];
	const scripts: string[] = [];
	// The loop also visits the programs that it appends.
	for (const outer of programs) {
		if (programs.length > MOST_PROGRAMS) break;
		// The outer `find` takes the `;` that ends a command, so a third one inside it could start nothing.
		if (outer.name === "find" && !outer.finder?.finder) programs.push(...executedBy(outer));
		if (outer.name === "trap") scripts.push(...outer.words.slice(0, 1));
		if (outer.name === "su" || outer.name === "flock")
			scripts.push(...outer.words.filter((_, at) => /^(?:-l?c|--command)$/.test(outer.words[at - 1] ?? "")));
		const wrapper = WRAPPERS.get(outer.name);
		const inner = wrapper ? wrappedWords(outer, wrapper) : [];
		if (inner.length === 0) continue;
		if (wrapper?.joins && inner[0]?.includes(" ")) scripts.push(inner.join(" "));
		else if (outer.name === "xargs" || outer.name === "parallel") {
			const find = pipedFrom.find((source) => source.name === "find");
			programs.push(program([...inner, FILLED_IN], find && program(["find", ...find.words])));
		} else programs.push(program(inner, outer.finder));
	}
	return { programs, scripts };
}

/** The commands that a one-line program hands to a shell, as in `python -c 'os.system("ls")'`. */
export function shelledOut({ name, words }: Program): string[] {
	if (!INTERPRETER.test(name)) return [];
	return words
		.filter((_, at) => /^(?:-[cer]|--eval)$/.test(words[at - 1] ?? ""))
		.flatMap((code) => [...code.matchAll(SHELLS_OUT)].map(([, , script = ""]) => script));
}

/** The files that its redirects write. */
export function writtenBy({ redirects }: SimpleCommand): string[] {
	return redirects
		.filter(({ operator, target }) => operator.includes(">") && !(operator === ">&" && /^(?:\d+|-)$/.test(target)))
		.map(({ target }) => target)
		.filter((target) => !/^\/dev\/(?:null|stdout|stderr)$/.test(target));
}

export interface Started {
	command: SimpleCommand;
	programs: Program[];
}

/** The programs of each command, followed by those in the scripts that it hands on through `ssh`, `trap` or Python. */
export function programsIn(commands: readonly SimpleCommand[]): { started: Started[]; isComplete: boolean } {
	const started: Started[] = [];
	let isComplete = true;
	let scriptsLeft = MOST_SCRIPTS;
	function add(command: SimpleCommand, depth: number): void {
		const { programs, scripts } = programsOf(command);
		started.push({ command, programs: programs.slice(0, MOST_PROGRAMS) });
		if (programs.length > MOST_PROGRAMS) isComplete = false;
		for (const script of [...scripts, ...programs.flatMap(shelledOut)]) {
			const line = depth < DEEPEST_SCRIPT && scriptsLeft-- > 0 ? readCommandLine(script) : undefined;
			if (!line || line.unread) isComplete = false;
			for (const inner of line?.commands ?? []) add(inner, depth + 1);
		}
	}
	for (const command of commands) add(command, 0);
	return { started, isComplete };
}
