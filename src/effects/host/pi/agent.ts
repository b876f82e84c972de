/** An advisor's conversation on pi's own agent loop. */
import type { AgentMessage, StreamFn } from "@earendil-works/pi-agent-core";
import * as core from "@earendil-works/pi-agent-core";
import type { SimpleStreamOptions } from "@earendil-works/pi-ai";
import type { Conversation } from "../../ports.ts";
import { promptUntilAborted } from "../shared-ports.ts";

/** The system prompt and the tool declarations travel in a leading message. */
function isSystem({ role }: AgentMessage): boolean {
	return role === "system";
}

export async function converseOnPi(
	stream: StreamFn,
	conversation: Conversation,
	settings: SimpleStreamOptions = {},
): Promise<void> {
	const { model, thinking, system, tools, cacheKey, cacheRetention, maxTokens } = conversation;
	let request = await conversation.nextRequest([conversation.prompt]);
	if (!request) return;
	const limits: SimpleStreamOptions = {
		maxRetries: 0,
		onResponse: ({ headers }) => conversation.onHeaders(headers),
		// pi takes any request that ends in a user message for one that the user made.
		...(conversation.automatic && model.provider === "github-copilot" && { headers: { "X-Initiator": "agent" } }),
		...(cacheRetention && { cacheRetention }),
		...(maxTokens && { maxTokens }),
	};
	const agent = new core.Agent({
		initialState: { systemPrompt: system, model, thinkingLevel: thinking, tools },
		sessionId: cacheKey,
		toolExecution: "sequential",
		streamFn: (target, context, options) => stream(target, context, { ...options, ...settings, ...limits }),
		transformContext: async (messages) => [...messages.filter(isSystem), ...(request ?? [])],
		async finishTurn({ toolResults, context }) {
			if (toolResults.length === 0) return undefined;
			request = await conversation.nextRequest(context.messages.filter((message) => !isSystem(message)));
			return request ? undefined : { action: "end" };
		},
	});
	agent.subscribe(conversation.onEvent);
	await promptUntilAborted(agent, conversation);
}
