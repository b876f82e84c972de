/**
 * Theory of operation.
 *
 * Every setting is a row of `table.ts`. At each prompt `discover` reads the user's files and the project's into layers,
 * so a hand edit needs no reload. `resolve` merges the layers into one `Config`, leaves out what a project may not ask
 * for without consent (`trust.ts`), and builds each advisor with its models (`roster.ts`). `toCore` turns the part that
 * the charts decide on into a `config.loaded` event. `save.ts` is the only writer.
 *
 * A mistake in a file never throws here, and nothing here talks to the user. Mistakes are collected in
 * `config.problems`, and whoever subscribes to the settings may show them.
 */
import { realpathSync } from "node:fs";
import { lazy } from "../base/lazy.ts";
import type { Ports } from "../ports.ts";
import { discover, type Parsed, projectRoot } from "./discover.ts";
import { withLastGood } from "./last-good.ts";
import { emptyLayer, type Layer } from "./layer.ts";
import { type Config, resolve, type Surroundings } from "./resolve.ts";
import { catalogOf } from "./routes.ts";
import { DEFAULTS } from "./table.ts";
import { toCore } from "./to-core.ts";

const WAIT_FLAG_LAYER: Layer = {
	...emptyLayer("--advisor-wait", "user"),
	values: { "delivery.catchUpBlock.enabled": true },
};

export interface Settings {
	readonly config: Config;
	/** Where the user's own files are. */
	readonly agentDir: string;
	/** Reads the files again and applies what changed. */
	reload(): Promise<void>;
	/** Whether the user has consented to something that no config file asks for. If not, `/advisor trust` offers it. */
	consents(grant: string): Promise<boolean>;
	/** What a reload would give. */
	preview(): Promise<Config>;
	/** Looks again for a model that was missing, without touching the disk. */
	retryMissingModels(): Promise<void>;
	/** Called whenever the settings have been resolved. A reload waits for it. */
	subscribe(listener: () => unknown): void;
}

export function createSettings(ports: Pick<Ports, "core" | "branch" | "models" | "project" | "platform">): Settings {
	const { core, branch, models, project, platform } = ports;
	let config: Config = {
		values: DEFAULTS,
		sources: {},
		root: "",
		cwd: "",
		layers: [],
		advisors: [],
		instructions: [],
		instructing: [],
		problems: [],
		seals: [],
		grants: new Map(),
	};
	let found: Layer[] = [];
	const parsed: Parsed = new Map();
	let told = "";
	const asked = new Set<string>();
	const listeners: (() => unknown)[] = [];

	let protectedBy: Surroundings["protectedBy"];

	async function read(): Promise<Layer[]> {
		const layers = withLastGood(await discover(platform.agentDir, project.cwd(), process.env, parsed));
		const reachesOut = layers.some(
			(layer) => layer.linksTo || [layer, ...layer.entries].some(({ instructions }) => instructions.includes("@")),
		);
		if (reachesOut) ({ protectedBy } = await lazy(() => import("../base/protected.ts")));
		return platform.hasWaitFlag?.() ? [...layers, WAIT_FLAG_LAYER] : layers;
	}

	function resolveHere(layers: Layer[]): Config {
		const cwd = project.cwd();
		return resolve(layers, {
			...catalogOf(models),
			root: realpathSync.native(projectRoot(cwd)),
			cwd,
			trust: asked.size > 0 || layers.some((layer) => layer.scope === "project") ? project.trust() : "undecided",
			asked: [...asked],
			protectedBy,
			sessionModels: core.view().sessionModels,
		});
	}

	/** An event that failed, at once or in the queue, is never committed. So it is sent again at the next reload. */
	core.subscribe(({ event }) => {
		if (event.type === "config.loaded") told = JSON.stringify(event);
	});

	async function apply(): Promise<void> {
		config = resolveHere(found);
		const event = toCore(config, {
			headless: platform.isHeadless(),
			subagent: platform.isSubagent(),
			owesResult: platform.isHeadless() && platform.resultFlags?.() !== undefined,
			isStored: branch.isStored(),
			longestWaitMs: platform.longestWaitMs,
		});
		if (JSON.stringify(event) !== told) core.dispatch(event);
		await Promise.all(listeners.map((listener) => listener()));
	}

	return {
		agentDir: platform.agentDir,
		get config() {
			return config;
		},
		async reload() {
			found = await read();
			await apply();
		},
		async consents(grant) {
			asked.add(grant);
			await apply();
			return config.grants.get(grant) === true;
		},
		preview: async () => resolveHere(await read()),
		async retryMissingModels() {
			if (config.advisors.some((advisor) => advisor.routes.length === 0)) await apply();
		},
		subscribe: (listener) => void listeners.push(listener),
	};
}
