/**
 * Theory of operation.
 *
 * A watcher is shown changes to files however they were made. Each has a baseline: a scan of the working tree
 * (`scan.ts`), and the place in the session at which it was made. A review scans again (`changes.ts`), compares the two
 * (`compare.ts`), and words the result (`report.ts`) less what the digest shows anyway (`unshown.ts`). The new scan
 * becomes the baseline when the review is accepted. A consult's diff compares a scan with HEAD in the same way.
 *
 * Text is shown only if the user's own git would have shown it, and nothing protected went into it. `withheld.ts` keeps
 * what the session has learnt about that, for all who look. Everything is kept in memory, and git only reads (`git.ts`).
 *
 * This file loads with the host, and loads the others when they are needed.
 */
import { setImmediate } from "node:timers/promises";
import { lazy, once } from "../base/lazy.ts";
import { messageOf } from "../base/text.ts";
import type { Settings } from "../config/settings.ts";
import type { Ports } from "../ports.ts";
import type { Block } from "../transcript/blocks.ts";
import type { Asking, Baseline, Watch } from "./baseline.ts";
import type { NetChange, Wanted } from "./net-change.ts";

type Parts = Pick<Ports, "branch" | "project" | "platform"> & { settings: Settings };

export interface TreeChanges {
	blocks: Block[];
	/** The files that were found changed, relative to the working directory. */
	files: string[];
	/** To be called when the watcher's cursor moves past these changes. Until then, they are found again. */
	accept(): void;
}

export interface Trees {
	/** Takes a watcher's baseline if it has none. With `retry`, also if the last attempt gave no scan. */
	watch(advisor: string, options: { retry: boolean; signal: AbortSignal }): void;
	/** What changes from now until the next `watch` is never sent. */
	drop(advisor: string): void;
	/** Resolves once a baseline that is being taken is there. */
	ready(advisor: string): Promise<unknown>;
	/** What a watcher's update says about files, beyond the digest of the entries after `cursor`. */
	changes(advisor: string, cursor: string | null, asking: Asking): Promise<TreeChanges>;
	/** Keeps a scan of this moment, and the place in the session, for the final check. `watch` takes the same scan. */
	markPrompt(signal: AbortSignal): void;
	forgetPrompt(): void;
	/** The last entry before the prompt, if one is marked. */
	promptPosition(): string | null | undefined;
	/** The net change since then. There is none where git cannot compare, or may not. */
	sincePrompt(advisor: string, wanted: Wanted): Promise<NetChange | undefined>;
	/** The whole uncommitted change, and the commits since `base`, if this watcher may see it. It throws where git fails. */
	against(advisor: string, base: string | undefined, wanted: Wanted): Promise<NetChange | undefined>;
	/** The commit since which HEAD differs from a revision, or nothing if the words name none. */
	forkPoint(revision: string): Promise<string | undefined>;
	/** How many files `against` would name, or why it has none to give. It throws where git fails. */
	countChanged(base: string | undefined): Promise<number | string>;
	/** A folder's changes against HEAD. A diff that cannot be had is noted in its place. */
	diff(cwd: string, chars: number, asking: Asking): Promise<Block>;
}

export function createTrees({ branch, project, platform, settings }: Parts): Trees {
	const watches = new Map<string, Watch>();
	let prompt: { position: string | null; at: number; baseline?: Promise<Baseline> } | undefined;
	const netChanges = (): Promise<typeof import("./net-change.ts")> => lazy(() => import("./net-change.ts"));
	const looking = once(async () => {
		const { createWithheld } = await lazy(() => import("./withheld.ts"));
		return { branch, project, withheld: createWithheld(settings, platform.agentDir) };
	});

	function isOn(advisor?: string): boolean {
		const { config } = settings;
		return (config.advisors.find(({ id }) => id === advisor) ?? config).values.workingTree;
	}

	async function take(signal: AbortSignal): Promise<Baseline> {
		try {
			// Lets the host's handler return first.
			await setImmediate();
			const { takeBaseline } = await lazy(() => import("./baseline.ts"));
			return await takeBaseline(await looking(), signal);
		} catch (error) {
			return { at: null, edits: [], failure: messageOf(error) };
		}
	}

	return {
		drop: (advisor) => void watches.delete(advisor),
		ready: (advisor) => Promise.all([watches.get(advisor)?.baseline, prompt?.baseline]),

		watch(advisor, { retry, signal }) {
			const watch = watches.get(advisor);
			const fresh = (): Promise<Baseline> => (retry && prompt?.baseline) || take(signal);
			if (!isOn(advisor)) watches.delete(advisor);
			else if (!watch) watches.set(advisor, { baseline: fresh() });
			else if (retry) watch.baseline = watch.baseline.then((known) => (known.scan ? known : fresh()));
		},

		markPrompt(signal) {
			const isWanted = settings.config.advisors.some(({ values }) => values.workingTree && values.finalCheck);
			prompt = { position: branch.getLeafId(), at: Date.now(), baseline: isWanted ? take(signal) : undefined };
		},
		forgetPrompt() {
			prompt = undefined;
		},
		promptPosition: () => prompt?.position,

		async sincePrompt(advisor, wanted) {
			const { baseline, at = 0 } = (isOn(advisor) && prompt) || {};
			const earlier = (await baseline)?.scan;
			if (!earlier) return undefined;
			const { changeSince } = await netChanges();
			// The update says so if git has failed, and the calls stand in.
			return changeSince(await looking(), earlier, at, wanted).catch(() => undefined);
		},

		async against(advisor, base, wanted) {
			if (!isOn(advisor)) return undefined;
			return (await netChanges()).changeAgainst(await looking(), base, wanted);
		},
		forkPoint: async (revision) => (await netChanges()).forkPoint(await looking(), revision),
		async countChanged(base) {
			if (!isOn()) return "workingTree is off";
			return (
				(await (await netChanges()).countChanged(await looking(), base)) ?? "this folder is not in a git repository"
			);
		},

		async changes(advisor, cursor, asking) {
			if (!isOn(advisor)) watches.delete(advisor);
			const watch = watches.get(advisor);
			const { changesSince } = await lazy(() => import("./changes.ts"));
			const { blocks, files = [], next } = await changesSince(await looking(), watch, cursor, asking);
			function accept(): void {
				if (!watch || watches.get(advisor) !== watch) return;
				if (next === "lost") watches.delete(advisor);
				else if (next) Object.assign(watch, { baseline: Promise.resolve(next), scannedAt: next.at });
			}
			return { blocks, files, accept };
		},

		async diff(cwd, chars, asking) {
			const { gitDiff, noDiff } = await lazy(() => import("./git-diff.ts"));
			return isOn() ? gitDiff(await looking(), cwd, chars, asking) : noDiff("the user has set workingTree to off");
		},
	};
}
