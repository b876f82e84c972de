/** Puts what a weighing found into a few sentences, the gravest first. They name files, and never quote one. */
import { showBytes } from "../base/amounts.ts";
import { count } from "../base/text.ts";
import { ORIGIN_UNKNOWN } from "./loss-origin.ts";
import { nameOf, type Scale, type State, shown, type Weighed } from "./loss-scale.ts";

const MOST_FACTS = 6;
const MOST_NAMES = 3;
/** Past this many changed files, they share a sentence. */
const MOST_SINGLED_OUT = 2;

function listed(all: string[]): string {
	const names = [...new Set(all)];
	const more = names.length - MOST_NAMES;
	return names.slice(0, MOST_NAMES).join(", ") + (more > 0 ? ` and ${more} more` : "");
}

/** A few files by their own names, and more by the folders that the command names. */
function namesOf(scale: Scale, files: Weighed[]): string {
	const byFolder = files.length > MOST_NAMES;
	return listed(
		files.map(({ path, target }) => (byFolder && path !== target ? `${nameOf(scale, target)}/` : nameOf(scale, path))),
	);
}

function sizeOf(files: Weighed[]): string {
	return showBytes(files.reduce((sum, file) => sum + file.bytes, 0));
}

function linesOf(files: Weighed[]): string {
	if (files.some(({ lines }) => !lines)) return "";
	const total = (side: "added" | "removed"): number => files.reduce((sum, { lines }) => sum + (lines?.[side] ?? 0), 0);
	return ` (+${total("added")} −${total("removed")} lines)`;
}

function ageOf(files: Weighed[]): string {
	const old = files.filter(({ isOld }) => isOld).length;
	const subject = files.length === 1 ? "It was" : "All were";
	if (old === 0) return `${subject} last written since this prompt.`;
	return `${old === files.length ? subject : `${old} of them ${old === 1 ? "was" : "were"}`} there before this prompt.`;
}

function changedFacts(scale: Scale, files: Weighed[], origins: ReadonlyMap<Weighed, string>): string[] {
	if (files.length <= MOST_SINGLED_OUT) {
		return files.map((file) => {
			const origin = origins.get(file) ?? ORIGIN_UNKNOWN;
			return `${nameOf(scale, file.path)} has uncommitted changes${linesOf([file])} that git does not have. ${origin}`;
		});
	}
	const byOrigin = Map.groupBy(files, (file) => origins.get(file) ?? ORIGIN_UNKNOWN);
	return [...byOrigin].map(([origin, own]) => {
		const names = listed(own.map(({ path }) => nameOf(scale, path)));
		return `Git does not have the uncommitted changes${linesOf(own)} in ${names}. ${origin}`;
	});
}

export function factsOf(scale: Scale, origins: ReadonlyMap<Weighed, string>): string[] {
	const groups = Map.groupBy(scale.files, ({ state }) => state);
	function about(state: State, sentence: (what: string, files: Weighed[]) => string, noun = "file"): string[] {
		const files = groups.get(state);
		return files ? [sentence(`${count(files.length, noun)} (${sizeOf(files)})`, files)] : [];
	}
	const names = (files: Weighed[]): string => namesOf(scale, files);
	const lacked = (what: string, files: Weighed[]): string =>
		`Git does not have ${what}: ${names(files)}. ${ageOf(files)}`;
	const facts = [
		...about(
			"repository",
			(what, files) => `It takes ${what} of a git repository itself, where history is kept: ${names(files)}.`,
		),
		...changedFacts(scale, groups.get("changed") ?? [], origins),
		...about("untracked", lacked, "untracked file"),
		...about("ignored", lacked, "ignored file"),
		...about("noGit", (what, files) => `No git repository holds ${what}: ${names(files)}. ${ageOf(files)}`),
		...about("staged", (_, files) => `The staged, uncommitted version of ${names(files)} is discarded.`),
		...new Set(scale.said),
		...about("unknown", (what, files) => `Whether git has ${what} is not known: ${names(files)}. ${ageOf(files)}`),
		...about("filtered", (what, files) => `Git keeps ${what} only in a converted form: ${names(files)}.`),
		...about("conflicted", (_, files) => `Nobody has edited the conflict in ${names(files)} since the merge.`),
		...about("held", (what, files) => `Git holds ${what} unchanged: ${names(files)}.`),
		...(scale.missing.length > 0 ? [`Not there now: ${listed(scale.missing.map(shown))}.`] : []),
	];
	const limits = [
		...(scale.isAtMost && scale.files.length > 0 ? ["The command may spare some of these files."] : []),
		...(scale.unreached.length > 0 ? [`Not looked at: ${listed(scale.unreached)}.`] : []),
	];
	const room = MOST_FACTS - limits.length;
	if (facts.length <= room) return [...facts, ...limits];
	return [...facts.slice(0, room - 1), `${facts.length - room + 1} more findings are left out.`, ...limits];
}
