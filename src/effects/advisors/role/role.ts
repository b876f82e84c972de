/** The work behind a role's run: on the one model loop, or through a runtime provider's driver. */
import { Type } from "typebox";
import { addUsage } from "../../../machines/ledger.ts";
import type { Usage } from "../../../machines/vocabulary.ts";
import type { App } from "../../app.ts";
import type { Route } from "../../config/routes.ts";
import { type Block, literal, type Redact, tagged } from "../../transcript/blocks.ts";
import type { Feed } from "../../model/feed.ts";
import { converse, redactorOf, type Tool } from "../../model/loop.ts";
import type { Memory } from "../../model/memory.ts";
import { standing } from "../instructions.ts";
import { redactFields } from "../../model/redact.ts";
import type { Run } from "../runs.ts";
import { printable } from "../../base/text.ts";
import { workTools } from "../project-tools.ts";
import type { Assignment } from "./assignment.ts";
import { packet } from "./packet.ts";
import { enforce } from "./permission.ts";
import { type RuntimeDriver, type RuntimeDriverProvider, type RuntimeResult, steeringOf } from "./provider.ts";
import { type AdvisorReport, advisorReportSchema, isReport } from "./report.ts";

const WRAP_UP =
	"Your investigating turns are used up. Give your final answer now, from what you have, and say what is left unchecked.";
const SUBMIT = "End by calling submit_result.";

export interface Result {
	text: string;
	verdict?: AdvisorReport["verdict"];
	confidence?: AdvisorReport["confidence"];
	stoppedBy?: "turn_budget";
	truncated?: boolean;
	error?: string;
	files: string[];
	usage?: Usage;
}

/** The bodies of a task, which the charts never hold. */
export interface Dossier {
	task: string;
	feed: Feed;
	result: Result;
	/** Absent for a task from before a reload. */
	live?: {
		assignment: Assignment;
		memory: Memory;
		/** Follow-ups that its model has not been sent yet. */
		messages: string[];
		driver?: RuntimeDriver;
	};
}

type Live = Required<Dossier>;

function answer(result: Result, text: string, structured: unknown): void {
	const report = isReport(structured) ? structured : undefined;
	Object.assign(result, {
		text: printable(report?.report_markdown ?? text).trim(),
		verdict: report?.verdict,
		confidence: report?.confidence,
	});
}

async function runHere(
	app: App,
	run: Run,
	{ live, feed, result }: Live,
	route: Route,
	opening: Block[],
): Promise<void> {
	const { assignment, memory, messages } = live;
	const { card, root, cwd, request } = assignment;
	let submitted: unknown;
	const submit: Tool = {
		name: "submit_result",
		description: "Hand in your verdict and your full report. This ends the run.",
		parameters: Type.Unsafe(advisorReportSchema),
		run(report: unknown) {
			if (!isReport(report)) throw new Error("report_markdown must hold your report.");
			submitted = report;
			return "Submitted.";
		},
	};
	const allows = enforce(card.permission, request.writeScope, cwd);
	const tools = workTools(app, card.tools, {
		root,
		cwd,
		check(tool, args) {
			allows?.(tool, args);
			if (["read", "edit", "write"].includes(tool) && !result.files.includes(args.path)) result.files.push(args.path);
		},
	});
	const files = root === app.settings.config.root ? app.host.contextFiles() : [];
	const system =
		memory.system?.raw ??
		[card.systemPrompt, ...(card.output === "schema" ? [SUBMIT] : []), ...standing([], files, route.model)].join(
			"\n\n",
		);

	// A message may come while the last reply is being written, and then takes one more exchange.
	for (let prompt = opening; prompt.length > 0 || messages.length > 0; prompt = []) {
		submitted = undefined;
		const { text, history, shortened } = await converse(app, run, {
			...{ route, system, memory, feed },
			prompt: [...prompt, ...messages.splice(0).map((message) => tagged("task", message))],
			shortestBlock: Number.POSITIVE_INFINITY,
			tools: card.output === "schema" ? [...tools, submit] : tools,
			isDone: () => submitted !== undefined,
			interjections(finalizing) {
				if (finalizing) result.stoppedBy = "turn_budget";
				return [...messages.splice(0), ...(finalizing ? [WRAP_UP] : [])];
			},
		});
		memory.history = history;
		result.truncated ||= shortened;
		if (text || submitted) answer(result, text, submitted);
		if (submitted) feed.add("said", result.text);
	}
}

async function runElsewhere(
	app: App,
	run: Run,
	dossier: Live,
	provider: RuntimeDriverProvider,
	redact: Redact,
	context: string,
): Promise<void> {
	const { live, feed, result } = dossier;
	const { card, cwd, route, settings, request } = live.assignment;
	if (app.runtime.dispatch({ type: "run.requesting", run: run.id }).verdict !== "go") return;
	const resumed = live.driver;
	const { task, agent, messages } = await redactFields(
		{ task: request.task, agent: card, messages: live.messages.splice(0) },
		redact,
	);
	const words = resumed ? messages.join("\n\n") : [task, ...messages].join("\n\n");
	feed.add("sent", `${words}\n${context}`);
	// Redaction takes a moment, and the lines must keep their order.
	let shown = Promise.resolve();
	const progress = (line: string): void => {
		shown = shown
			.then(async () => feed.add("event", (await redact([String(line)])).join("")))
			.catch(app.notices.crashed);
	};
	const model = route && { model: `${route.model.provider}/${route.model.id}`, thinkingLevel: route.thinking };
	live.driver ??= await provider.create(
		settings.runtime ?? { provider: provider.id },
		{ agent, task: words, context, cwd, writeScope: request.writeScope, ...model },
		{ progress },
	);
	const { driver } = live;
	run.signal.throwIfAborted();
	const abort = (): void =>
		void Promise.resolve()
			.then(() => driver.abort())
			.catch(app.notices.crashed);
	run.signal.addEventListener("abort", abort);
	const running = async (): Promise<RuntimeResult | undefined> => {
		// These came while the driver was being created.
		const late = async (): Promise<unknown> =>
			Promise.all(live.messages.splice(0).map((message) => steeringOf(provider, driver)?.(message)));
		return (await Promise.all([resumed ? driver.resume?.(words) : driver.run(), late()]))[0];
	};
	const {
		text = "",
		structured,
		usage,
	} = (await running().finally(() => run.signal.removeEventListener("abort", abort))) ?? {};
	const said = await redactFields(
		{ text: String(text), report: isReport(structured) ? structured : undefined },
		redact,
	);
	await shown;
	run.signal.throwIfAborted();
	answer(result, said.text, said.report);
	feed.add("said", result.text);
	if (usage && Object.values(addUsage(undefined, usage)).every(Number.isFinite)) {
		app.runtime.dispatch({
			type: "run.responded",
			run: run.id,
			advisor: run.plan.advisor,
			usage,
			toolCalls: 0,
			investigates: false,
		});
		const { usd: total, ...tokens } = usage;
		const totalTokens = Object.values(tokens).reduce((sum, amount) => sum + amount, 0);
		const cost = { input: 0, output: 0, cacheRead: 0, cacheWrite: 0, total };
		app.host.recordUsage(run.plan.advisor, {
			provider: provider.id,
			model: run.plan.model,
			usage: { ...tokens, totalTokens, cost },
		} as Parameters<App["host"]["recordUsage"]>[1]);
	}
}

export async function performTask(app: App, run: Run, dossier: Dossier | undefined): Promise<void> {
	if (!dossier?.live) throw new Error("the task is no longer known");
	const { live, result: kept } = dossier;
	const { assignment } = live;
	const redact = redactorOf(app);
	const continuing = live.memory.history.length > 0 || live.driver !== undefined;
	const context = continuing ? undefined : await packet(app, assignment, redact, run.signal);
	// A follow-up that fails leaves the answer before it in place.
	const result: Result = { text: "", files: kept.files, truncated: context?.truncated };

	const opening = context ? [literal(context.text), { ...tagged("task", assignment.request.task), keep: true }] : [];
	if (assignment.provider)
		await runElsewhere(app, run, { ...dossier, live, result }, assignment.provider, redact, context?.text ?? "");
	else if (assignment.route) await runHere(app, run, { ...dossier, live, result }, assignment.route, opening);
	if (!result.text) {
		// With no finalizing turns, the budget ends a run without a word of warning.
		if (!result.stoppedBy && live.memory.history.at(-1)?.role !== "toolResult") throw new Error("the answer was empty");
		result.stoppedBy = "turn_budget";
		result.text = `No answer was reached in ${live.memory.requests} turns. Files opened: ${result.files.join(", ") || "none"}.`;
	}
	Object.assign(kept, { verdict: undefined, confidence: undefined, stoppedBy: undefined }, result);
}
