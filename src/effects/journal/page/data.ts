/** What the trace page is given. Every index is a position in `events`. */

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
}

export interface PageEvent {
	at: number;
	turn: number;
	payload: { type: string };
	facts: object;
	steps: PageStep[];
	effects: { type: string }[];
	reply: object;
	/** What it meant for notes and runs. `subject` is a position in `headings`. */
	said: { subject: number; words: string }[];
	/** The keys of the filters that let it through. */
	about: string[];
	/** The charts as they stood before it, if it opens a segment. */
	checkpoint?: Pick<PageStep, "id" | "chart" | "states">[];
}

/** From one event up to another. Without `to` it marks a single event. */
export interface Span {
	from: number;
	to?: number;
	label: string;
	tone: string;
}

export interface Lane {
	title: string;
	kind: "primary" | "advisor" | "note";
	/** The keys of the filters that show it. The primary's lane is always shown. */
	about: string[];
	spans: Span[];
}

export interface PageData {
	events: PageEvent[];
	edges: PageEdge[];
	headings: string[];
	lanes: Lane[];
	/** `instance` is the chart to keep in view. */
	filters: { key: string; label: string; group: "Advisors" | "Notes"; instance: string }[];
	warnings: string[];
}
