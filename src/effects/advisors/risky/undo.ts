/** Performs the steps of the `undo` chart, and answers `/advisor undo` once it has ended. Paths stay out of its events. */
import { join } from "node:path";
import type { Effect } from "../../../machines/effects.ts";
import { count, cut, messageOf, oneLine } from "../../base/text.ts";
import type { Settings } from "../../config/settings.ts";
import type { Ports } from "../../ports.ts";
import { heard } from "../../runtime.ts";
import type { CopyInfo, Preview, Restored } from "../../tree/rescue/store.ts";
import { protectionOf, storeOf } from "./copies.ts";
import { listOf, nothingToRestore, questionOf, resultOf, summaryOf } from "./copy-words.ts";

export interface Undo {
	/** Without an id, it takes the latest copy. Each of these three resolves to the answer for the user. */
	start(id?: string): Promise<string>;
	list(): Promise<string>;
	clear(): Promise<string>;
	copies(): Promise<CopyInfo[]>;
	/** Removes the copies that are too old, and the protected files in those of yesterday. */
	tidy(): Promise<void>;
	preview: () => Promise<void>;
	ask: () => Promise<void>;
	restore: (effect: Extract<Effect, { type: "restoreCopy" }>) => Promise<void>;
	end: (effect: Extract<Effect, { type: "endUndo" }>) => void;
}

interface Underway {
	copy: CopyInfo;
	answer: PromiseWithResolvers<string>;
	/** Aborts when the chart has ended it. */
	over: AbortController;
	preview: Preview;
	result?: Restored;
	failure?: string;
}

type Needs = Pick<Ports, "core" | "notices" | "platform"> & { settings: Settings };

const NONE = "This project has no rescue copy.";

export function createUndo({ core, notices, platform, settings }: Needs): Undo {
	const slash = `/${platform.command}`;
	const copies = async (): Promise<CopyInfo[]> => (await storeOf(settings)).list();
	let underway: Underway | undefined;

	async function find(id?: string): Promise<CopyInfo> {
		const copy = (await copies()).find((each) => id === undefined || each.id === id);
		if (copy) return copy;
		if (id === undefined) throw new Error(NONE);
		// The store knows why a copy that exists is not on the list.
		await (await storeOf(settings)).preview(id).catch((error) => {
			throw new Error(`${messageOf(error)} See ${slash} undo list.`);
		});
		throw new Error(`The copy ${cut(oneLine(id), 40)} is not whole, so nothing is restored from it.`);
	}

	return {
		copies,
		tidy: async () => (await storeOf(settings)).tidy(),
		async list() {
			const all = await copies();
			return all.length > 0 ? listOf(all, slash) : NONE;
		},
		async clear() {
			const removed = await (await storeOf(settings)).clear();
			return removed > 0 ? `Deleted the rescue copies of ${count(removed, "call")}.` : NONE;
		},

		async start(id) {
			const copy = await find(id);
			const { verdict } = heard(core.dispatch({ type: "user.askedToUndo", copy: copy.id }));
			if (verdict === "refused") throw new Error("The agent is at work. Wait for it or stop it, and then undo.");
			if (verdict !== "go") throw new Error("Another undo is under way.");
			const preview = { missing: [], changed: [], same: 0, refused: [] };
			underway = { copy, answer: Promise.withResolvers(), over: new AbortController(), preview };
			return underway.answer.promise;
		},

		async preview() {
			const undo = underway;
			if (!undo) return;
			try {
				undo.preview = await (await storeOf(settings)).preview(undo.copy.id);
			} catch (error) {
				undo.failure = messageOf(error);
			}
			if (undo.over.signal.aborted) return;
			const { missing, changed } = undo.preview;
			core.dispatch({ type: "copy.previewed", missing: missing.length, changed: changed.length });
		},

		async ask() {
			if (!underway) return;
			const { copy, preview, over } = underway;
			const question = questionOf(copy, preview);
			const restore = await notices.confirm("Restore this copy?", question, over.signal).catch(() => false);
			if (!over.signal.aborted) core.dispatch({ type: "user.decidedUndo", restore });
		},

		async restore({ copy, overwrites }) {
			const undo = underway;
			if (!undo) return;
			try {
				// The yes covers what the preview showed, and no file that has changed since.
				const overwrite = overwrites ? undo.preview.changed : [];
				undo.result = await (await storeOf(settings)).restore(copy, { overwrite });
			} catch (error) {
				undo.failure = messageOf(error);
			}
			const restored = undo.result?.restored ?? [];
			const isProtected = protectionOf(settings);
			const summary = summaryOf(restored, (path) => isProtected(join(settings.config.root, path)));
			core.dispatch({ type: "copy.restored", at: Date.now(), ...(restored.length > 0 && { summary }) });
		},

		end({ outcome }) {
			if (!underway) return;
			const { copy, answer, over, preview, result, failure } = underway;
			underway = undefined;
			over.abort();
			if (failure) answer.reject(new Error(failure));
			else if (result) answer.resolve(resultOf(copy, result, slash));
			else if (outcome === "nothingToRestore") answer.resolve(nothingToRestore(copy, preview));
			else if (outcome === "declined") answer.resolve("Nothing was restored.");
			else answer.resolve("Nothing was restored, because the agent began to work or the session moved on.");
		},
	};
}
