/** Writes routes to `pi-advisor.json`, without losing or breaking the ones that the user has. */
import { isRecord } from "../../base/records.ts";
import type { Config } from "../resolve.ts";
import { saveJson, spelled } from "../save.ts";
import type { Settings } from "../settings.ts";
import { isAboutRoles, legacyLayer, ROUTE_HOLDERS } from "./legacy.ts";
import { type Address, keyOf, pathOf } from "./route-keys.ts";
import { readRouteSets, refuseIfUnreadable } from "./tiers.ts";

/** `undefined` removes the value. */
export type RouteChange = [address: Address, value: unknown];

type Edit = [path: string[], value: unknown];

function editsOf([address, value]: RouteChange): Edit[] {
	const path = pathOf(address);
	const olderName: Edit[] = address.field === "maxTurns" ? [[path.with(-1, "finalizeAfterTurns"), undefined]] : [];
	return [[path, value], ...olderName];
}

/** The first route in `pi-advisor.json` retires `subagent-kit.json`, so what that file still decides moves along. */
function inherited({ layers, sources }: Config): Edit[] {
	const legacy = legacyLayer(layers);
	return Object.entries(legacy?.values ?? {})
		.filter((entry) => isAboutRoles(entry) && sources[entry[0] as keyof typeof sources] === legacy?.source)
		.map(([key, value]) => [[key], value]);
}

/** The settings that hold routes, as they would be after these edits. */
function edited(config: Config, edits: Edit[]): Record<string, unknown> {
	const holders = structuredClone(Object.fromEntries(ROUTE_HOLDERS.map((key) => [key, config.values[key]])));
	for (const [wanted, value] of edits) {
		const path = spelled(holders, wanted);
		const last = path.pop() ?? "";
		let node: Record<string, unknown> = holders;
		for (const key of path) {
			const child = Object.hasOwn(node, key) && isRecord(node[key]) ? node[key] : {};
			Object.defineProperty(node, key, { value: child, enumerable: true, configurable: true });
			node = child;
		}
		if (value === undefined) delete node[last];
		else node[last] = value;
	}
	return holders;
}

function problemsIn(config: Config, holders: Record<string, unknown>): string[] {
	return readRouteSets({ ...config, values: { ...config.values, parentModel: "", ...holders }, sources: {} }).problems;
}

/** A role whose last value is removed goes with it. */
function emptied(holders: Record<string, unknown>, [address]: RouteChange): Edit[] {
	const path = spelled(holders, pathOf(address).slice(0, -1));
	const node = path.reduce<unknown>((data, key) => (isRecord(data) ? data[key] : undefined), holders);
	return isRecord(node) && Object.keys(node).length === 0 ? [[path, undefined]] : [];
}

/** Returns the file. A change that would leave a profile without a model is refused, since that tier could no longer be used. */
export async function saveRoutes(settings: Settings, changes: RouteChange[]): Promise<string> {
	await settings.reload();
	const { config } = settings;
	refuseIfUnreadable(config);
	const edits = changes.flatMap(editsOf);
	const holders = edited(config, edits);
	const [before, after] = [problemsIn(config, edited(config, [])), problemsIn(config, holders)];
	// A repair may only shorten a problem, as when a gap in four tiers becomes one in three.
	const caused = after.length > before.length && after.find((problem) => !before.includes(problem));
	if (caused)
		throw new Error(`${changes.map(([address]) => keyOf(address)).join(", ")} is unchanged. Afterwards, ${caused}`);
	const tidying = changes.flatMap((change) => emptied(holders, change));
	const path = await saveJson(settings, [...inherited(config), ...edits, ...tidying]);
	await settings.reload();
	return path;
}
