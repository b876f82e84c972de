/** The advisor's loop on Oh My Pi. It is a bare `Agent`, because the host's session factory adds tools of its own. */
import type { AgentMessage } from "@earendil-works/pi-agent-core";
import * as core from "@earendil-works/pi-agent-core";
import * as ai from "@earendil-works/pi-ai";
import type { AgentSetup, HostModel } from "../host.ts";
import type { OmpContext } from "./session.ts";

type Stream = (model: HostModel, context: object, options: object) => unknown;

export function createAgent(ctx: OmpContext, setup: AgentSetup): core.Agent {
	const { model, thinking, system, tools, cacheKey, cacheRetention, maxTokens, prepare } = setup;
	const { streamSimple } = ai as unknown as { streamSimple: Stream };
	// An empty reply is silence. The host would ask, and charge, twice more.
	const limits = {
		acceptEmptyResponse: true,
		...(cacheRetention && { cacheRetention }),
		...(maxTokens && { maxTokens }),
	};
	const streamFn: Stream = (target, context, options) => streamSimple(target, context, { ...options, ...limits });
	const Agent = core.Agent as unknown as new (options: object) => core.Agent;
	return new Agent({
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
		transformContext: (messages: AgentMessage[]) => prepare(messages),
	});
}
