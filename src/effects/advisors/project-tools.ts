/** The host's file and shell tools, for advisors. File tools are confined to the project by real path. */
import { existsSync, statSync } from "node:fs";
import { dirname, join } from "node:path";
import { pathToFileURL } from "node:url";
import { type TSchema, Type } from "typebox";
import { absolute, isInside, meaningsOf, realPath } from "../base/paths.ts";
import { protectedBy } from "../base/protected.ts";
import { textOf } from "../base/text.ts";
import type { Settings } from "../config/settings.ts";
import type { Grant } from "../config/tool-grants.ts";
import type { Tool } from "../model/job.ts";
import type { Ports, ProjectTool } from "../ports.ts";

export interface Bounds {
	root: string;
	cwd: string;
	/** Throws to refuse a call. `path` is its real path. */
	check?(tool: ProjectTool, args: { path: string; command?: string }): void;
}

const text = Type.String();
const maybeText = Type.Optional(Type.String());
const maybeNumber = Type.Optional(Type.Number());
const maybeFlag = Type.Optional(Type.Boolean());

/** Shorter than the host's own declarations, which would be a third of every request. */
const DECLARATIONS: Record<ProjectTool, [description: string, parameters: Record<string, TSchema>]> = {
	read: [
		"Read a project file. offset and limit are in lines.",
		{ path: text, offset: maybeNumber, limit: maybeNumber },
	],
	grep: [
		"Search project files by regex.",
		{ pattern: text, path: maybeText, glob: maybeText, ignoreCase: maybeFlag, context: maybeNumber },
	],
	find: ["List project files by glob.", { pattern: text, path: maybeText }],
	edit: [
		"Replace exact, unique texts in a file.",
		{ path: text, edits: Type.Array(Type.Object({ oldText: text, newText: text })) },
	],
	write: ["Create or overwrite a file.", { path: text, content: text }],
	bash: ["Run a shell command. timeout is in seconds.", { command: text, timeout: maybeNumber }],
};

/** Every way to read the start of a line as a path. A file's name may itself look like `:12: `. */
function pathsIn(line: string, tool: ProjectTool): string[] {
	return tool === "find" ? [line] : [...line.matchAll(/[:-]\d+[:-] /g)].map(({ index }) => line.slice(0, index));
}

/** A leading `@` is part of the name, unless only the path without it exists. Models copy it from a user's `@file`. */
function meaningOf(typed: string, cwd: string, tool: ProjectTool): string {
	if (tool === "write") return typed;
	return meaningsOf(typed).find((meaning) => existsSync(absolute(cwd, meaning))) ?? typed;
}

/** pi before 1.11 makes unusual spaces plain, and would open another file than the one we checked. A URL keeps them. */
function forHost(path: string): string {
	return /[^\S ]/.test(path) ? pathToFileURL(path).href : path;
}

export function projectTools(
	parts: Pick<Ports, "project"> & { settings: Settings },
	grants: Grant[],
	bounds?: Bounds,
): Tool[] {
	const { config } = parts.settings;
	const { root, cwd, check } = bounds ?? { root: config.root, cwd: parts.project.cwd() };
	// Most reviews call no tool, so the patterns are compiled only when one does.
	let compiled: ReturnType<typeof protectedBy> | undefined;
	const isProtected = (path: string): boolean =>
		(compiled ??= protectedBy(config.values["privacy.protectedPaths"], root))(path);

	function confine(typed: string, tool: ProjectTool): string {
		// The host is handed the real path, so every host reads it as we do.
		const meant = meaningOf(typed, cwd, tool);
		const path = realPath(cwd, meant);
		if (!isInside(root, path)) throw new Error(`Refused: ${typed} is outside the project.`);
		if (isProtected(path) || isProtected(absolute(cwd, meant))) throw new Error(`Refused: ${typed} is protected.`);
		// The host would try other spellings of a missing path, and would wait forever on a pipe.
		const stats = statSync(path, { throwIfNoEntry: false });
		if (stats ? !stats.isFile() && !stats.isDirectory() : tool !== "write")
			throw new Error(`${typed} is no file or folder.`);
		if (/[\n\r]/.test(path)) throw new Error(`Refused: ${typed} holds a line break.`);
		return path;
	}

	return grants
		.filter((grant) => grant !== "request_stop")
		.map((name): Tool => {
			const [description, parameters] = DECLARATIONS[name];
			return {
				name,
				description,
				parameters: Type.Object(parameters),
				investigates: true,
				async run(args: { path?: string; command?: string }, signal) {
					const path = name === "bash" ? cwd : confine(args.path || ".", name);
					check?.(name, { ...args, path });
					const result = await parts.project
						.createTool(name, cwd)
						.execute("advisor", name === "bash" ? args : { ...args, path: forHost(path) }, signal);
					const output = textOf(result.content);
					if (result.isError) throw new Error(output);
					if (name !== "grep" && name !== "find") return output;
					const base = statSync(path).isFile() ? dirname(path) : path;
					const visible = output
						.split("\n")
						.filter((line) => !pathsIn(line, name).some((found) => isProtected(join(base, found))));
					return visible.join("\n").trim() || "No matches found";
				},
			};
		});
}
