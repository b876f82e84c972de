/** What the two kinds of run that a watcher makes have in common: the part of the branch that it has not seen. */

import type { SessionEntry } from "@earendil-works/pi-coding-agent";
import type { Revision } from "../../machines/events.ts";
import type { ChangeFacts } from "../../machines/vocabulary.ts";
import { type Protection, protectedBy } from "../base/protected.ts";
import { cut, oneLine, printable, textOf } from "../base/text.ts";
import type { Advisor } from "../config/resolve.ts";
import type { Route } from "../config/routes.ts";
import { buildOf } from "../config/to-core.ts";
import type { Job, LoopParts } from "../model/job.ts";
import type { Ports } from "../ports.ts";
import type { ProjectRecord } from "../record/record.ts";
import { type Block, literal } from "../transcript/blocks.ts";
import type { Lens } from "../transcript/call-blocks.ts";
import { stepsAfter } from "../transcript/calls.ts";
import { digest } from "../transcript/digest.ts";
import { changedFiles, recall } from "../transcript/recall.ts";
import { signalBlocks } from "../transcript/signals.ts";
import type { TreeChanges, Trees } from "../tree/trees.ts";
import type { Position } from "./cursor.ts";
import { type HazardParts, hazardIn } from "./hazard.ts";
import type { Run } from "./kind.ts";

const LONGEST_REPLY_TOKENS = 16_384;
const TITLE_CHARS = 80;

export type WatcherParts = LoopParts &
	Pick<Ports, "project" | "platform"> & {
		record: Pick<ProjectRecord, "lessons">;
		trees: Pick<Trees, "changes" | "promptPosition" | "sincePrompt" | "against">;
	};

export interface Batch {
	advisor: Advisor;
	/** The entries after `from`, up to the latest. */
	entries: SessionEntry[];
	from: Position;
	/** Counts the entries, and the changes to the working tree, as reviewed. */
	accept(): void;
	update: Block[];
	isProtected: Protection;
	/** How the watcher's settings want its requests made. */
	job: Pick<Job, "route" | "maxTokens" | "cacheRetention">;
}

function saidByAgent(entry: SessionEntry): string {
	return entry.type === "message" && entry.message.role === "assistant" ? textOf(entry.message.content) : "";
}

/** How much of each call a watcher is shown. */
export type Lenses = (advisor: Advisor, root: string) => Lens;

/** Each lens is kept for as long as its build, since the patterns of protected paths are slow to compile. */
export function createLenses(chars: { argument: number; excerpt: number }): Lenses {
	const kept = new Map<string, { key: string; lens: Lens }>();
	return (advisor, root) => {
		const key = `${buildOf(advisor)} ${root}`;
		const known = kept.get(advisor.id);
		if (known?.key === key) return known.lens;
		const { values } = advisor;
		const lens: Lens = {
			thinking: values.includePrimaryThinking,
			args: { all: false, chars: chars.argument },
			resultChars: values.toolResults === "excerpt" ? chars.excerpt : 0,
			failures: values.toolResults === "failures",
			isProtected: protectedBy(values["privacy.protectedPaths"], root),
		};
		kept.set(advisor.id, { key, lens });
		return lens;
	};
}

export function advisorOf({ settings }: WatcherParts, { plan }: Run): { advisor: Advisor; route: Route } {
	const advisor = settings.config.advisors.find((candidate) => candidate.id === plan.advisor);
	const route = advisor?.routes.find((candidate) => candidate.id === plan.model);
	if (!advisor || !route) throw new Error(`${plan.model} is no longer configured`);
	return { advisor, route };
}

/**
 * Digests what is unseen, and asks the run's chart whether it is worth a request. If it is not, there is no batch.
 * `check` is the whole change that the run is to check as well.
 */
export function takeBatch(
	parts: WatcherParts,
	run: Run,
	lensOf: Lenses,
	tree: TreeChanges,
	check?: { facts: ChangeFacts; blocks: Block[] },
): Batch | undefined {
	const { core, branch, settings } = parts;
	const { id, cursor } = run;
	const { advisor, route } = advisorOf(parts, run);
	const { values } = advisor;
	const lens = lensOf(advisor, settings.config.root);
	const unseen = cursor.unseen();
	const { from } = unseen;
	function accept(): void {
		unseen.accept();
		tree.accept();
	}
	const steps = stepsAfter(branch, from);
	const entries = steps.map(({ entry }) => entry);
	const observed = digest(steps, lens);
	observed.push(...tree.blocks);
	const observations = [...observed, ...(check?.blocks ?? [])].filter(({ texts }) => texts.length > 0).length;
	const agentChars = entries.map(saidByAgent).join("").length;
	const { verdict } = core.dispatch({ type: "run.prepared", run: id, observations, agentChars, change: check?.facts });
	if (verdict === "skipped") accept();
	if (verdict !== "go") return undefined;
	unseen.attempt();

	const { working } = core.view().primary;
	const status = working ? "the agent is still working" : "the agent has stopped";
	const job = {
		route,
		maxTokens: Math.min(route.model.maxTokens || LONGEST_REPLY_TOKENS, LONGEST_REPLY_TOKENS),
		// Unset, the provider layer follows PI_CACHE_RETENTION.
		cacheRetention: advisor.sources.cacheRetention ? values.cacheRetention : undefined,
	};
	const changed = [...changedFiles(steps.flatMap(({ calls }) => calls)), ...tree.files];
	const recalled = recall(branch, from, changed, settings.config.cwd);
	const update = [
		literal(`<update status="${status}">`),
		...observed,
		...recalled,
		...signalBlocks(branch, from, { finished: !working, root: settings.config.root, cwd: settings.config.cwd }),
		literal("</update>"),
		...(check?.blocks ?? []),
	];
	return { advisor, entries, from, accept, update, isProtected: lens.isProtected, job };
}

/** Makes what a model wrote fit to show and to send: printable, within its limit, and flagged if it orders harm. */
export async function toDraft(parts: HazardParts, run: Run, note: string, title?: string): Promise<Revision> {
	const text = cut(printable(note).trim(), parts.settings.config.values["limits.noteChars"]);
	const heading = title ? cut(oneLine(title), TITLE_CHARS) : undefined;
	const hazard = await hazardIn(parts, `${heading ?? ""}\n${text}`, run.signal);
	return {
		text,
		model: run.plan.model,
		raisedAt: Date.now(),
		...(heading && { title: heading }),
		...(hazard && { hazard }),
	};
}
