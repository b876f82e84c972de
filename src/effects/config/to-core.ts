/** The part of the settings that the charts decide on, as the event that tells them. */
import { hash } from "node:crypto";
import type { SessionEvent } from "../../machines/events.ts";
import type { AdvisorSpec, Policy } from "../../machines/vocabulary.ts";
import type { Advisor, Config } from "./resolve.ts";
import { modelsFor } from "./routes.ts";
import type { Values } from "./table.ts";

export interface Process {
	headless: boolean;
	subagent: boolean;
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

const LONGEST_QUESTION_MS = 3_600_000;
/** Left for the work before and after the wait, such as weighing the call. */
const AROUND_THE_WAIT_MS = 3000;

/** On a host that limits the wait, the review and the question to the user share it. */
function riskyPolicy(values: Values, { longestWaitMs }: Process): Policy["risky"] {
	const mode = values["delivery.beforeRisky"];
	const waitMs = values["delivery.riskyWaitMs"];
	if (longestWaitMs === undefined) return { mode, waitMs, askMs: LONGEST_QUESTION_MS };
	const room = longestWaitMs - AROUND_THE_WAIT_MS;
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
			hold: values["delivery.holdHighSeverity"],
			catchUp: {
				enabled: values["delivery.catchUpBlock.enabled"],
				baseMs: values["delivery.catchUpBlock.baseMs"],
				capMs: Math.min(values["delivery.catchUpBlock.capMs"], longestWaitMs),
			},
			interruptFrom: values["delivery.interruptFrom"],
			notifyBlockers: values["delivery.notifyBlockers"],
			risky: riskyPolicy(values, process),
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
