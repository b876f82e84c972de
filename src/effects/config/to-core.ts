/** The part of the settings that the charts decide on, as the event that tells them. */
import { hash } from "node:crypto";
import type { SessionEvent } from "../../machines/events.ts";
import type { AdvisorSpec, Policy } from "../../machines/vocabulary.ts";
import type { Advisor, Config } from "./resolve.ts";
import { modelsFor } from "./routes.ts";
import { DEFAULTS, type Values } from "./table.ts";

export interface Process {
	headless: boolean;
	subagent: boolean;
	owesResult?: boolean;
	/** The host keeps the session on disk. If it does not, we keep no rescue copy there either. */
	isStored?: boolean;
	/** The host cuts off a longer wait, so the chart ends it first. */
	longestWaitMs?: number;
}

export function buildOf({ values, routes, tools, instructions }: Advisor): string {
	const prompt = [
		values.systemPrompt,
		values["severities.nit"],
		values["severities.concern"],
		values["severities.blocker"],
	];
	const privacy = [
		values.includePrimaryThinking,
		values.toolResults,
		values.workingTree,
		values["privacy.redact"],
		values["privacy.protectedPaths"],
	];
	const parts = [routes.map((route) => route.id), tools, instructions, values.preset, prompt, privacy];
	return hash("sha1", JSON.stringify(parts)).slice(0, 8);
}

type Abilities = Pick<AdvisorSpec, "kind" | "interrupts" | "usesTools" | "leastAgentChars">;

/** What a preset means to the charts, which never ask for its name. */
export function abilitiesOf(preset: Values["preset"]): Abilities {
	if (preset === "after-run") return { kind: preset, interrupts: false, usesTools: false, leastAgentChars: 200 };
	return { kind: "review", interrupts: true, usesTools: true, leastAgentChars: 0 };
}

function toSpec(advisor: Advisor): AdvisorSpec {
	const { id, name, values, routes, tools } = advisor;
	const { triggers, maxBehind, flushTimeoutMs, midPauseMs, maxToolRounds, maxNotesPerUpdate } = values;
	const { maxRetries, immuneTurns, syncBacklog } = values;
	return {
		id,
		name,
		build: buildOf(advisor),
		models: routes.map((route) => route.id),
		triggers,
		maxBehind,
		runsPerReview: values.runsPerReview,
		flushTimeoutMs,
		midPauseMs,
		maxToolRounds,
		maxNotesPerUpdate,
		maxRetries,
		immuneTurns,
		syncBacklog,
		reviewReads: values.reviewReads,
		minSeverity: values["delivery.minSeverity"],
		mayStop: tools.includes("request_stop"),
		...abilitiesOf(values.preset),
	};
}

function watchByDefault(config: Config, { subagent }: Process): boolean {
	if (subagent) return config.values.subagents;
	// The user's choice of the preset turns it on, whatever the file of an earlier advisor says.
	const layerOf = (source?: string): Config["layers"][number] | undefined =>
		config.layers.find((layer) => layer.source === source);
	const presetLayer = config.values.preset ? layerOf(config.sources.preset) : undefined;
	const chosen =
		presetLayer?.scope === "user" && !presetLayer.foreign && layerOf(config.sources.main)?.foreign === true;
	return config.values.main || chosen;
}

/** The user's own files leave a watcher running, and the project's leave none. */
function isOffByProject(config: Config, process: Process): boolean {
	if (watchByDefault(config, process) && config.advisors.length > 0) return false;
	const own = config.layers.filter(({ scope }) => scope === "user");
	const key = process.subagent ? "subagents" : "main";
	const isOn = own.findLast(({ values }) => key in values)?.values[key] ?? DEFAULTS[key];
	const entries = [...new Map(own.flatMap((layer) => layer.entries.map((entry) => [entry.id, entry]))).values()];
	return isOn && (entries.length === 0 || entries.some(({ enabled }) => enabled !== false));
}

function keepsCopies(values: Values, { isStored = false }: Process): boolean {
	return isStored && values["rescue.enabled"];
}

const LONGEST_QUESTION_MS = 3_600_000;
/** Left for the work before and after the wait, such as weighing the call. */
const AROUND_THE_WAIT_MS = 3000;
const COPY_MS = 3000;

/** On a host that limits the wait, the review, the question to the user and the copy share it. */
function riskyPolicy(values: Values, process: Process): Policy["risky"] {
	const { longestWaitMs } = process;
	const mode = values["delivery.beforeRisky"];
	const waitMs = values["delivery.riskyWaitMs"];
	if (longestWaitMs === undefined) return { mode, waitMs, askMs: LONGEST_QUESTION_MS };
	// With `ask`, a copy that falls short leads to the question, and a Yes to a second copy.
	const copies = mode === "ask" ? 2 : 1;
	const room = longestWaitMs - AROUND_THE_WAIT_MS - (keepsCopies(values, process) ? copies * COPY_MS : 0);
	return { mode, waitMs: Math.min(waitMs, mode === "ask" ? room / 2 : room), askMs: room / 2 };
}

export function toCore(config: Config, process: Process): Extract<SessionEvent, { type: "config.loaded" }> {
	const { values } = config;
	// A headless run waits outside the handlers that a host cuts off.
	const longestWaitMs = (!process.headless && process.longestWaitMs) || Number.POSITIVE_INFINITY;
	return {
		type: "config.loaded",
		advisors: config.advisors.map(toSpec),
		policy: {
			watchByDefault: watchByDefault(config, process),
			...(config.seals.length > 0 && { broken: true }),
			headless: process.headless,
			...(process.owesResult && { owesResult: true }),
			hold: values["delivery.holdHighSeverity"],
			catchUp: {
				enabled: values["delivery.catchUpBlock.enabled"],
				baseMs: values["delivery.catchUpBlock.baseMs"],
				capMs: Math.min(values["delivery.catchUpBlock.capMs"], longestWaitMs),
			},
			interruptFrom: values["delivery.interruptFrom"],
			notifyBlockers: values["delivery.notifyBlockers"],
			risky: riskyPolicy(values, process),
			beforeCommit: values["delivery.beforeCommit"],
			rescue: keepsCopies(values, process),
			...(isOffByProject(config, process) && { offByProject: true }),
			reviewTimeoutMs: values["limits.reviewTimeoutMs"],
			maxRetries: values.maxRetries,
			wakesPerPrompt: values["limits.wakesPerPrompt"],
			sessionUsd: values["limits.sessionUsd"],
			concurrentRuns: values["limits.concurrentRuns"],
			consult: {
				...(config.consultRoute ? modelsFor(config.consultRoute) : { model: null }),
				onDone: values["consult.onDone"],
				whenStuck: values["consult.whenStuck"],
				timeoutMs: values["consult.timeoutMs"],
				maxPerPrompt: values["consult.maxPerPrompt"],
			},
		},
	};
}
