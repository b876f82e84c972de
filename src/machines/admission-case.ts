/** What the gate behind the advisor's tools needs to know about one call of them. */
import type { Signal } from "./chart.ts";
import type { PendingNote } from "./effects.ts";
import type { AdvisorToolEvent } from "./events.ts";
import { type ActiveCall, reviewOf, type Situation } from "./situation.ts";
import { type ClosedNote, type Draft, rank } from "./vocabulary.ts";
import { fingerprint, isNoise } from "./wording.ts";

type ToolEvent = Extract<AdvisorToolEvent, { type: `advice.${string}` }> & { world: Situation };
type KnownNote = PendingNote | ClosedNote;

export interface Case {
	review: ReturnType<typeof reviewOf>;
	draft: Draft;
	/** The caller's own undelivered note that the call names or repeats. */
	own: PendingNote | undefined;
	/** The caller's own note that the call names, if the primary already has it. */
	followed: KnownNote | undefined;
	/** Other notes with the same words, or that the call raises again by their id. */
	twins: KnownNote[];
	/** The risky call that this review was asked about, if the draft is a blocker against it. */
	against: ActiveCall | undefined;
	world: Situation;
}

/** Once a note is on its way by the user's hand, or has left, its advisor can no longer change it. */
function isEditable({ place }: PendingNote): boolean {
	return place !== "sent" && place !== "hand";
}

function wordsOf(note: KnownNote): string {
	return "text" in note ? note.text : note.gist;
}

/** Raising a note again names it or repeats its words. An update only names it. */
function ownNote(event: ToolEvent, mine: PendingNote[], target: string | undefined, words: string): Case["own"] {
	const editable = mine.filter(isEditable);
	const named = editable.find(({ id }) => id === target);
	if (named || event.type !== "advice.raised") return named;
	return editable.find(({ text }) => fingerprint(text) === words);
}

function twinsOf(
	{ notes, closed }: Situation,
	own: Case["own"],
	target: string | undefined,
	words: string,
): KnownNote[] {
	const pending = notes.filter((note) => note !== own && fingerprint(note.text) === words);
	const dismissedTarget = closed.filter(({ id, fate }) => id === target && fate === "dismissed");
	const settled = closed.filter(({ fate }) => fate === "delivered" || fate === "dismissed");
	return [...pending, ...dismissedTarget, ...settled.filter((note) => note.fingerprint === words)];
}

export function caseOf(signal: Signal): Case {
	const event = signal as ToolEvent;
	const { world } = event;
	const review = reviewOf(world, event.run);
	const target = "target" in event ? event.target : undefined;
	const written = "draft" in event ? event.draft : { text: "", model: "", raisedAt: 0 };
	const words = fingerprint(written.text);
	const isMine = ({ advisor }: KnownNote): boolean => advisor === review?.spec.id;

	const own = ownNote(event, world.notes.filter(isMine), target, words);
	const known = [...world.notes, ...world.closed].filter(isMine).find(({ id }) => id === target);
	const isWithPrimary = known && known !== own && (!("fate" in known) || known.fate === "delivered");
	const followed = isWithPrimary ? known : undefined;
	const twins = twinsOf(world, own, target, words);
	if (followed && event.type === "advice.raised") twins.push(followed);
	const draft = { ...written, severity: written.severity ?? (own ?? followed)?.severity ?? "nit" };

	// A model may answer with no more than the id of a blocker that it raised before.
	const meant = own ?? known;
	const isBlocker = draft.severity === "blocker" || meant?.severity === "blocker";
	const asked = world.calls.find(({ reviews, objection }) => reviews.includes(event.run) && objection === undefined);
	if (!asked || !isBlocker) return { review, draft, own, followed, twins, against: undefined, world };
	const text = meant && isNoise(draft.text) ? wordsOf(meant) : draft.text || "No reason was given.";
	return { review, draft: { ...draft, text, severity: "blocker" }, own, followed, twins, against: asked, world };
}

/** The lowest of this review's undelivered notes, if the new one outranks it. */
export function weakest({ world, review, draft }: Case): PendingNote | undefined {
	return world.notes
		.filter((note) => note.run === review?.id && isEditable(note) && rank(note.severity) < rank(draft.severity))
		.sort((a, b) => rank(a.severity) - rank(b.severity))[0];
}

export function isRejected(note: KnownNote, { marks }: Situation): boolean {
	const markedWrong = marks.some(({ id, by, outcome }) => id === note.id && by === "user" && outcome === "wrong");
	return markedWrong || ("fate" in note && note.fate === "dismissed");
}

/** The note that stopped the same command before, while nobody has closed or dismissed it. */
export function earlierObjection({ against, world }: Case): string | undefined {
	if (against?.stage === "ran") return undefined;
	const id = world.refused.find((refusal) => refusal.fingerprint === against?.fingerprint)?.note;
	return [...world.notes, ...world.open].find((note) => note.id === id)?.id;
}
