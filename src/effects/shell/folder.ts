/** Follows `cd`, `pushd` and `popd` through a command line. */

/** The folder after a `cd` whose target only a running shell knows, such as `cd -` or `cd "$(pwd)"`. */
export const UNKNOWN_FOLDER = "$(unknown)";
const LONGEST_FOLDER_CHARS = 4096;
const ABSOLUTE = /^(?:[/~]|[a-z]:[\\/])/i;

/** Where a shell stands. Without a folder, that is where it started. */
export interface Position {
	readonly folder?: string;
	/** Where `popd` leads. */
	readonly pushedFrom?: Position;
}

export const UNKNOWN_POSITION: Position = { folder: UNKNOWN_FOLDER };

function joined(folder: string | undefined, typed: string): string {
	const target = typed.replace(/^\$(?:HOME|\{HOME\})(?=\/|$)/, "~");
	if (/[$`*?]|^~?[-+]\d*(?:\/|$)/.test(target)) return UNKNOWN_FOLDER;
	if (folder === undefined || ABSOLUTE.test(target)) return target;
	if (folder === UNKNOWN_FOLDER || folder.length > LONGEST_FOLDER_CHARS) return UNKNOWN_FOLDER;
	return folder.endsWith("/") ? folder + target : `${folder}/${target}`;
}

/** Where the shell stands after a command, given as its name and its arguments. */
export function positionAfter(position: Position, command: readonly string[]): Position {
	const [name, ...words] = command[0] === "builtin" || command[0] === "command" ? command.slice(1) : command;
	if (name === "eval") return words.some((word) => /\b(?:cd|pushd|popd)\b/.test(word)) ? UNKNOWN_POSITION : position;
	if (name === "popd") return (words.length === 0 && position.pushedFrom) || UNKNOWN_POSITION;
	const target = words.find((word) => !/^-(?:[LPe@]+|-)$/.test(word));
	if (name === "cd") return target === "" ? position : { ...position, folder: joined(position.folder, target ?? "~") };
	if (name !== "pushd") return position;
	if (!target || /^[-+]/.test(target)) return UNKNOWN_POSITION;
	return { folder: joined(position.folder, target), pushedFrom: position };
}

/** Where the script starts that a command hands to a shell, which may be on another machine or in a container. */
export function positionOfScript(folder: string | undefined, command: readonly string[]): Position {
	const isElsewhere = command.some((word) =>
		/^(?:ssh|docker|podman|kubectl|chroot|-execdir|-C|--chdir(?:=.*)?)$/.test(word),
	);
	return isElsewhere ? UNKNOWN_POSITION : { folder };
}
