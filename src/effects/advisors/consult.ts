/** A consult's run: the whole branch goes to the consult model once. */
import type { AssistantMessage } from "@earendil-works/pi-ai";
import type { Destination } from "../../machines/vocabulary.ts";
import { protectedBy } from "../base/protected.ts";
import { printable } from "../base/text.ts";
import { budgetOf, linkOf, type Route } from "../config/routes.ts";
import type { LoopParts } from "../model/job.ts";
import { converse, redactorOf } from "../model/loop.ts";
import { CHARS_PER_TOKEN } from "../model/window.ts";
import type { Ports } from "../ports.ts";
import { literal, shorten, tagged } from "../transcript/blocks.ts";
import type { Lens } from "../transcript/call-blocks.ts";
import { stepsAfter } from "../transcript/calls.ts";
import { digest } from "../transcript/digest.ts";
import { extensionMessage } from "../transcript/extension-message.ts";
import { isPrompt } from "../transcript/prompt.ts";
import type { Trees } from "../tree/trees.ts";
import { hazardIn } from "./hazard.ts";
import { CUT_OFF, DATA, projectGuidance } from "./instructions.ts";
import type { Run, RunKind, RunResult } from "./kind.ts";

/** A report is not cut like a note, but it is stored in the snapshot until it is delivered. */
const LONGEST_REPORT_CHARS = 32_000;

const PROMPT = `A coding agent, or its user, wants your second opinion. You get the session so far, with long arguments and results shortened; you have no tools.

Lead with what matters most. Name assumptions that are wrong or unchecked, and what is likely to go wrong next. If the agent says that it is done, compare that with what the user asked for and with what the runs showed. If it is stuck, say what to try instead and why. Point to the evidence, say so where you are unsure, and if the work is sound, say that in a line. What the user asked for outranks what you would have done. Write brief Markdown, addressed to the agent.

${DATA}`;

const OCCASIONS: Partial<Record<Destination, string>> = {
	done: "The agent considers the task finished. Say whether it is.",
	stuck: "The agent keeps failing, or repeating one call. Say how it gets out.",
};

export interface Consultation {
	/** Instead of the consult model. */
	route?: Route;
	question?: string;
	includeDiff?: boolean;
	onProgress?: (partial: AssistantMessage) => void;
}

type Needs = LoopParts & Pick<Ports, "project"> & { trees: Pick<Trees, "diff"> };

async function consult(parts: Needs, run: Run<Consultation>): Promise<RunResult> {
	const { route: given, question, includeDiff, onProgress } = run.input ?? {};
	const { config } = parts.settings;
	const chain = given ?? config.consultRoute;
	if (!chain) throw new Error("no consult model is chosen");
	const route = linkOf(chain, run.plan);
	const isProtected = protectedBy(config.values["privacy.protectedPaths"], config.root);
	const lens: Lens = { thinking: true, args: { all: true, chars: 800 }, resultChars: 2000, isProtected };
	const branch = stepsAfter(parts.branch, null);
	const opening = branch.findIndex(({ entry }) => isPrompt(entry));
	const firstRequest = digest(branch.slice(opening, opening + 1), lens).map((block) => ({ ...block, keep: true }));
	const quarter = (budgetOf(route) * CHARS_PER_TOKEN) / 4;

	const { text, cutOff } = await converse(parts, run, {
		route,
		system: [PROMPT, ...projectGuidance(config.instructions, parts.project.contextFiles())],
		prompt: [
			...digest(
				branch.slice(0, Math.max(0, opening)).filter(({ entry }) => extensionMessage(entry)),
				lens,
			),
			...firstRequest,
			...digest(branch.slice(opening + 1), lens),
			...(includeDiff
				? [await parts.trees.diff(config.cwd, quarter, { redact: redactorOf(parts.settings), signal: run.signal })]
				: []),
			question
				? { ...tagged("task", question), keep: true }
				: literal(OCCASIONS[run.plan.report ?? "show"] ?? "Give your second opinion on the work so far."),
		],
		shortestBlock: quarter,
		tools: [],
		onProgress,
	});
	const said = shorten(printable(text).trim(), LONGEST_REPORT_CHARS);
	const answer = cutOff ? `${said}\n\n${CUT_OFF}` : said;
	if (!said) throw new Error(`${route.id} gave an empty answer`);
	const report = {
		text: answer,
		severity: "concern",
		model: route.id,
		raisedAt: Date.now(),
		hazard: run.plan.report ? await hazardIn(parts, answer, run.signal) : undefined,
	} as const;
	return { text: answer, ...(run.plan.report && { report }) };
}

export function createKind(parts: Needs): RunKind<Consultation> {
	return { perform: (run) => consult(parts, run) };
}
