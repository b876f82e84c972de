/** Finds and reads every file that may hold settings, least specific first. */
import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join } from "node:path";
import { messageOf } from "../text.ts";
import { parseJson, parseYaml, readText } from "./files.ts";
import { readAfterRunKey, readConsultFile, readTriggersFile } from "./foreign.ts";
import { emptyLayer, type Layer, readSharedName, readValues, readWatchdog, type Scope } from "./layer.ts";
import { linkTarget } from "./paths.ts";
import { JSON_KEYS, type Key } from "./table.ts";

type Read = (text: string, layer: Layer) => Promise<void>;

const ENVIRONMENT: Record<string, Key> = {
	PI_ADVISOR_MODEL: "consult.model",
	PI_ADVISOR_EFFORT: "consult.thinking",
	PI_ADVISOR_TIMEOUT_MS: "consult.timeoutMs",
	PI_ADVISOR_SUBAGENTS: "subagents",
};

/** Keys of the role advisor that it accepts and no longer acts on. */
const RETIRED = { tiers: () => {}, advisorGuidance: () => {} };

const yaml: Read = async (text, layer) => readWatchdog(await parseYaml(text), layer);
const ourJson: Read = async (text, layer) => readSharedName(await parseJson(text), layer, JSON_KEYS, RETIRED);
const prose: Read = async (text, layer) => {
	layer.instructions = text.replaceAll("\r\n", "\n").trim();
};

function theirs(read: (data: Record<string, unknown>, layer: Layer) => void): Read {
	return async (text, layer) => {
		layer.foreign = true;
		read(await parseJson(text), layer);
	};
}

/** Nearly everyone has this file, and few have the key, so most starts need no parser. */
const piSettings: Read = async (text, layer) =>
	text.includes('"advisor"') ? theirs(readAfterRunKey)(text, layer) : undefined;

/** The folders from the repository's root down to `cwd`. Outside a repository they start at home, or at `cwd` itself. */
export function projectFolders(cwd: string): string[] {
	const folders = [cwd];
	for (let folder = cwd; !existsSync(join(folder, ".git")) && folder !== homedir(); folder = dirname(folder)) {
		if (folder === dirname(folder)) return [cwd];
		folders.unshift(dirname(folder));
	}
	return folders;
}

/** What a project's advisors may read: the repository, or else the working directory. */
export function projectRoot(cwd: string): string {
	const [top = cwd] = projectFolders(cwd);
	return top !== homedir() && existsSync(join(top, ".git")) ? top : cwd;
}

function watchdogFiles(folders: string[]): [string, Read][] {
	const formats = [
		["yml", yaml],
		["yaml", yaml],
		["md", prose],
	] as const;
	return formats.flatMap(([extension, read]) =>
		folders.map((folder): [string, Read] => [join(folder, `WATCHDOG.${extension}`), read]),
	);
}

async function load(scope: Scope, [path, read]: [string, Read]): Promise<Layer[]> {
	const layer = emptyLayer(path, scope);
	try {
		const text = readText(path);
		if (text === undefined) return [];
		if (scope === "project") layer.linksTo = linkTarget(path);
		await read(text, layer);
		return [layer];
	} catch (error) {
		if ((error as NodeJS.ErrnoException).code === "ENOTDIR") return [];
		return [{ ...emptyLayer(path, scope), broken: true, problems: [`${messageOf(error)}. The file is skipped.`] }];
	}
}

export async function discover(agentDir: string, cwd: string, env: NodeJS.ProcessEnv): Promise<Layer[]> {
	const user: [string, Read][] = [
		[join(agentDir, "settings.json"), piSettings],
		[join(agentDir, "advisor.json"), theirs(readConsultFile)],
		[join(agentDir, "extensions", "pi-advisor.json"), theirs(readTriggersFile)],
		[join(agentDir, "extensions", "pi-advisor-instructions.md"), prose],
		[join(agentDir, "subagent-kit.json"), ourJson],
		[join(agentDir, "pi-advisor.json"), ourJson],
		...watchdogFiles([agentDir]),
	];
	const project: [string, Read][] = [
		[join(cwd, ".pi", "advisor.json"), theirs(readConsultFile)],
		[join(cwd, ".pi", "advisor.md"), prose],
		...projectFolders(cwd)
			.filter((folder) => folder !== agentDir)
			.flatMap((folder) => watchdogFiles([join(folder, ".omp"), join(folder, ".pi"), folder])),
	];
	const files = await Promise.all([
		...user.map((file) => load("user", file)),
		...project.map((file) => load("project", file)),
	]);
	const variables = Object.entries(ENVIRONMENT).flatMap(([name, key]) => {
		if (!env[name]?.trim()) return [];
		const layer = emptyLayer(name, "user");
		return { ...layer, values: readValues({ [key]: env[name] }, [key], {}, layer.problems) };
	});
	return [...files.flat(), ...variables];
}
