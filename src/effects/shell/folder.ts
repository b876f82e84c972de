/** Follows `cd`, `pushd` and `popd` through a command line. */

/** The folder after a `cd` whose target only a running shell knows, such as `cd -` or `cd "$(pwd)"`. */
export const UNKNOWN_FOLDER = "$(unknown)";
const LONGEST_FOLDER_CHARS = 4096;
const ABSOLUTE = /^(?:[/~]|[a-z]:[\\/])/i;

/** Where a shell stands. Without a folder, that is where it started. */
export interface Place {
	readonly folder?: string;
	/** Where `popd` leads. */
	readonly pushedFrom?: Place;
}

export const UNKNOWN_PLACE: Place = { folder: UNKNOWN_FOLDER };

function joined(folder: string | undefined, typed: string): string {
	const target = typed.replace(/^\$(?:HOME|\{HOME\})(?=\/|$)/, "~");
	if (/[$`*?]|^~?[-+]\d*(?:\/|$)/.test(target)) return UNKNOWN_FOLDER;
	if (folder === undefined || ABSOLUTE.test(target)) return target;
	if (folder === UNKNOWN_FOLDER || folder.length > LONGEST_FOLDER_CHARS) return UNKNOWN_FOLDER;
	return folder.endsWith("/") ? folder + target : `${folder}/${target}`;
}

/** Where the shell stands after a command, given as its name and its arguments. */
export function placeAfter(place: Place, command: readonly string[]): Place {
	const [name, ...words] = command[0] === "builtin" || command[0] === "command" ? command.slice(1) : command;
	if (name === "eval") return words.some((word) => /\b(?:cd|pushd|popd)\b/.test(word)) ? UNKNOWN_PLACE : place;
	if (name === "popd") return (words.length === 0 && place.pushedFrom) || UNKNOWN_PLACE;
	const target = words.find((word) => !/^-(?:[LPe@]+|-)$/.test(word));
	if (name === "cd") return target === "" ? place : { ...place, folder: joined(place.folder, target ?? "~") };
	if (name !== "pushd") return place;
	if (!target || /^[-+]/.test(target)) return UNKNOWN_PLACE;
	return { folder: joined(place.folder, target), pushedFrom: place };
}

/** Where the script starts that a command hands to a shell, which may be on another machine or in a container. */
export function placeOfScript(folder: string | undefined, command: readonly string[]): Place {
	const isElsewhere = command.some((word) =>
		/^(?:ssh|docker|podman|kubectl|chroot|-execdir|-C|--chdir(?:=.*)?)$/.test(word),
	);
	return isElsewhere ? UNKNOWN_PLACE : { folder };
}
