/** What a git command would destroy, as far as its words say. */
import { operandsOf } from "./files.ts";

/** Tracked files are overwritten or removed. */
export interface Revert {
	kind: "revert";
	verb: "checkout" | "restore" | "reset" | "switch" | "rm";
	/** The commit that the files come from. */
	source?: string;
	/** Without any, it is the whole tree. */
	specs: string[];
	/** Only the repository knows whether the first of `specs` is a commit, as in `git checkout pom.xml`. */
	mayStartWithSource?: boolean;
	isForced?: boolean;
	/** `git restore --staged --worktree` overwrites the index too. */
	takesIndex?: boolean;
}

export interface Clean {
	kind: "clean";
	specs: string[];
	takesFolders: boolean;
	ignored: "kept" | "too" | "only";
	excludes: string[];
}

export interface Push {
	kind: "push";
	remote?: string;
	refspecs: string[];
	deletes: boolean;
}

export type GitTarget =
	| Revert
	| Clean
	| Push
	| { kind: "stash"; name?: string }
	| { kind: "branches"; names: string[] }
	| { kind: "worktree"; specs: string[] };

/** The only options under which a command can be proved harmless. Any other may widen what it does. */
const UNDERSTOOD: Record<string, RegExp> = {
	checkout: /^(?:-[qf]+|--(?:quiet|force|ours|theirs|))$/,
	restore: /^(?:-[qsSW]|-SW|-WS|--(?:quiet|source(?:=.+)?|staged|worktree|ours|theirs|))$/,
	reset: /^(?:-q|--quiet|--hard)$/,
	clean: /^(?:-[qfdxX]+|--(?:quiet|force|))$/,
	rm: /^(?:-[qfr]+|--(?:quiet|force|))$/,
};

function optionsIn(words: string[]): string[] {
	const end = words.includes("--") ? words.indexOf("--") : undefined;
	return words.slice(0, end).filter((word) => word.startsWith("-"));
}

/** `has(words, "f", "--force")` holds for `-f`, `-xf` and `--force`. */
function has(words: string[], letters: string, long?: string): boolean {
	return optionsIn(words).some((word) =>
		word.startsWith("--") ? word.split("=")[0] === long : [...letters].some((letter) => word.includes(letter)),
	);
}

function valuesOf(words: string[], short: string, long: string): string[] {
	return words.flatMap((word, at) => {
		if (word === short || word === long) return words[at + 1] ?? [];
		if (word.startsWith(`${long}=`)) return word.slice(long.length + 1);
		return word.startsWith(short) ? word.slice(short.length) : [];
	});
}

function checkout(words: string[]): Revert {
	const revert = { kind: "revert", verb: "checkout", isForced: has(words, "f", "--force") } as const;
	const valued = /^(?:-[bB]|--orphan)$/;
	if (!words.includes("--")) return { ...revert, specs: operandsOf(words, valued), mayStartWithSource: true };
	const end = words.indexOf("--");
	return { ...revert, source: operandsOf(words.slice(0, end), valued)[0], specs: words.slice(end + 1) };
}

function restore(words: string[]): Revert | undefined {
	const takesIndex = has(words, "S", "--staged");
	if (takesIndex && !has(words, "W", "--worktree")) return undefined;
	const source = valuesOf(words, "-s", "--source").at(-1) ?? (takesIndex ? "HEAD" : undefined);
	return { kind: "revert", verb: "restore", source, takesIndex, specs: operandsOf(words, /^(?:-s|--source)$/) };
}

function clean(words: string[]): Clean {
	const specs = operandsOf(words, /^(?:-[a-zA-Z]*e|--exclude)$/);
	const ignored = has(words, "X") ? "only" : has(words, "x") ? "too" : "kept";
	const takesFolders = has(words, "dX") || specs.length > 0;
	return { kind: "clean", specs, takesFolders, ignored, excludes: valuesOf(words, "-e", "--exclude") };
}

function push(words: string[]): Push | undefined {
	const [remote, ...all] = operandsOf(words, /^(?:-o|--push-option|--repo|--receive-pack)$/);
	const isWide = optionsIn(words).some((word) => /^--(?:mirror|all|branches|tags|prune)$/.test(word));
	const deletes = has(words, "d", "--delete");
	const isForced = deletes || has(words, "f", "--force") || has(words, "", "--force-with-lease");
	const refspecs = isForced ? all : all.filter((refspec) => /^[+:]./.test(refspec));
	if (isWide || (!isForced && refspecs.length === 0)) return undefined;
	return { kind: "push", remote, refspecs, deletes };
}

export function gitTargetOf(verb: string, words: string[]): GitTarget | undefined {
	const operands = operandsOf(words, /^-[cC]$/);
	const [first, ...rest] = operands;
	const isDry = has(words, "n", "--dry-run");
	switch (verb) {
		case "checkout":
			return checkout(words);
		case "restore":
			return restore(words);
		case "switch": {
			const isForced = has(words, "f", "--force") || has(words, "", "--discard-changes");
			return isForced ? { kind: "revert", verb, source: first, specs: [], isForced } : undefined;
		}
		case "reset": {
			const discards = has(words, "", "--hard") || has(words, "", "--merge");
			return discards ? { kind: "revert", verb, source: first, specs: [], isForced: true } : undefined;
		}
		case "rm":
			return isDry || has(words, "", "--cached") ? undefined : { kind: "revert", verb, specs: operands };
		case "clean":
			return words.some((word) => /^(?:-[qfdxX]*n[qfdxX]*|--dry-run)$/.test(word)) ? undefined : clean(words);
		case "stash":
			if (first === "clear") return { kind: "stash" };
			return first === "drop" ? { kind: "stash", name: (rest[0] ?? "0").replace(/^\d+$/, "stash@{$&}") } : undefined;
		case "branch": {
			const deletes = has(words, "dD", "--delete") && !has(words, "r", "--remotes");
			return deletes ? { kind: "branches", names: operands } : undefined;
		}
		case "worktree":
			return first === "remove" ? { kind: "worktree", specs: rest } : undefined;
		case "push":
			return isDry ? undefined : push(words);
		default:
			return undefined;
	}
}

export function isUnderstood(verb: string, words: string[]): boolean {
	const known = Object.hasOwn(UNDERSTOOD, verb) ? UNDERSTOOD[verb] : undefined;
	return known !== undefined && optionsIn(words).every((word) => known.test(word));
}
