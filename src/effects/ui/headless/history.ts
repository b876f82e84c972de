/** What the state forgets once it is over, and the end of a headless process still has to tell. */
import type { Effect } from "../../../machines/effects.ts";
import type { NoteSummary } from "../../../machines/note-states.ts";
import type { Note } from "../../../machines/vocabulary.ts";
import type { Settings } from "../../config/settings.ts";
import type { Core } from "../../ports.ts";

export interface History {
	/** How each risky call ended, oldest first. */
	calls: Extract<Effect, { type: "settleCall" }>[];
	/** Of a note that an earlier process delivered, only the beginning is known. */
	inFull(note: NoteSummary): Pick<Note, "advisorName" | "text">;
}

export function keepHistory({ core, settings }: { core: Core; settings: Settings }): History {
	const notes = new Map<string, Note>();
	const calls: History["calls"] = [];
	core.subscribe(({ effects }) => {
		for (const note of core.view().notes.pending) notes.set(note.id, note);
		for (const effect of effects) {
			if (effect.type !== "settleCall") continue;
			calls.push(effect);
			if (effect.note) notes.set(effect.note.id, effect.note);
		}
	});
	return {
		calls,
		inFull({ id, advisor, words }) {
			const advisorName = settings.config.advisors.find((known) => known.id === advisor)?.name ?? advisor;
			return notes.get(id) ?? { advisorName, text: words };
		},
	};
}
