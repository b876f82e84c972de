/** Finds and reads every file that may hold settings, least specific first. */
import { existsSync, lstatSync } from "node:fs";
import { homedir } from "node:os";
import { basename, dirname, join } from "node:path";
import { linkTarget } from "../base/paths.ts";
import { messageOf } from "../base/text.ts";
import { decode, parseJson, parseYaml, readBytes, shadowedIn } from "./files.ts";
import { readAfterRunKey, readConsultFile, readTriggersFile } from "./foreign.ts";
import { mentionsGuard, placeOf, salvage } from "./guards.ts";
import { emptyLayer, type Layer, type Scope } from "./layer.ts";
import { complaints, givenTwice, readSharedName, readValues, readWatchdog } from "./read-layer.ts";
import { withoutLeftover } from "./roles/legacy.ts";
import { JSON_KEYS, type Key } from "./table.ts";

type Read = (text: string, layer: Layer) => Promise<void>;
/** Each file as it was last read, by path, so that an unchanged one is not parsed again. */
export type Parsed = Map<string, { bytes: Buffer; layer: Layer }>;

const ENVIRONMENT: Record<string, Key> = {
	PI_ADVISOR_MODEL: "consult.model",
	PI_ADVISOR_EFFORT: "consult.thinking",
	PI_ADVISOR_TIMEOUT_MS: "consult.timeoutMs",
	PI_ADVISOR_SUBAGENTS: "subagents",
};

/** Keys of the role advisor that it accepts and no longer acts on. */
const RETIRED = { tiers: () => {}, advisorGuidance: () => {} };

const yaml: Read = async (text, layer) => readWatchdog(await parseYaml(text), layer);
const ourJson = json((data, layer) => readSharedName(data, layer, JSON_KEYS, RETIRED));
const prose: Read = async (text, layer) => {
	layer.instructions = text.replaceAll("\r\n", "\n").trim();
};

const theirProse: Read = (text, layer) => {
	layer.foreign = true;
	return prose(text, layer);
};

function holdsSettings(read: Read): boolean {
	return read !== prose && read !== theirProse;
}

/** With `within`, only the keys below that prefix are ours to check. */
function json(read: (data: Record<string, unknown>, layer: Layer) => void, within = ""): Read {
	return async (text, layer) => {
		read(await parseJson(text), layer);
		for (const [path, lost] of await shadowedIn(text))
			if (`${path}.`.startsWith(within)) complaints(layer)(path, lost, () => givenTwice(path));
	};
}

function theirs(read: (data: Record<string, unknown>, layer: Layer) => void, within?: string): Read {
	return (text, layer) => {
		layer.foreign = true;
		return json(read, within)(text, layer);
	};
}

/** Nearly everyone has this file, and few have the key, so most starts need no parser. */
const piSettings: Read = async (text, layer) =>
	text.includes('"advisor"') ? theirs(readAfterRunKey, "advisor.")(text, layer) : undefined;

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

function skipped(path: string, scope: Scope, error: unknown, seals: boolean): Layer {
	const problem = `${messageOf(error)}. The file is skipped.`;
	return { ...emptyLayer(path, scope), skipped: true, ...(seals ? { seals: [{ problem }] } : { problems: [problem] }) };
}

async function parse(scope: Scope, [path, read]: [string, Read], bytes: Buffer): Promise<Layer> {
	let layer = emptyLayer(path, scope);
	let text: string | undefined;
	try {
		text = decode(bytes);
		await read(text, layer);
	} catch (error) {
		const own = scope === "user" && !layer.foreign && /^(WATCHDOG\.ya?ml|pi-advisor\.json)$/.test(basename(path));
		layer = skipped(path, scope, error, holdsSettings(read) && (own || text === undefined || mentionsGuard(text)));
	}
	if (layer.seals.length === 0) return layer;
	// Keys and amounts are ASCII, which can be made out in any common encoding.
	const legible = text ?? bytes.toString().replaceAll("\0", "");
	const seals = layer.seals.map(({ key, problem }) => ({ problem: (key ? placeOf(legible, key) : "") + problem }));
	return { ...layer, seals, salvaged: salvage(legible, scope) };
}

async function load(scope: Scope, file: [string, Read], parsed: Parsed): Promise<Layer[]> {
	const [path, read] = file;
	try {
		const bytes = readBytes(path);
		if (!bytes && scope === "user" && lstatSync(path, { throwIfNoEntry: false }))
			throw new Error("it links to a file that does not exist");
		if (!bytes) return [];
		const known = parsed.get(path);
		const same = known?.layer.scope === scope && known.bytes.equals(bytes);
		const layer = same ? known.layer : await parse(scope, file, bytes);
		parsed.set(path, { bytes, layer });
		return [scope === "project" ? { ...layer, linksTo: linkTarget(path) } : layer];
	} catch (error) {
		if ((error as NodeJS.ErrnoException).code === "ENOTDIR") return [];
		// A file of instructions holds no setting, so its loss seals nothing.
		return [
			{
				...skipped(path, scope, error, holdsSettings(read)),
				...(holdsSettings(read) && { salvaged: salvage("", scope) }),
			},
		];
	}
}

export async function discover(
	agentDir: string,
	cwd: string,
	env: NodeJS.ProcessEnv,
	parsed: Parsed = new Map(),
): Promise<Layer[]> {
	const user: [string, Read][] = [
		[join(agentDir, "settings.json"), piSettings],
		[join(agentDir, "advisor.json"), theirs(readConsultFile)],
		[join(agentDir, "extensions", "pi-advisor.json"), theirs(readTriggersFile)],
		[join(agentDir, "extensions", "pi-advisor-instructions.md"), theirProse],
		[join(agentDir, "subagent-kit.json"), ourJson],
		[join(agentDir, "pi-advisor.json"), ourJson],
		...watchdogFiles([agentDir]),
	];
	const project: [string, Read][] = [
		[join(cwd, ".pi", "advisor.json"), theirs(readConsultFile)],
		[join(cwd, ".pi", "advisor.md"), theirProse],
		...projectFolders(cwd)
			.filter((folder) => folder !== agentDir)
			.flatMap((folder) => watchdogFiles([join(folder, ".omp"), join(folder, ".pi"), folder])),
	];
	const files = await Promise.all([
		...user.map((file) => load("user", file, parsed)),
		...project.map((file) => load("project", file, parsed)),
	]);
	const variables = Object.entries(ENVIRONMENT).flatMap(([name, key]) => {
		if (!env[name]?.trim()) return [];
		const layer = emptyLayer(name, "user");
		return { ...layer, values: readValues({ [key]: env[name] }, [key], {}, complaints(layer)) };
	});
	return [...withoutLeftover(files.flat()), ...variables];
}
