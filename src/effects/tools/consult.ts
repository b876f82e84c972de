/** The primary's `advisor` tool: a consult on the whole branch, or with a task, a run of the advisor role. */

import type { AgentToolResult } from "@earendil-works/pi-agent-core";
import type { ToolDefinition } from "@earendil-works/pi-coding-agent";
import { Type } from "typebox";
import { consultPlan } from "../../machines/auto-consult.ts";
import type { Consultation } from "../advisors/consult.ts";
import { consultRouteOf, WHOLE_WORK, whyNoConsults } from "../advisors/consult-route.ts";
import type { RoleRequest } from "../advisors/role/assignment.ts";
import type { Ending } from "../advisors/runs.ts";
import { count, textOf } from "../base/text.ts";
import { modelsFor, type Route, splitLevel } from "../config/routes.ts";
import { refuseIfSealed } from "../config/sealed.ts";
import { heard } from "../runtime.ts";
import type { ToolParts } from "./parts.ts";
import { PARAMETERS, runRole } from "./roles.ts";

const PROGRESS_EVERY_MS = 200;

type ToolAnswer = AgentToolResult<object>;

async function consultOnBranch(
	parts: ToolParts,
	route: Route,
	includeDiff: boolean,
	signal?: AbortSignal,
	onUpdate?: (partial: ToolAnswer) => void,
): Promise<ToolAnswer> {
	const { name: model } = splitLevel(route.id);
	const result = (text: string): ToolAnswer => ({ content: [{ type: "text", text }], details: { model } });
	let shownAt = 0;
	onUpdate?.(result(`Asking ${model}…`));
	const consultation: Consultation = {
		route,
		includeDiff,
		onProgress(partial) {
			if (Date.now() - shownAt < PROGRESS_EVERY_MS) return;
			shownAt = Date.now();
			onUpdate?.(result(textOf(partial.content) || `${model} is thinking…`));
		},
	};
	const plan = { ...consultPlan(parts.core.view()), fallbacks: undefined, ...modelsFor(route) };
	const run = parts.runs.request({ type: "run.requested", plan }, consultation);
	const { promise, resolve } = Promise.withResolvers<Ending>();
	const stop = parts.runs.subscribe((ending, id) => id === run && resolve(ending));
	const cancel = (): void => void parts.core.dispatch({ type: "run.cancelled", run });
	if (signal?.aborted) cancel();
	signal?.addEventListener("abort", cancel);
	const { outcome, result: answer } = await promise;
	stop();
	signal?.removeEventListener("abort", cancel);
	if (answer) return result(answer.text);
	throw new Error(`No advice was given: ${outcome.status === "failed" ? outcome.cause : "the consult was cancelled"}.`);
}

function refuseIfTooMany({ core, settings }: ToolParts): void {
	if (heard(core.dispatch({ type: "consult.proposed" })).verdict !== "refused") return;
	const most = count(settings.config.values["consult.maxPerPrompt"], "consult");
	throw new Error(
		`Nothing was sent: you have reached the user's limit of ${most} for one prompt (consult.maxPerPrompt). Do not ` +
			"call advisor again until their next message. Go on with the advice that you have, or ask the user.",
	);
}

export function consultTool(parts: ToolParts, activeTools: () => string[]): ToolDefinition {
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
			refuseIfSealed(parts);
			const { task, files, inheritConversation, includeDiff, background } = args as Partial<RoleRequest>;
			const whyNot = !task?.trim() && whyNoConsults(parts.settings.config);
			if (whyNot) throw new Error(`Nothing was sent: ${whyNot}. Give advisor a task to check, or go on without it.`);
			refuseIfTooMany(parts);
			// Only the tools of a tier can fetch a result later.
			const later = background && activeTools().includes("subagent_result");
			const route = task?.trim() ? undefined : await consultRouteOf(parts);
			if (route) return consultOnBranch(parts, route, includeDiff === true, signal, onUpdate);
			const what = task?.trim() ? { task, inheritConversation } : WHOLE_WORK;
			return runRole(
				parts,
				{ agent: "advisor", ...what, files, includeDiff: includeDiff ?? true, background: later },
				signal,
				onUpdate,
			);
		},
	};
}
