/** The one settings loader. It reads the files at each prompt, so a hand edit needs no reload. */
import { realpathSync } from "node:fs";
import type { App } from "../app.ts";
import { lazy } from "../base/lazy.ts";
import { sealNotice } from "./sealed.ts";
import { discover, type Parsed, projectRoot } from "./discover.ts";
import { withLastGood } from "./last-good.ts";
import { type Layer, MOST_PROBLEMS } from "./layer.ts";
import { type Config, resolve, type Surroundings } from "./resolve.ts";
import { DEFAULTS } from "./table.ts";
import { toCore } from "./to-core.ts";

export interface Settings {
	readonly config: Config;
	/** Reads the files again and applies what changed. */
	reload(): Promise<void>;
	/** Whether the user has consented to something that no config file asks for. If not, `/advisor trust` offers it. */
	consents(grant: string): Promise<boolean>;
	/** What a reload would give. */
	preview(): Promise<Config>;
	/** Looks again for a model that was missing, without touching the disk. */
	retryMissingModels(): void;
	/** Called whenever the settings have been resolved. A reload waits for it. */
	subscribe(listener: () => unknown): void;
}

export function createSettings(app: App): Settings {
	let config: Config = {
		values: DEFAULTS,
		sources: {},
		root: "",
		layers: [],
		advisors: [],
		instructions: [],
		problems: [],
		seals: [],
		grants: new Map(),
	};
	let found: Layer[] = [];
	const parsed: Parsed = new Map();
	let told = "";
	const asked = new Set<string>();
	let reported = new Set<string>();
	const listeners: (() => unknown)[] = [];

	let protectedBy: Surroundings["protectedBy"];

	async function read(): Promise<Layer[]> {
		const layers = withLastGood(await discover(app.host.agentDir, app.host.ctx.cwd, process.env, parsed));
		const reachesOut = layers.some(
			(layer) => layer.linksTo || [layer, ...layer.entries].some(({ instructions }) => instructions.includes("@")),
		);
		if (reachesOut) ({ protectedBy } = await lazy(() => import("../base/protected.ts")));
		return layers;
	}

	function resolveHere(layers: Layer[]): Config {
		const { host, runtime } = app;
		const { cwd, model: chat } = host.ctx;
		return resolve(layers, {
			chat,
			thinking: host.pi.getThinkingLevel() ?? "off",
			findModel: host.findModel,
			root: realpathSync.native(projectRoot(cwd)),
			cwd,
			trust: asked.size > 0 || layers.some((layer) => layer.scope === "project") ? host.trust() : "undecided",
			asked: [...asked],
			protectedBy,
			sessionModels: runtime.state.ledger.models,
		});
	}

	async function apply(): Promise<void> {
		const { host, runtime } = app;
		config = resolveHere(found);
		const event = toCore(config, {
			headless: !host.ctx.hasUI,
			subagent: host.isSubagent(),
			longestWaitMs: host.longestWaitMs,
		});
		if (JSON.stringify(event) !== told) runtime.dispatch(event);
		told = JSON.stringify(event);
		report();
		await Promise.all(listeners.map((listener) => listener()));
	}

	/** Each problem is said once, for as long as it lasts. */
	function report(): void {
		const { command } = app.host;
		const withheld = [...config.grants].filter(([, allowed]) => !allowed).map(([grant]) => grant);
		const lines = [...config.problems];
		if (withheld.length > 0) {
			lines.push(`This project asks to ${withheld.join("; ")}. It goes without until you run /${command} trust.`);
		}
		const fresh = lines.filter((line) => !reported.has(line));
		reported = new Set(lines);
		const shown = fresh.slice(0, MOST_PROBLEMS);
		if (fresh.length > shown.length) shown.push("There are more problems than these.");
		if (config.seals.some((seal) => fresh.includes(seal))) shown.push(...sealNotice(app));
		if (shown.length > 0) app.notices.autonomous({ level: "warning", text: shown.join("\n") });
	}

	return {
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
		retryMissingModels() {
			if (config.advisors.some((advisor) => advisor.routes.length === 0)) apply().catch(app.notices.crashed);
		},
		subscribe: (listener) => void listeners.push(listener),
	};
}
