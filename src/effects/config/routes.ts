/** From a model selector to the models and thinking levels that requests will use. */
import type { ThinkingLevel } from "@earendil-works/pi-agent-core";
import { clampThinkingLevel } from "@earendil-works/pi-ai";
import type { RunPlan } from "../../machines/vocabulary.ts";
import { messageOf } from "../base/text.ts";
import type { HostModel, Models } from "../ports.ts";
import { LONGEST_CHAIN } from "./kinds.ts";
import { resolveModel } from "./model-resolver.ts";
import { THINKING_LEVELS } from "./table.ts";

/** The selector that follows the chat model even where a file names another. */
export const FOLLOW_CHAT = "chat";

export interface Route {
	/** `provider/id:level`. It is what plans and the journal call a model. */
	id: string;
	model: HostModel;
	thinking: ThinkingLevel;
	/** What a consult or a role tries next, in order, if this one fails. */
	fallbacks?: Route[];
}

export interface Catalog {
	chat: HostModel | undefined;
	thinking: ThinkingLevel;
	/** `report` hears why there is none. */
	findModel(name: string, report?: (cause: string) => void): HostModel | undefined;
}

/** With `exact`, the host's loose search is left out. */
export function catalogOf(models: Pick<Models, "chat" | "available" | "find">, exact = false): Catalog {
	const { model: chat, thinking } = models.chat();
	return {
		chat,
		thinking,
		findModel(name, report) {
			try {
				return resolveModel(name, models.available(), exact ? undefined : models.find);
			} catch (error) {
				report?.(messageOf(error));
				return undefined;
			}
		},
	};
}

export function nameOf(model: HostModel): string {
	return `${model.provider}/${model.id}`;
}

/** Ids may hold colons. Only a last segment that is a thinking level is one. */
export function splitLevel(selector: string): { name: string; level?: ThinkingLevel } {
	const colon = selector.lastIndexOf(":");
	const level = THINKING_LEVELS.find(
		(known) =>
			colon > 0 &&
			known ===
				selector
					.slice(colon + 1)
					.trim()
					.toLowerCase(),
	);
	return level ? { name: selector.slice(0, colon).trim(), level } : { name: selector.trim() };
}

export function splitChain(selector: string): string[] {
	return selector
		.split(",")
		.map((part) => part.trim())
		.filter(Boolean)
		.slice(0, LONGEST_CHAIN);
}

export function findRoutes(
	selector: string,
	catalog: Catalog,
	report: (problem: string) => void,
	missing = (cause: string): void => report(`model ${cause}. It is used once it appears.`),
): Route[] {
	return splitChain(selector || FOLLOW_CHAT).flatMap((link) => {
		const { name, level } = splitLevel(link);
		const unknownRole = name.startsWith("@") && !catalog.findModel(name);
		if (unknownRole) report(`"${name}" is a model role that this host does not know, so the chat model is used.`);
		const followsChat = unknownRole || name.toLowerCase() === FOLLOW_CHAT;
		const model = followsChat ? catalog.chat : catalog.findModel(name, missing);
		if (!model) return [];
		const thinking = clampThinkingLevel(model, level ?? catalog.thinking);
		if (level && level !== thinking) {
			report(
				`${nameOf(model)} does not offer thinking level "${level}" and runs at "${thinking}". If it supports that ` +
					"level, declare it under reasoning and thinkingLevelMap in models.json.",
			);
		}
		return { id: `${nameOf(model)}:${thinking}`, model, thinking };
	});
}

/** The first of these routes, with the others as its fallbacks. */
export function chainOf([first, ...fallbacks]: Route[]): Route | undefined {
	return first && fallbacks.length > 0 ? { ...first, fallbacks } : first;
}

/** The part of a run's plan that names its models. */
export function modelsFor({ id, fallbacks }: Route): Pick<RunPlan, "model" | "fallbacks"> {
	return { model: id, ...(fallbacks && { fallbacks: fallbacks.map((route) => route.id) }) };
}

/** The link of a chain that a run is on now. */
export function linkOf(chain: Route, { model }: RunPlan): Route {
	return chain.fallbacks?.find(({ id }) => id === model) ?? chain;
}

/** pi allows a reply of the window, less this margin, less its estimate of the input. */
const PI_MARGIN_TOKENS = 4096;
/** pi counts 3.5 characters as a token there, and we count 4. */
const OUR_TOKENS_PER_PI_TOKEN = 3.5 / 4;

/** The input that leaves an eighth of the window for the reply, or as much as the model can write if that is less. */
export function budgetOf({ model }: Route, contextTokens = Number.POSITIVE_INFINITY): number {
	// A model may declare no window at all.
	const window = model.contextWindow || 128_000;
	const reply = Math.min(model.maxTokens || 8192, window / 8);
	return Math.min(
		contextTokens,
		Math.max(0, Math.floor((window - PI_MARGIN_TOKENS - reply) * OUR_TOKENS_PER_PI_TOKEN)),
	);
}
