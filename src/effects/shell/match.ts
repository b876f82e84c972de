/**
 * The one matcher of the user's command patterns. A pattern is a command's first words, and `*` in it stands for
 * anything. A list that forbids sees through other spellings of a command, and a list that permits does not.
 */
import { type CommandLine, readCommandLine, type SimpleCommand } from "./parse.ts";
import { FILLED_IN, INTERPRETER, type Program, programsIn, SHELL_NAME, writtenBy } from "./programs.ts";

/** How many words after a program's options are tried as its subcommand. */
const MOST_SUBCOMMANDS = 16;
/** They change neither what the program after them does, nor who runs it. */
const HARMLESS_WRAPPER = /^(?:timeout|nice|command)$/;
const DECIDED_LATER = /[$`]/;

/** A pattern's words, without their quotes. */
export type Pattern = readonly string[];

function assignmentsOf({ assignments }: SimpleCommand): string[] {
	return assignments.map(({ name, values }) => `${name}=${values.join(" ")}`);
}

function wordsOf(command: SimpleCommand): string[] {
	return [...assignmentsOf(command), ...(command.name ? [command.name] : []), ...command.words];
}

export function readPatterns(texts: readonly string[]): Pattern[] {
	return texts
		.map((text) => {
			const [quoted] = /["']/.test(text) ? readCommandLine(text).commands : [];
			const words = quoted ? wordsOf(quoted) : text.split(/\s+/).filter(Boolean);
			return words.length > 1 && words.at(-1) === "*" ? words.slice(0, -1) : words;
		})
		.filter((words) => words.length > 0);
}

/** Whether the text starts with the pattern. It never goes back, so no pattern can make it slow. */
function startsLike(text: string, pattern: string): boolean {
	const [first = "", ...pieces] = pattern.split("*");
	if (!text.startsWith(first)) return false;
	let at = first.length;
	return pieces.every((piece) => {
		const found = text.indexOf(piece, at);
		at = found + piece.length;
		return found >= 0;
	});
}

/** The gaps between words differ from a space inside one, so that `npm "test x"` is not `npm test`. */
function startsExactly(words: readonly string[], pattern: Pattern): boolean {
	return startsLike(`${words.join("\0")}\0`, `${pattern.join("\0")}\0`);
}

function loosely(words: readonly string[]): string {
	return `${words.join(" ").replace(/^\.\//, "")} `;
}

/** Where the subcommand may stand. Only the program knows which of its options take a value, so both are tried. */
function subcommandPlaces(words: readonly string[]): number[] {
	const places: number[] = [];
	for (const [at, word] of words.entries()) {
		if (word.startsWith("-")) continue;
		places.push(at);
		const mayBeValue = /^-[^=]+$/.test(words[at - 1] ?? "");
		if (!mayBeValue || places.length > MOST_SUBCOMMANDS) break;
	}
	return places;
}

/** The ways to spell what a program does: with or without its folder, and its options before the subcommand. */
function spellings({ path, name, words }: Program): string[][] {
	const names = [...new Set([path, path.slice(path.lastIndexOf("/") + 1), name])];
	const tails = subcommandPlaces(words).map((at) => words.slice(at));
	const own = names.flatMap((first) => [words, ...tails].map((rest) => [first, ...rest]));
	// `bash deploy.sh` runs the script as `./deploy.sh` does.
	const runsScript = SHELL_NAME.test(name) || INTERPRETER.test(name) || name === "source" || name === ".";
	const [script, ...rest] = (runsScript && tails[0]) || [];
	if (script === undefined) return own;
	return [...own, [script, ...rest], [script.slice(script.lastIndexOf("/") + 1), ...rest]];
}

export function programMatches(program: Program, patterns: readonly Pattern[]): boolean {
	if (patterns.length === 0) return false;
	const texts = spellings(program).map(loosely);
	return patterns.map(loosely).some((pattern) => texts.some((text) => startsLike(text, pattern)));
}

/** Whether a word that only the running shell knows stands where it could complete a pattern, as in `git $verb`. */
function mayMatch(program: Program, patterns: readonly Pattern[], globs: ReadonlySet<string>): boolean {
	const isOpen = (word: string): boolean => DECIDED_LATER.test(word) || word === FILLED_IN || globs.has(word);
	if (isOpen(program.name) || /^(?:\$\(|`)/.test(program.path)) return true;
	if (subcommandPlaces(program.words).length > MOST_SUBCOMMANDS) return true;
	const { name, words } = program;
	// A variable that follows an option is taken for its value, as in `git -C "$dir" status`.
	return [0, ...subcommandPlaces(words).slice(-1)].some((from) => {
		const rest = words.slice(from);
		const open = rest.findIndex(isOpen);
		const known = loosely([name, ...rest.slice(0, open)]);
		return open >= 0 && patterns.some((pattern) => loosely(pattern).startsWith(known));
	});
}

/** A shell that runs what another program prints, as in `echo … | sh`. */
function runsUnseenScript({ name, words }: Program, { pipedFrom }: SimpleCommand): boolean {
	const readsInput = words.includes("-s") || words.every((word) => word.startsWith("-"));
	return SHELL_NAME.test(name) && readsInput && pipedFrom.length > 0;
}

/** For a list that forbids: whether some program matches, or whether the text does not tell what would run. */
export function someProgramMatches(line: CommandLine, texts: readonly string[]): "yes" | "no" | "unknown" {
	const patterns = readPatterns(texts);
	if (patterns.length === 0) return "no";
	const { started, isComplete } = programsIn(line.commands);
	const matches = started.some(
		({ command, programs }) =>
			patterns.some((pattern) => startsExactly(wordsOf(command), pattern)) ||
			programs.some((program) => programMatches(program, patterns)),
	);
	if (matches) return "yes";
	const globs = new Set(line.globs);
	const isInDoubt = started.some(({ command, programs }) =>
		programs.some((program) => mayMatch(program, patterns, globs) || runsUnseenScript(program, command)),
	);
	return line.unread || !isComplete || isInDoubt ? "unknown" : "no";
}

/** For a list that permits: whether the line's first command starts with a pattern, whatever it then starts itself. */
export function firstCommandMatches({ commands: [first], unread }: CommandLine, texts: readonly string[]): boolean {
	return !unread && !!first && readPatterns(texts).some((pattern) => startsExactly(wordsOf(first), pattern));
}

function isPermitted(command: SimpleCommand, programs: readonly Program[], patterns: readonly Pattern[]): boolean {
	if (writtenBy(command).length > 0) return false;
	// `npx vitest` speaks for both of its programs, but `xargs` does not speak for whatever follows it.
	const named = new Set<string>();
	return programs.every(({ path, words, finder }, at) => {
		const assignments = at === 0 ? assignmentsOf(command) : [];
		if (assignments.length === 0 && (path === "" || path === "cd" || HARMLESS_WRAPPER.test(path))) return true;
		const matching = patterns.filter((pattern) => startsExactly([...assignments, path, ...words], pattern));
		const isNamed = !finder && named.has(path);
		for (const pattern of matching) for (const word of pattern.slice(assignments.length + 1)) named.add(word);
		return isNamed || matching.length > 0;
	});
}

/**
 * For a list that permits: whether every program that acts matches as it is written. `cd` does not act. A redirect
 * into a file, a variable that no pattern sets, and a line that cannot be read never match.
 */
export function everyProgramMatches(line: CommandLine, texts: readonly string[]): boolean {
	const patterns = readPatterns(texts);
	const { started, isComplete } = programsIn(line.commands);
	if (line.unread || !isComplete || patterns.length === 0) return false;
	return started.every(({ command, programs }) => isPermitted(command, programs, patterns));
}
