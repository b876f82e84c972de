/** The text of `/advisor report`: what each advisor cost in this project, beside what came of it. */
import { SEVERITIES } from "../../machines/vocabulary.ts";
import { showDollars } from "../base/amounts.ts";
import { count, oneLine } from "../base/text.ts";
import type { Figures } from "./figures.ts";
import { type Account, addUp, type Totals } from "./totals.ts";

const JUDGES = { advisor: "says the advisor", user: "you say" };

function sum(amounts: number[]): number {
	return amounts.reduce((total, amount) => total + amount, 0);
}

function section({ name, usd, times, outcomes }: Account): string[] {
	const found = [...outcomes.values()].filter(({ notes }) => notes > 0);
	const fixes = sum(found.map(({ state, notes }) => (state === "fixed" ? notes : 0)));
	const facts = [
		showDollars(usd),
		times.review > 0 ? count(times.review, "review") : count(times.spend, "request"),
		times.stop > 0 && `${count(times.stop, "call")} stopped`,
		times.review > 0 && (fixes > 0 ? `${showDollars(usd / fixes)} for each fix` : "no fix yet"),
	];
	const bySeverity = SEVERITIES.toReversed().flatMap((severity) => {
		const alike = found.filter((outcome) => outcome.severity === severity);
		const states = alike.map(({ state, by, notes }) => `${notes} ${by ? `${state} (${JUDGES[by]})` : state}`);
		const all = count(sum(alike.map(({ notes }) => notes)), severity);
		return alike.length > 0 ? `  ${all}: ${oneLine(states.join(", "))}` : [];
	});
	return ["", name, `  ${facts.filter(Boolean).join(" · ")}`, ...bySeverity];
}

function rescues({ times: { stop, restore } }: Totals): string[] {
	return stop + restore > 0 ? [`Risky calls stopped: ${stop}. Rescue copies restored: ${restore}.`] : [];
}

export async function reportOn(figures: Figures, days: number): Promise<string> {
	const totals = await addUp(figures, days);
	const { accounts, times, unread } = totals;
	const period = days === 1 ? "the last day" : `the last ${days} days`;
	return [
		accounts.length > 0
			? `In this project, advisors spent ${showDollars(sum(accounts.map(({ usd }) => usd)))} in ${period}.`
			: `No advisor has worked in this project in ${period}.`,
		...rescues(totals),
		...accounts.toSorted((a, b) => b.usd - a.usd).flatMap(section),
		...(times.note > 0 ? ["", "A fix is the advisor's own judgement of its note. Nothing has checked it."] : []),
		...(unread > 0
			? [`${count(unread, "line")} of the record could not be read: damaged, or from a newer version.`]
			: []),
	].join("\n");
}
