import type { PendingNote } from "./effects.ts";
import { rank } from "./vocabulary.ts";

/**
 * Pairs each held note that a review left unconfirmed with one of that review's new notes of at least its severity.
 * Models paraphrase instead of repeating, and without this a reworded note would be held forever.
 */
export function pairReplacements(notes: PendingNote[], advisor: string, run: string): Record<string, string> {
	const bySeverity = (a: PendingNote, b: PendingNote): number => rank(a.severity) - rank(b.severity);
	const own = notes.filter((note) => note.advisor === advisor).sort(bySeverity);
	const fresh = own.filter(
		(note) => note.run === run && !note.awaitsReconfirm && (note.place === "deferred" || note.place === "held"),
	);
	const pairs: Record<string, string> = {};
	for (const held of own.filter((note) => note.awaitsReconfirm).reverse()) {
		const index = fresh.findIndex((note) => bySeverity(note, held) >= 0);
		const [replacement] = index < 0 ? [] : fresh.splice(index, 1);
		if (replacement) pairs[held.id] = replacement.id;
	}
	return pairs;
}
