/** `npm run eval`. docs/evaluation.md has the method. */
import { join, resolve } from "node:path";
import { parseArgs } from "node:util";
import { messageOf } from "../src/effects/base/text.ts";
import { CASES } from "./cases/all.ts";
import { UsageError } from "./credentials.ts";
import { evidenceReport } from "./evidence.ts";
import { type Pair, play } from "./play.ts";
import { checkRelayFolder } from "./relay.ts";
import { type Report, table } from "./report.ts";
import { auditRun, readLabels } from "./runs.ts";
import { runsReport } from "./runs-score.ts";
import { scoreReport } from "./score.ts";
import { checkModel } from "./stage.ts";
import { checkTask, readTasks } from "./tasks.ts";
import { tasksReport } from "./tasks-score.ts";

const MOST_JOBS = 8;
const USAGE = `Usage: npm run eval -- [options]

Plays sessions with a planted fault, and their clean twins, through pi. With no model it measures, offline, whether the
evidence of each fault reaches the advisor.

  --model provider/id[:level]  Score this advisor with your own pi credentials. This costs money.
  --runs folder                Audit the recorded runs of a folder that has a labels.jsonl, instead of the cases.
  --tasks folder               Check the finished tasks of a folder that has a labels.jsonl, instead of the cases.
  --relay folder               With --runs or --tasks, in place of --model: write each request there, and wait for its answer.
  --answers folder             With --tasks, in place of --model: score the answers there, and write out each request that has none.
  --case name                  Only this case, kind of fault, run or task. May be repeated.
  --jobs n                     Sessions at a time, from 1 to ${MOST_JOBS}. The default is 2.
  --list                       List the cases.
  --help                       Show this.`;

const OPTIONS = {
	model: { type: "string" },
	runs: { type: "string" },
	tasks: { type: "string" },
	relay: { type: "string" },
	answers: { type: "string" },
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

function choose<Subject extends { id: string }>(all: Subject[], names: string[] | undefined): Subject[] {
	const fits = ({ id }: Subject, name: string): boolean => id === name || id.startsWith(`${name}/`);
	const unknown = names?.find((name) => !all.some((subject) => fits(subject, name)));
	if (unknown !== undefined) throw new UsageError(`No case or kind is called "${unknown}". --list shows them.`);
	return all.filter((subject) => names?.some((name) => fits(subject, name)) ?? true);
}

/** Works on `jobs` subjects at a time, and gives the results in the subjects' order. */
async function workOn<Subject extends { id: string }, Result extends { failure?: string }>(
	subjects: Subject[],
	jobs: number,
	work: (subject: Subject) => Promise<Result>,
): Promise<Result[]> {
	const results: Result[] = [];
	const queue = subjects.entries();
	let done = 0;
	async function worker(): Promise<void> {
		for (const [index, subject] of queue) {
			const { failure } = (results[index] = await work(subject));
			console.error(`[${++done}/${subjects.length}] ${subject.id}${failure ? ` FAILED: ${failure}` : ""}`);
		}
	}
	await Promise.all(Array.from({ length: jobs }, worker));
	return results;
}

async function evaluate({ model, list, ...flags }: ReturnType<typeof readFlags>): Promise<Report> {
	const typed = (path?: string): string | undefined => path && resolve(process.env.INIT_CWD ?? "", path);
	const [runsFolder, tasksFolder, relay, answers] = [flags.runs, flags.tasks, flags.relay, flags.answers].map(typed);
	if (runsFolder && tasksFolder) throw new UsageError("Choose either --runs or --tasks.");
	const runs = runsFolder && choose(readLabels(runsFolder, ".jsonl"), flags.case);
	const tasks = tasksFolder && choose(readTasks(tasksFolder), flags.case);
	const labelled = runs || tasks;
	const cases = labelled ? [] : choose(CASES, flags.case);
	if (list) {
		const rows = labelled ? labelled.map(({ id, path }) => [id, path]) : cases.map(({ id, fault }) => [id, fault]);
		return { lines: table(rows), failed: false };
	}
	const jobs = Number(flags.jobs);
	if (!Number.isInteger(jobs) || jobs < 1 || jobs > MOST_JOBS)
		throw new UsageError(`--jobs takes a whole number from 1 to ${MOST_JOBS}, not "${flags.jobs}".`);
	if (relay && !labelled) throw new UsageError("--relay needs --runs or --tasks.");
	if (answers && !tasks) throw new UsageError("--answers needs --tasks.");
	if (tasks && [model, relay, answers].filter(Boolean).length !== 1)
		throw new UsageError("--tasks needs one of --model, --relay and --answers.");
	if (runs && Boolean(model) === Boolean(relay)) throw new UsageError("--runs needs either --model or --relay.");
	if (model !== undefined) {
		if (!/^[^/,\s]+\/[^,\s]+$/.test(model)) throw new UsageError(`--model takes one provider/id, not "${model}".`);
		await checkModel(model);
	}
	if (relay && labelled) for (const { id } of labelled) checkRelayFolder(join(relay, id));
	if (runs) return runsReport(await workOn(runs, jobs, (run) => auditRun(run, { model, relay })), model);
	if (tasks) return tasksReport(await workOn(tasks, jobs, (task) => checkTask(task, { model, relay, answers })), model);
	const pairs: Pair[] = await workOn(cases, jobs, async (subject) => {
		const [faulty, clean] = [await play(subject, "faulty", model), await play(subject, "clean", model)];
		return { subject, faulty, clean, failure: faulty.failure ?? clean.failure };
	});
	return model ? scoreReport(pairs, model) : evidenceReport(pairs);
}

async function main(): Promise<void> {
	const flags = readFlags();
	if (flags.help) return console.log(USAGE);
	const { lines, failed } = await evaluate(flags);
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
