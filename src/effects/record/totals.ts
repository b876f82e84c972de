/** Adds up a project's figures as they are read. A year has too many to keep, so only each note's key is remembered. */
import { UNNAMED } from "../../machines/wording.ts";
import { oneLine } from "../base/text.ts";
import type { Figure, Figures } from "./figures.ts";

type NoteFigure = Extract<Figure, { kind: "note" }>;
type Times = Record<Figure["kind"], number>;

/** How many notes of one severity ended in one way. */
type Outcome = Pick<NoteFigure, "severity" | "state" | "by"> & { notes: number };

/** One advisor on one model. */
export interface Account {
	name: string;
	usd: number;
	times: Times;
	outcomes: Map<string, Outcome>;
}

export interface Totals {
	accounts: Account[];
	/** With what no advisor did. */
	times: Times;
	unread: number;
}

function never(): Times {
	return { spend: 0, review: 0, stop: 0, restore: 0, note: 0 };
}

function entryOf<T>(map: Map<string, T>, key: string, create: () => T): T {
	const entry = map.get(key) ?? create();
	map.set(key, entry);
	return entry;
}

function hasWorked({ times, outcomes }: Account): boolean {
	return times.spend + times.review + times.stop > 0 || outcomes.values().some(({ notes }) => notes > 0);
}

export async function addUp(figures: Figures, days: number): Promise<Totals> {
	const times = never();
	const accounts = new Map<string, Account>();
	const latest = new Map<string, Outcome>();

	function countNote({ outcomes }: Account, { key, severity, state, by }: NoteFigure): void {
		const earlier = latest.get(key);
		if (earlier) earlier.notes--;
		const outcome = entryOf(outcomes, `${severity} ${state} ${by}`, () => ({ severity, state, by, notes: 0 }));
		outcome.notes++;
		latest.set(key, outcome);
	}

	const { unread } = await figures.read(days, (figure) => {
		times[figure.kind]++;
		if (!figure.advisor) return;
		const name = `${figure.advisor === UNNAMED ? "The advisor" : figure.advisor} on ${figure.model.replace(/:off$/, "")}`;
		const account = entryOf(accounts, name, () => ({
			name: oneLine(name),
			usd: 0,
			times: never(),
			outcomes: new Map(),
		}));
		account.times[figure.kind]++;
		if (figure.kind === "spend") account.usd += figure.usd;
		if (figure.kind === "note") countNote(account, figure);
	});
	return { accounts: [...accounts.values()].filter(hasWorked), times, unread };
}
