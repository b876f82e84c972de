/** Starts a session whose models all speak one dialect. */
import type { Setup } from "../sandbox.ts";
import { start } from "../start.ts";
import { type DialectName, startDialect } from "./server.ts";

export interface DialectSetup extends Setup {
	/** Fields of models.json for each model, by its id. A new id adds a model. */
	models?: Record<string, { contextWindow?: number } & Record<string, unknown>>;
	/** Another name under which the same models are offered. */
	alias?: string;
}

export async function startOn(name: DialectName, { models: changes = {}, alias, ...setup }: DialectSetup = {}) {
	const ids = new Set(["primary", "advisor", "second", "expert", ...Object.keys(changes)]);
	const cost = { input: 1, output: 5, cacheRead: 0.1, cacheWrite: 1.25 };
	const usual = { input: ["text"], reasoning: true, contextWindow: 200_000, maxTokens: 32_000, cost };
	const models = [...ids].map((id) => ({ id, name: `Scripted ${id}`, ...usual, ...changes[id] }));
	const server = await startDialect(name, Object.fromEntries(models.map((each) => [each.id, each.contextWindow])));
	// Without `auth`, Oh My Pi takes an Anthropic key for a subscription, and puts a checksum into each system prompt.
	const provider = { baseUrl: server.url, api: server.api, apiKey: "scripted", auth: "apiKey", models };
	const providers = { scripted: provider, ...(alias && { [alias]: provider }) };
	const session = await start({ ...setup, served: { server, providers } });
	const { model, refused } = server;
	return { ...session, model, refused, P: model("primary"), A: model("advisor"), E: model("expert") };
}
