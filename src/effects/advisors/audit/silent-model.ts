/** A stand-in for the models that sends nothing and always answers "ok". Its usage is an estimate of a real model's. */
import type { AssistantMessage } from "@earendil-works/pi-ai";
import { CHARS_PER_TOKEN, tokensOf } from "../../model/window.ts";
import type { Conversation, Models } from "../../ports.ts";

/** A silent reply is a word or two, but a model that thinks bills its thoughts as well. */
const REPLY_TOKENS = { plain: 20, thinking: 500 };

export function silentModels(models: Models): Models {
	const lastInput = new Map<string, number>();

	async function converse({
		model,
		thinking,
		system,
		tools,
		prompt,
		cacheKey,
		nextRequest,
		onEvent,
	}: Conversation): Promise<void> {
		const messages = await nextRequest([prompt]);
		if (!messages) return;
		const declared = JSON.stringify(tools.map(({ name, description, parameters }) => [name, description, parameters]));
		const whole = Math.ceil(tokensOf(messages) + (system.length + declared.length) / CHARS_PER_TOKEN);
		const cacheRead = messages.length > 1 ? Math.min(whole, lastInput.get(cacheKey) ?? 0) : 0;
		lastInput.set(cacheKey, whole);
		const [input, output] = [whole - cacheRead, REPLY_TOKENS[thinking === "off" ? "plain" : "thinking"]];
		const { cost: price } = model;
		const cost = {
			input: (input * Math.max(price.input, price.cacheWrite)) / 1e6,
			output: (output * price.output) / 1e6,
			// A model with no price for cached input is taken to have no cache.
			cacheRead: (cacheRead * (price.cacheRead || price.input)) / 1e6,
			cacheWrite: 0,
		};
		const total = cost.input + cost.output + cost.cacheRead;
		const message: AssistantMessage = {
			role: "assistant",
			// The after-run preset has no tools, and expects a list of notes.
			content: [{ type: "text", text: tools.length > 0 ? "ok" : "[]" }],
			api: model.api,
			provider: model.provider,
			model: model.id,
			usage: { input, output, cacheRead, cacheWrite: 0, totalTokens: whole + output, cost: { ...cost, total } },
			stopReason: "stop",
			timestamp: Date.now(),
		};
		onEvent({ type: "message_end", message });
	}

	return { ...models, converse, recordUsage: () => {} };
}
