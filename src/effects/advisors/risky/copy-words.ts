/** What the user and the agent are told about rescue copies. With these lengths, each text fits a terminal of 80 by 24. */
import { showAge, showBytes } from "../../base/amounts.ts";
import { count, cut, oneLine } from "../../base/text.ts";
import type { CopyInfo, Preview, Restored } from "../../tree/rescue/store.ts";

const LIST_CHARS = 120;
const ROW_CHARS = 74;
const MOST_COMMITS = 3;

/** As many as fit, and how many more there are. `hidden` counts those that may not be named. */
export function someOf(items: string[], chars = LIST_CHARS, hidden = 0): string {
	const names = items.map((item) => cut(oneLine(item), chars));
	let used = 0;
	const shown = names.filter((name, index) => (used += name.length + 2) <= chars || index === 0);
	const more = names.length - shown.length + hidden;
	return more > 0 ? `${shown.join(", ")} and ${more} more` : shown.join(", ");
}

export function contentsOf({ targets, files, bytes }: CopyInfo, chars = LIST_CHARS): string {
	return `${someOf(targets, chars)} (${count(files, "file")}, ${showBytes(bytes)})`;
}

/** We never run git for the user, so they get the commands. */
export function waysBack({ commits }: CopyInfo, most = MOST_COMMITS): string[] {
	return commits.slice(0, most).map(({ name, restore }) => oneLine(`To get ${name} back: ${restore}`));
}

export function originOf({ id, at, command }: CopyInfo): string {
	return `${id}, made ${showAge(Date.now() - at)} ago before ${oneLine(command)}`;
}

export function listOf(copies: CopyInfo[], slash: string): string {
	const rows = copies.map((copy) => {
		const holds = copy.targets.length > 0 ? count(copy.files, "file") : count(copy.commits.length, "commit");
		const age = `${showAge(Date.now() - copy.at)} ago`;
		return cut(`${copy.id}  ${age.padStart(8)}  ${holds.padStart(10)}  ${oneLine(copy.command)}`, ROW_CHARS);
	});
	return [`Rescue copies, newest first. ${slash} undo <id> previews one.`, ...rows].join("\n");
}

function labelled(label: string, items: string[]): string[] {
	return items.length > 0 ? [`${label}: ${someOf(items)}`] : [];
}

export function questionOf(copy: CopyInfo, { missing, changed, refused }: Preview): string {
	return [
		cut(`Copy ${originOf(copy)}`, 2 * ROW_CHARS),
		...labelled("Brings back", missing),
		...labelled("Overwrites, after saving", changed),
		...labelled("Cannot restore", refused),
	].join("\n");
}

export function nothingToRestore(copy: CopyInfo, { same, refused }: Preview): string {
	return [
		`No file to restore from copy ${originOf(copy)}`,
		...(same > 0 ? [`${count(same, "file")} in it ${same === 1 ? "is" : "are"} unchanged.`] : []),
		...labelled("Cannot restore", refused),
		...waysBack(copy, Infinity),
	].join("\n");
}

export function resultOf(copy: CopyInfo, { restored, left, undoCopy }: Restored, slash: string): string {
	return [
		restored.length > 0 ? `Restored ${someOf(restored)}.` : "Nothing was restored.",
		...(left.length > 0 ? [`Not restored: ${someOf(left, 5 * LIST_CHARS)}`] : []),
		...(undoCopy ? [`${slash} undo ${undoCopy.id} brings back what was overwritten.`] : []),
		...waysBack(copy, Infinity),
	].join("\n");
}

/** For the agent, the watchers and the journal. It leaves out the command, which may name a protected file. */
export function summaryOf(restored: string[], isProtected: (path: string) => boolean): string {
	const named = restored.filter((path) => !isProtected(path));
	const what =
		named.length > 0 ? someOf(named, 3 * LIST_CHARS, restored.length - named.length) : count(restored.length, "file");
	return `The user has restored ${what} from a rescue copy, undoing an earlier deletion or change.`;
}
