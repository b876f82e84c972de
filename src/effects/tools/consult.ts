/** The primary's `advisor` tool: a consult on the whole branch, or with a task, a run of the advisor role. */
import type { AgentToolResult } from "@earendil-works/pi-agent-core";
import type { ToolDefinition } from "@earendil-works/pi-coding-agent";
import { Type } from "typebox";
import { consultPlan } from "../../machines/auto-consult.ts";
import type { App } from "../app.ts";
import { type Route, splitLevel } from "../config/routes.ts";
import { lazy } from "../base/lazy.ts";
import type { Request } from "../advisors/role/assignment.ts";
import { consultRouteOf } from "../ui/roles/register.ts";
import { textOf } from "../base/text.ts";
import { runCall, runResult } from "../ui/roles/run-card.ts";
import { refuseIfSealed } from "../config/sealed.ts";
import { PARAMETERS, runRole } from "./roles.ts";

const PROGRESS_EVERY_MS = 200;
const WHOLE_WORK = { task: "Review the work so far.", inheritConversation: true };

type Answer = AgentToolResult<object>;

async function consultOnBranch(
	app: App,
	route: Route,
	includeDiff: boolean,
	signal?: AbortSignal,
	onUpdate?: (partial: Answer) => void,
): Promise<Answer> {
	const { name: model } = splitLevel(route.id);
	const result = (text: string): Answer => ({ content: [{ type: "text", text }], details: { model } });
	let answer = "";
	let shownAt = 0;
	onUpdate?.(result(`Asking ${model}…`));
	const { consult } = await lazy(() => import("../advisors/consult.ts"));
	const work = consult({
		route,
		includeDiff,
		onAnswer: (text) => (answer = text),
		onProgress(partial) {
			if (Date.now() - shownAt < PROGRESS_EVERY_MS) return;
			shownAt = Date.now();
			onUpdate?.(result(textOf(partial.content) || `${model} is thinking…`));
		},
	});
	const outcome = await app.runs.request(
		{ ...consultPlan(app.runtime.state.ledger.policy), model: route.id },
		work,
		signal,
	).outcome;
	if (outcome.status === "completed") return result(answer);
	throw new Error(`No advice was given: ${outcome.status === "failed" ? outcome.cause : "the consult was cancelled"}.`);
}

export function consultTool(app: App): ToolDefinition {
	return {
		name: "advisor",
		label: "Advisor",
		description:
			"Get a second opinion. With no arguments, a reviewer model reads this whole conversation. With a task, it " +
			"checks that plan or change in the files and returns a verdict.",
		promptSnippet: "Get a second opinion on your work from a reviewer model",
		promptGuidelines: [
			"Call advisor once you have looked around and before you commit to an approach for substantial work, when " +
				"repeated attempts fail, and before you report a large task as done. Skip it for small, clear steps.",
			"Weigh what advisor says against the evidence. If the call fails, say so, and never make up its advice.",
		],
		parameters: Type.Object({
			...PARAMETERS,
			task: Type.Optional(PARAMETERS.task),
			includeDiff: Type.Optional(
				Type.Boolean({ description: "With a task, the git diff is sent unless this is false." }),
			),
		}),

		async execute(_call, args, signal, onUpdate) {
			refuseIfSealed(app);
			const { task, files, inheritConversation, includeDiff, background } = args as Partial<Request>;
			// Only the tools of a tier can fetch a result later.
			const later = background && app.host.pi.getActiveTools().includes("subagent_result");
			const route = task?.trim() ? undefined : await consultRouteOf(app);
			if (route) return consultOnBranch(app, route, includeDiff === true, signal, onUpdate);
			const what = task?.trim() ? { task, inheritConversation } : WHOLE_WORK;
			return runRole(
				app,
				{ agent: "advisor", ...what, files, includeDiff: includeDiff ?? true, background: later },
				signal,
				onUpdate,
			);
		},

		renderCall: (args, theme) => runCall("advisor", args, theme),
		renderResult: runResult,
	};
}
