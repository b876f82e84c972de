/** From a model selector to the models and thinking levels that requests will use. */
import type { ThinkingLevel } from "@earendil-works/pi-agent-core";
import { clampThinkingLevel } from "@earendil-works/pi-ai";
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

/** A quarter of a small window is kept for the reply. A model may also declare no window at all. */
export function budgetOf({ model }: Route, contextTokens = Number.POSITIVE_INFINITY): number {
	const window = model.contextWindow || 128_000;
	return Math.min(contextTokens, window - Math.min(model.maxTokens || 8192, Math.floor(window / 4)));
}
