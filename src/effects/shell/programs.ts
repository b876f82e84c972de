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
	/** Without its folder, a version after `@` or a Windows extension, such as `rm`. */
	name: string;
	words: string[];
	/** The `find` that fills in its arguments, if there is one. */
	finder?: Program;
}

interface Wrapper {
	/** The word that must follow its name, as in `docker exec`. */
	verb?: RegExp;
	/** The programs that it starts with no verb before them, as in `pnpm prisma`. Other words are its own commands. */
	direct?: RegExp;
	/** Words that may stand before the verb or the command, as in `docker compose exec`. */
	filler?: RegExp;
	/** Its options that take the next word as their value. */
	valued?: RegExp;
	/** How many operands come before the command, such as a host or a duration. */
	operands?: number;
	/** It joins its words and hands them to a shell. */
	joins?: boolean;
}

const PROJECT_TOOL =
	/^(?:prisma|drizzle-kit|sequelize(?:-cli)?|typeorm|knex|supabase|wrangler|firebase|cdk|rimraf|del-cli|shx|lerna|changeset|vsce|dotenv|cross-env)(?:@|$)/;
const CONTAINER: Wrapper = {
	verb: /^(?:exec|run)$/,
	filler: /^(?:compose|container)$/,
	valued:
		/^(?:-[eufwvpcnH]|--(?:env|env-file|user|workdir|volume|name|network|file|container|namespace|context|profile|project-(?:name|directory)|kubeconfig|host|platform|mount|publish|entrypoint|index))$/,
	operands: 1,
};
const WRAPPERS: ReadonlyMap<string, Wrapper> = new Map(
	Object.entries<Wrapper>({
		"sudo doas": { valued: /^(?:-[A-Za-z]*[ugpCDRTU]|--(?:user|group|chdir|prompt))$/ },
		env: { valued: /^(?:-[uC]|--unset|--chdir)$/ },
		"command builtin nohup setsid busybox toybox unbuffer caffeinate chronic shx cross-env corepack": {},
		rtk: { filler: /^(?:proxy|err|test|summary)$/ },
		"dotenv dotenvx env-cmd": { filler: /^run$/, valued: /^(?:-[efv]|--env-file|--file)$/ },
		"doppler op infisical railway": {
			verb: /^run$/,
			valued: /^(?:-[pces]|--(?:project|config|env|env-file|service))$/,
		},
		"direnv aws-vault": { verb: /^exec$/, operands: 1 },
		"mise asdf rbenv pyenv": { verb: /^(?:exec|x)$/, filler: /^[\w-]+@/ },
		"python python3": { direct: /^(?:django|alembic|flask|twine)$/ },
		"exec time nice ionice stdbuf": { valued: /^-[acefino]$/ },
		"timeout gtimeout flock chroot taskset": { valued: /^(?:-[skw]|--signal|--kill-after)$/, operands: 1 },
		"xargs parallel": { valued: /^(?:-[adEIjLnPs]|--(?:max-args|max-procs|delimiter|arg-file))$/ },
		watch: { valued: /^(?:-n|--interval)$/, joins: true },
		ssh: { valued: /^-[bcDEeFIiJLlmOopQRSWw]$/, operands: 1, joins: true },
		"npx bunx pnpx uvx": { valued: /^(?:-p|--package|--from)$/ },
		"npm pnpm yarn bun bundle composer": {
			verb: /^(?:exec|dlx|x)$/,
			direct: PROJECT_TOOL,
			filler: /^run$/,
			valued: /^(?:--(?:filter|prefix|dir|cwd|package|workspace)|-[CFp]|workspace)$/,
		},
		"uv poetry pipenv pipx pdm hatch rye pixi conda mamba micromamba": {
			verb: /^run$/,
			filler: /^tool$/,
			valued: /^(?:-[npeC]|--(?:with|python|project|directory|package|extra|group|env-file|from|spec|name|prefix))$/,
		},
		"docker podman docker-compose kubectl oc": CONTAINER,
	}).flatMap(([names, wrapper]) => names.split(" ").map((name) => [name, wrapper] as const)),
);

function program([path = "", ...words]: readonly string[], finder?: Program): Program {
	const name = path.slice(path.lastIndexOf("/") + 1).toLowerCase();
	return { path, name: name.replace(/\.(?:exe|cmd)$|(?<=.)(?:@|==).*/, ""), words, finder };
}

function wrappedWords({ name, words }: Program, { verb, direct, filler, valued, operands = 0 }: Wrapper): string[] {
	if (name === "command" && /^-[vV]$/.test(words[0] ?? "")) return [];
	let awaited = verb ?? direct;
	let skipped = 0;
	for (let at = 0; at < words.length; at++) {
		const word = words[at] ?? "";
		// For npm, `-w` names a workspace. For pnpm, it takes no value.
		if (valued?.test(word) || (name === "npm" && word === "-w")) at++;
		else if (word.startsWith("-") || (/^\w+=/.test(word) && name !== "ssh")) continue;
		else if (awaited && verb?.test(word)) awaited = undefined;
		else if (filler?.test(word) && (awaited || skipped === operands)) continue;
		else if (awaited) return direct?.test(word) ? words.slice(at) : [];
		else if (skipped++ >= operands) return words.slice(at);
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

/** Its finder gets the words of a similar `find`. They tell whether the names are disposable, but not which files match. */
function executedByFd({ words }: Program): Program[] {
	const start = words.findIndex((word) => /^(?:-[HIu]*[xX]|--exec(?:-batch)?)$/.test(word));
	if (start < 0) return [];
	const own = words.slice(0, start);
	const takesValue = /^(?:-[HIu]*[tedES]|--(?:type|extension|max-depth|exclude|size|changed-\w+))$/;
	const [pattern, ...roots] = own.filter((word, at) => !word.startsWith("-") && !takesValue.test(own[at - 1] ?? ""));
	const extensions = own.filter((_, at) => /^(?:-e|--extension)$/.test(own[at - 1] ?? "")).map((name) => `*.${name}`);
	const names = extensions.length > 0 ? extensions : [(pattern ?? "*").replace(/[\\^$]/g, "")];
	const finder = program(["fd", ...roots, ...names.flatMap((name) => ["-name", name])]);
	const inner = words.slice(start + 1).filter((word) => word !== ";");
	return [program(inner.includes(FILLED_IN) ? inner : [...inner, FILLED_IN], finder)];
}

/** The values of an option, whether they follow it or are joined to it by `=`. */
function optionValues(words: readonly string[], option: RegExp): string[] {
	return words.flatMap((word, at) => {
		if (option.test(words[at - 1] ?? "")) return word;
		const equals = word.indexOf("=");
		return equals > 0 && option.test(word.slice(0, equals)) ? word.slice(equals + 1) : [];
	});
}

function scriptsGivenTo({ name, words }: Program): string[] {
	if (name === "trap") return words.slice(0, 1);
	if (/^(?:su|runuser|flock|nix-shell)$/.test(name)) return optionValues(words, /^(?:-l?c|--command|--run)$/);
	if (name === "npx") return optionValues(words.slice(0, 2), /^(?:-c|--call)$/);
	if (name === "env") return optionValues(words.slice(0, 2), /^(?:-S|--split-string)$/);
	const foreach = name === "git" ? words.indexOf("foreach") : -1;
	if (foreach < 0 || !words.includes("submodule")) return [];
	return [
		words
			.slice(foreach + 1)
			.join(" ")
			.replace(/^(?:--(?:recursive|quiet) )+/, ""),
	];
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
		if (/^fd(?:find)?$/.test(outer.name) && !outer.finder) programs.push(...executedByFd(outer));
		scripts.push(...scriptsGivenTo(outer));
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

/** The code in another language that a program gets on its command line, or as its input. */
export function codeRunBy({ name, words }: Program, { input, pipedFrom }: SimpleCommand): string[] {
	if (name === "rails" || name === "deno") return /^(?:runner|r|eval)$/.test(words[0] ?? "") ? words.slice(1) : [];
	if (!INTERPRETER.test(name) && !/^(?:bun|tsx|ts-node|manage\.py|django-admin)$/.test(name)) return [];
	const inline = optionValues(words, /^(?:-[A-Za-z]{0,3}[ceE]|-[rp]|--(?:eval|print|command))$/);
	if (inline.length > 0) return inline;
	// With a script file to run, its input is data.
	const operands = words.filter((word) => word === "-" || !word.startsWith("-"));
	if (operands.length > 0 && operands[0] !== "-" && operands.at(-1) !== "shell") return [];
	return [...input, ...pipedFrom.flatMap((source) => (source.name === "echo" ? source.words : source.input))];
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
