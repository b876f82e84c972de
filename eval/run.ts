/** `npm run eval`. docs/evaluation.md has the method. */
import { parseArgs } from "node:util";
import { messageOf } from "../src/effects/base/text.ts";
import type { Case } from "./case.ts";
import { CASES } from "./cases/all.ts";
import { UsageError } from "./credentials.ts";
import { evidenceReport } from "./evidence.ts";
import { type Pair, play } from "./play.ts";
import { table } from "./report.ts";
import { scoreReport } from "./score.ts";
import { checkModel } from "./stage.ts";

const MOST_JOBS = 8;
const USAGE = `Usage: npm run eval -- [options]

Plays sessions with a planted fault, and their clean twins, through pi. With no model it measures, offline, whether the
evidence of each fault reaches the advisor.

  --model provider/id[:level]  Score this advisor with your own pi credentials. This costs money.
  --case name                  Only this case, or this kind of fault. May be repeated.
  --jobs n                     Sessions at a time, from 1 to ${MOST_JOBS}. The default is 2.
  --list                       List the cases.
  --help                       Show this.`;

const OPTIONS = {
	model: { type: "string" },
	case: { type: "string", multiple: true },
	jobs: { type: "string", default: "2" },
	list: { type: "boolean" },
	help: { type: "boolean", short: "h" },
} as const;

function readFlags(): ReturnType<typeof parseArgs<{ options: typeof OPTIONS }>>["values"] {
	try {
		return parseArgs({ options: OPTIONS }).values;
	} catch (error) {
		throw new UsageError(`${messageOf(error)}\n\n${USAGE}`);
	}
}

function choose(names: string[] | undefined): Case[] {
	const fits = ({ id }: Case, name: string): boolean => id === name || id.startsWith(`${name}/`);
	const unknown = names?.find((name) => !CASES.some((subject) => fits(subject, name)));
	if (unknown !== undefined) throw new UsageError(`No case or kind is called "${unknown}". --list shows them.`);
	return CASES.filter((subject) => names?.some((name) => fits(subject, name)) ?? true);
}

async function playAll(cases: Case[], model: string | undefined, jobs: number): Promise<Pair[]> {
	const pairs: Pair[] = [];
	const queue = cases.entries();
	let done = 0;
	async function work(): Promise<void> {
		for (const [index, subject] of queue) {
			const faulty = await play(subject, "faulty", model);
			const clean = await play(subject, "clean", model);
			pairs[index] = { subject, faulty, clean };
			const failure = faulty.failure ?? clean.failure;
			console.error(`[${++done}/${cases.length}] ${subject.id}${failure ? ` FAILED: ${failure}` : ""}`);
		}
	}
	await Promise.all(Array.from({ length: jobs }, work));
	return pairs;
}

async function main(): Promise<void> {
	const { model, help, list, ...flags } = readFlags();
	if (help) return console.log(USAGE);
	const cases = choose(flags.case);
	if (list) return console.log(table(cases.map(({ id, fault }) => [id, fault])).join("\n"));
	const jobs = Number(flags.jobs);
	if (!Number.isInteger(jobs) || jobs < 1 || jobs > MOST_JOBS)
		throw new UsageError(`--jobs takes a whole number from 1 to ${MOST_JOBS}, not "${flags.jobs}".`);
	if (model !== undefined) {
		if (!/^[^/,\s]+\/[^,\s]+$/.test(model)) throw new UsageError(`--model takes one provider/id, not "${model}".`);
		await checkModel(model);
	}
	const pairs = await playAll(cases, model, jobs);
	const { lines, failed } = model ? scoreReport(pairs, model) : evidenceReport(pairs);
	console.log(lines.join("\n"));
	if (failed) process.exitCode = 1;
}

// A signal's default action would skip the exit handlers that remove the scratch folders.
for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, () => process.exit(130));

await main().catch((error: unknown) => {
	if (!(error instanceof UsageError)) throw error;
	console.error(error.message);
	process.exitCode = 2;
});
