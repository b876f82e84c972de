/** A consult's run: the whole branch goes to the consult model once. */
import type { AssistantMessage } from "@earendil-works/pi-ai";
import type { ReportRoute } from "../../machines/vocabulary.ts";
import { budgetOf, type Route } from "../config/routes.ts";
import { printable } from "../base/text.ts";
import { findHazard } from "../transcript/hazard.ts";
import { protectedBy } from "../base/protected.ts";
import { literal, shorten, tagged } from "../transcript/blocks.ts";
import { digest, type View } from "../transcript/digest.ts";
import { gitDiff } from "./git-diff.ts";
import { converse } from "../model/loop.ts";
import { consultPrompt } from "./instructions.ts";
import type { Work } from "./runs.ts";
import { CHARS_PER_TOKEN } from "../model/window.ts";

/** A report is not cut like a note, but it is stored in the snapshot until it is delivered. */
const LONGEST_REPORT_CHARS = 32_000;

const OCCASIONS: Partial<Record<ReportRoute, string>> = {
	done: "The agent considers the task finished. Say whether it is.",
	stuck: "The agent keeps failing, or repeating one call. Say how it gets out.",
};

export interface Consultation {
	/** Instead of the consult model. */
	route?: Route;
	question?: string;
	includeDiff?: boolean;
	onProgress?: (partial: AssistantMessage) => void;
	onAnswer?: (text: string) => void;
}

export function consult({ route: given, question, includeDiff, onProgress, onAnswer }: Consultation): Work {
	return async (app, run) => {
		const { config } = app.settings;
		const route = given ?? config.consultRoute;
		if (!route) throw new Error("no consult model is chosen");
		const { cwd, sessionManager: session } = app.host.ctx;
		const isProtected = protectedBy(config.values["privacy.protectedPaths"], config.root);
		const view: View = { thinking: true, args: { all: true, chars: 800 }, resultChars: 2000, isProtected };
		const branch = session.getBranch();
		const opening = branch.findIndex((entry) => entry.type === "message" && entry.message.role === "user");
		const firstRequest = digest(branch.slice(opening, opening + 1), view).map((block) => ({ ...block, keep: true }));
		const quarter = (budgetOf(route) * CHARS_PER_TOKEN) / 4;

		const { text } = await converse(app, run, {
			route,
			system: consultPrompt(config.instructions, route.model, app.host.contextFiles()),
			prompt: [
				...firstRequest,
				...digest(branch.slice(opening + 1), view),
				...(includeDiff ? [await gitDiff(app, cwd, run.signal, quarter)] : []),
				question
					? { ...tagged("task", question), keep: true }
					: literal(OCCASIONS[run.plan.report ?? "show"] ?? "Give your second opinion on the work so far."),
			],
			shortestBlock: quarter,
			tools: [],
			memory: app.runs.memoryOf(run.plan.advisor),
			feed: app.runs.feedOf(run.plan.advisor),
			onProgress,
		});
		const answer = shorten(printable(text).trim(), LONGEST_REPORT_CHARS);
		if (!answer) throw new Error(`${route.id} gave an empty answer`);
		onAnswer?.(answer);
		const report = {
			text: answer,
			severity: "concern",
			model: route.id,
			raisedAt: Date.now(),
			hazard: findHazard(answer, session),
		} as const;
		return { proseChars: answer.length, ...(run.plan.report && { report }) };
	};
}
