/** What the trace page is given. Every index is a position in `events`, and every `subject` one in `subjects`. */

export interface PageEdge {
	id: string;
	from: string;
	to: string[];
	on: string;
	guard?: string;
	/** The drawn chart has this very transition, which one that other charts recorded may not be. */
	drawn: boolean;
	/** The guards that were asked first, and did not hold. */
	passed: string[];
}

export interface PageStep {
	id: string;
	chart: string;
	heard: string;
	states: string[];
	/** Positions in `edges`. */
	edges: number[];
	/** The note, run or risky call that moved. */
	subject?: number;
}

/** What an event meant for one subject. */
export interface Sentence {
	subject: number;
	/** A position in `headings`, which names the subject as it was at this event. */
	heading: number;
	words: string;
}

export interface PageEvent {
	at: number;
	turn: number;
	payload: { type: string };
	facts: object;
	steps: PageStep[];
	effects: { type: string }[];
	reply: object;
	/** The subject that matters most comes first. Each subject's own sayings are in the order in which they happened. */
	said: Sentence[];
	/** The keys of the filters that let it through. */
	about: string[];
	/** The charts as they stood before it, if it opens a segment. */
	checkpoint?: Pick<PageStep, "id" | "chart" | "states" | "subject">[];
}

/** A note, a run, a refused note, a risky call, a verdict or a signal. */
export interface PageSubject {
	/** Refused notes and signals have none. */
	id: string;
	kind: "note" | "run" | "refusal" | "call" | "verdict" | "signal";
	title: string;
	/** How it stands at the end of the journal, in a word or two. */
	state: string;
	/** Its latest text, cut short. That of a run names its models, and that of a verdict is the verdict. */
	text: string;
	/** The first event that says something of it. */
	first: number;
	/** The event that a reader who asks about it has come for. */
	answer: number;
	/** The keys of the filters that it belongs to. */
	about: string[];
	/** What a run cost in all, in words. */
	cost?: string;
}

/** From one event up to another. Without `to` it marks a single event. */
export interface Span {
	from: number;
	to?: number;
	label: string;
	/** For where the label has no room. */
	short?: string;
	tone: string;
	subject?: number;
}

export interface Lane {
	title: string;
	kind: "primary" | "signal" | "call" | "verdict" | "advisor" | "note";
	/** The keys of the filters that show it. The primary's lane is always shown. */
	about: string[];
	spans: Span[];
}

export interface Filter {
	key: string;
	label: string;
	group: "Advisors" | "Notes" | "Other";
}

/** Amounts are in words, as the commands show them. */
export interface Spending {
	dollars: string;
	total: string;
	/** `unlisted` is the part of an advisor's total that none of its `runs` in this journal accounts for. */
	advisors: { name: string; models: string; total: string; unlisted?: string; runs: number[] }[];
}

export interface PageData {
	events: PageEvent[];
	edges: PageEdge[];
	subjects: PageSubject[];
	headings: string[];
	lanes: Lane[];
	filters: Filter[];
	spending: Spending;
	warnings: string[];
}
