/** The advisor's loop on Oh My Pi. It is a bare `Agent`, because the host's session factory adds tools of its own. */
import type { AgentMessage } from "@earendil-works/pi-agent-core";
import * as core from "@earendil-works/pi-agent-core";
import * as ai from "@earendil-works/pi-ai";
import type { Conversation, HostModel } from "../../ports.ts";
import { promptUntilAborted } from "../shared-ports.ts";
import type { OmpContext } from "./session.ts";

type Stream = (model: HostModel, context: object, options: object) => unknown;

export async function converseOnOmp(ctx: OmpContext, conversation: Conversation): Promise<void> {
	const { model, thinking, system, tools, cacheKey, cacheRetention, maxTokens } = conversation;
	let ended = false;
	const { streamSimple } = ai as unknown as { streamSimple: Stream };
	// An empty reply is silence. The host would ask, and charge, twice more.
	const limits = {
		acceptEmptyResponse: true,
		onResponse: ({ headers }: { headers: Record<string, string> }) => conversation.onHeaders(headers),
		...(conversation.automatic && { initiatorOverride: "agent" }),
		...(cacheRetention && { cacheRetention }),
		...(maxTokens && { maxTokens }),
	};
	const streamFn: Stream = (target, context, options) => streamSimple(target, context, { ...options, ...limits });
	const Agent = core.Agent as unknown as new (options: object) => core.Agent;
	const agent = new Agent({
		initialState: {
			model,
			systemPrompt: [system],
			thinkingLevel: thinking === "off" ? undefined : thinking,
			disableReasoning: thinking === "off",
			tools: tools.map((tool) => ({ ...tool, concurrency: "exclusive" })),
		},
		sessionId: cacheKey,
		streamFn,
		getApiKey: (target: HostModel) => ctx.modelRegistry.resolver(target, cacheKey),
		// This host's loop cannot be told to end, so it is made to fail. The error reply that follows is not the provider's.
		async transformContext(messages: AgentMessage[]) {
			const request = await conversation.nextRequest(messages);
			if (request) return request;
			ended = true;
			throw new Error("halted");
		},
	});
	agent.subscribe((event) => (ended ? undefined : conversation.onEvent(event)));
	await promptUntilAborted(agent, conversation);
}
