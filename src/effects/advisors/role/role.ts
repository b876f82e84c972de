/** The work behind a role's run: on the one model loop, or through a runtime provider's driver. */

import { Type } from "typebox";
import { addUsage } from "../../../machines/ledger.ts";
import { tokensIn } from "../../base/spend.ts";
import { printable } from "../../base/text.ts";
import type { Route } from "../../config/routes.ts";
import { linkOf } from "../../config/routes.ts";
import type { LoopParts, Tool } from "../../model/job.ts";
import { converse, redactorOf } from "../../model/loop.ts";
import { redactFields } from "../../model/redact.ts";
import type { Ports } from "../../ports.ts";
import { type Block, literal, type Redact, tagged } from "../../transcript/blocks.ts";
import type { Trees } from "../../tree/trees.ts";
import { CUT_OFF, projectGuidance } from "../instructions.ts";
import type { Assessment, Run, RunKind, RunResult } from "../kind.ts";
import { projectTools } from "../project-tools.ts";
import type { Assignment } from "./assignment.ts";
import { packet } from "./packet.ts";
import { enforce } from "./permission.ts";
import { type RuntimeDriver, type RuntimeDriverProvider, type RuntimeResult, steeringOf } from "./provider.ts";
import { advisorReportSchema, isReport } from "./report.ts";

const WRAP_UP =
	"Your investigating turns are used up. Give your final answer now, from what you have, and say what is left unchecked.";
const SUBMIT = "End by calling submit_result.";

/** What the runs of one task share. */
export interface TaskInput {
	assignment: Assignment;
	/** Follow-ups that its model has not been sent yet. */
	messages: string[];
	/** The files that it has opened so far. */
	files: string[];
	driver?: RuntimeDriver;
	/** Of its latest run. */
	progress?: Progress;
}

/** How far a run has come. It outlasts a failure, so that the run can start again and go on. */
interface Progress {
	run: string;
	/** What opened the exchange that is not over yet. */
	prompt: Block[];
	/** The prompt has gone to the loop, and so can take no more. */
	hasAsked?: boolean;
	/** The report that ends that exchange, once the model has handed it in. */
	submitted?: unknown;
	outcome: Outcome;
}

type Needs = LoopParts & Pick<Ports, "project" | "notices"> & { trees: Pick<Trees, "diff"> };
type TaskRun = Run<TaskInput> & { input: TaskInput };
type Outcome = Assessment & { text: string; endedOnTool?: boolean };

function answer(text: string, structured: unknown): Outcome {
	const report = isReport(structured) ? structured : undefined;
	return {
		text: printable(report?.report_markdown ?? text).trim(),
		verdict: report?.verdict,
		confidence: report?.confidence,
	};
}

async function runHere(parts: Needs, run: TaskRun, route: Route, progress: Progress): Promise<Outcome> {
	const { dialogue, feed, input } = run;
	const { assignment, messages } = input;
	const { card, root, cwd, request } = assignment;
	const { outcome } = progress;
	const submit: Tool = {
		name: "submit_result",
		description: "Hand in your verdict and your full report. This ends the run.",
		parameters: Type.Unsafe(advisorReportSchema),
		run(report: unknown) {
			if (!isReport(report)) throw new Error("report_markdown must hold your report.");
			progress.submitted = report;
			return "Submitted.";
		},
	};
	const allows = enforce(card.permission, request.writeScope, cwd);
	const tools = projectTools(parts, card.tools, {
		root,
		cwd,
		check(tool, args) {
			allows?.(tool, args);
			if (["read", "edit", "write"].includes(tool) && !input.files.includes(args.path)) input.files.push(args.path);
		},
	});
	const files = root === parts.settings.config.root ? parts.project.contextFiles() : [];
	const system = dialogue.systemPrompt() ?? [
		card.systemPrompt,
		...(card.output === "schema" ? [SUBMIT] : []),
		...projectGuidance([], files),
	];

	// A message may come while the last reply is being written, and then takes one more exchange.
	while (progress.prompt.length > 0 || messages.length > 0) {
		// An exchange that goes on gets its new messages as interjections.
		if (!progress.hasAsked) progress.prompt.push(...messages.splice(0).map((message) => tagged("task", message)));
		progress.hasAsked = true;
		const { text, keep, shortened, cutOff, endedOnTool } = await converse(parts, run, {
			route,
			system,
			prompt: progress.prompt,
			resumable: true,
			shortestBlock: Number.POSITIVE_INFINITY,
			tools: card.output === "schema" ? [...tools, submit] : tools,
			isDone: () => progress.submitted !== undefined,
			interjections(finalizing) {
				// The chart says it anew to a run that starts again.
				const mustWrapUp = finalizing && !outcome.stoppedBy;
				if (mustWrapUp) outcome.stoppedBy = "turn_budget";
				return [...messages.splice(0), ...(mustWrapUp ? [WRAP_UP] : [])];
			},
		});
		keep();
		const { submitted } = progress;
		progress.prompt = [];
		progress.hasAsked = false;
		progress.submitted = undefined;
		outcome.truncated ||= shortened;
		outcome.endedOnTool = endedOnTool;
		if (text || submitted) Object.assign(outcome, answer(cutOff ? `${text}\n\n${CUT_OFF}` : text, submitted));
		if (submitted) feed.add("said", outcome.text);
	}
	return outcome;
}

async function runElsewhere(
	parts: Needs,
	run: TaskRun,
	provider: RuntimeDriverProvider,
	redact: Redact,
	context: string,
): Promise<Outcome> {
	const { input: live, feed } = run;
	const { card, cwd, route, settings, request } = live.assignment;
	if (parts.core.dispatch({ type: "run.requesting", run: run.id }).verdict !== "go") return { text: "" };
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
			.catch(parts.notices.crashed);
	};
	const model = route && { model: `${route.model.provider}/${route.model.id}`, thinkingLevel: route.thinking };
	const schema = agent.output === "schema" && { outputSchema: advisorReportSchema };
	live.driver ??= await provider.create(
		settings.runtime ?? { provider: provider.id },
		{ agent, task: words, context, cwd, writeScope: request.writeScope, ...model, ...schema },
		{ progress },
	);
	const { driver } = live;
	run.signal.throwIfAborted();
	const abort = (): void =>
		void Promise.resolve()
			.then(() => driver.abort())
			.catch(parts.notices.crashed);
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
	const result = answer(said.text, said.report);
	feed.add("said", result.text);
	if (usage && Object.values(addUsage(undefined, usage)).every(Number.isFinite)) {
		parts.core.dispatch({
			type: "run.responded",
			run: run.id,
			advisor: run.plan.advisor,
			usage,
			toolCalls: 0,
			investigates: false,
		});
		const { usd: total, ...tokens } = usage;
		const cost = { input: 0, output: 0, cacheRead: 0, cacheWrite: 0, total };
		parts.models.recordUsage(run.plan.advisor, {
			provider: provider.id,
			model: run.plan.model,
			usage: { ...tokens, totalTokens: tokensIn(usage), cost },
		});
	}
	return result;
}

async function begin(parts: Needs, run: TaskRun): Promise<Outcome> {
	const { dialogue, input } = run;
	const { provider, route, request } = input.assignment;
	const redact = redactorOf(parts.settings);
	const isFollowUp = dialogue.size().messages > 0 || input.driver !== undefined;
	const context = isFollowUp ? undefined : await packet(parts, input.assignment, redact, run.signal);
	run.signal.throwIfAborted();
	const prompt = context ? [literal(context.text), { ...tagged("task", request.task), keep: true }] : [];
	const truncated = context?.truncated;
	input.progress = { run: run.id, prompt, outcome: { text: "", truncated } };
	if (provider) return { ...(await runElsewhere(parts, run, provider, redact, context?.text ?? "")), truncated };
	return route ? runHere(parts, run, linkOf(route, run.plan), input.progress) : { text: "" };
}

function goOn(parts: Needs, run: TaskRun, progress: Progress): Promise<Outcome> {
	const { provider, route } = run.input.assignment;
	// A driver can only continue a run that has completed, and starting over could do the same thing twice.
	if (provider || !route) throw new Error("the run was interrupted, and its runtime provider cannot take it up again");
	return runHere(parts, run, linkOf(route, run.plan), progress);
}

async function performTask(parts: Needs, run: TaskRun): Promise<RunResult> {
	const { progress, files } = run.input;
	const outcome = progress?.run === run.id ? await goOn(parts, run, progress) : await begin(parts, run);
	const { text, endedOnTool, ...assessment } = outcome;
	if (text) return { text, assessment };
	// With no finalizing turns, the budget ends a run without a word of warning.
	if (!assessment.stoppedBy && !endedOnTool) throw new Error("the answer was empty");
	return {
		text: `No answer was reached in ${run.dialogue.size().replies} turns. Files opened: ${files.join(", ") || "none"}.`,
		assessment: { ...assessment, stoppedBy: "turn_budget" },
	};
}

export function createKind(parts: Needs): RunKind<TaskInput> {
	return {
		perform({ input, ...run }) {
			if (!input) throw new Error("the task is no longer known");
			return performTask(parts, { ...run, input });
		},
	};
}
