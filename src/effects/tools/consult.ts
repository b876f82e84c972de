/** The primary's `advisor` tool. */

import type { ToolDefinition } from "@earendil-works/pi-coding-agent";
import { Text } from "@earendil-works/pi-tui";
import { Type } from "typebox";
import { consultPlan } from "../../machines/auto-consult.ts";
import type { App } from "../app.ts";
import { splitLevel } from "../config/routes.ts";
import { lazy } from "../lazy.ts";
import { oneLine, textOf } from "../text.ts";
import { markdown } from "../ui/cards.ts";

const PROGRESS_EVERY_MS = 200;

export function consultTool(app: App): ToolDefinition {
	return {
		name: "advisor",
		label: "Advisor",
		description: "Get a second opinion from a reviewer model, which reads this whole conversation.",
		promptSnippet: "Get a second opinion on your work from a reviewer model",
		promptGuidelines: [
			"Call advisor once you have looked around and before you commit to an approach for substantial work, when " +
				"repeated attempts fail, and before you report a large task as done. Skip it for small, clear steps.",
			"Weigh what advisor says against the evidence. If the call fails, say so, and never make up its advice.",
		],
		parameters: Type.Object({}),

		async execute(_call, _args, signal, onUpdate) {
			const plan = consultPlan(app.runtime.state.ledger.policy);
			const details = { model: splitLevel(plan.model).name };
			const result = (text: string): { content: { type: "text"; text: string }[]; details: object } => ({
				content: [{ type: "text", text }],
				details,
			});
			let answer = "";
			let shownAt = 0;
			onUpdate?.(result(`Asking ${details.model}…`));
			const { consult } = await lazy(() => import("../model/consult.ts"));
			const work = consult({
				onAnswer: (text) => (answer = text),
				onProgress(partial) {
					if (Date.now() - shownAt < PROGRESS_EVERY_MS) return;
					shownAt = Date.now();
					onUpdate?.(result(textOf(partial.content) || `${details.model} is thinking…`));
				},
			});
			const outcome = await app.runs.request(plan, work, signal).outcome;
			if (outcome.status === "completed") return result(answer);
			throw new Error(
				`No advice was given: ${outcome.status === "failed" ? outcome.cause : "the consult was cancelled"}.`,
			);
		},

		renderCall: (_args, theme) => {
			const model = oneLine(app.settings.config.consultRoute?.id ?? "");
			return new Text(`${theme.fg("toolTitle", theme.bold("advisor"))} ${theme.fg("dim", model)}`, 0, 0);
		},
		renderResult: ({ content }) => markdown(textOf(content)),
	};
}
