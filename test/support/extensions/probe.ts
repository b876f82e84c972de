/** Commands and tools that tests need and RPC mode lacks. */

import { existsSync } from "node:fs";
import { setTimeout } from "node:timers/promises";
import type { ExtensionAPI } from "@earendil-works/pi-coding-agent";
import { Type } from "typebox";

const result = (text: string) => ({ content: [{ type: "text" as const, text }], details: {} });

export default function probe(pi: ExtensionAPI) {
	pi.registerCommand("probe-reload", { handler: (_args, ctx) => ctx.reload() });
	pi.registerCommand("probe-tree", { handler: async (id, ctx) => void (await ctx.navigateTree(id)) });
	pi.registerCommand("probe-say", { handler: async (text) => pi.sendUserMessage(text) });
	pi.registerCommand("probe-provider", {
		async handler(baseUrl) {
			const cost = { input: 0, output: 0, cacheRead: 0, cacheWrite: 0 };
			const model = {
				id: "late",
				name: "late",
				reasoning: false,
				input: ["text" as const],
				cost,
				contextWindow: 100_000,
				maxTokens: 4096,
			};
			pi.registerProvider("plugin", { baseUrl, apiKey: "scripted", api: "openai-completions", models: [model] });
		},
	});
	pi.events.on("pi-advisor:status", (status) => process.stderr.write(`${JSON.stringify(status)}\n`));

	const tool = (name: string, execute: Parameters<ExtensionAPI["registerTool"]>[0]["execute"]) =>
		pi.registerTool({
			name,
			label: name,
			description: name,
			parameters: Type.Object({ question: Type.Optional(Type.String()) }),
			execute,
		});
	tool("ask_user", async () => result("Yes, drop the legacy column."));
	tool("hand_in", async () => ({ ...result("handed in"), terminate: true }));
	// It ignores the abort, and ends when the test creates the file.
	tool("stubborn", async (_id, _args, _signal, _update, ctx) => {
		while (!existsSync(`${ctx.cwd}/release`)) await setTimeout(10);
		return result("finished anyway");
	});
	tool("nesting", async (_id, _args, _signal, _update, ctx) => {
		await ctx.executeTool("bash", { command: "echo from-inside" });
		return result("nested");
	});
	tool("nesting_twice", async (_id, _args, _signal, _update, ctx) => {
		const calls = ["echo deploy one", "echo deploy two"].map((command) => ctx.executeTool("bash", { command }));
		return result(JSON.stringify(await Promise.allSettled(calls)));
	});
}
