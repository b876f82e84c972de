/** A pi extension: the scripted primary, and tools that return a case's results and execute nothing. */
import { execFileSync } from "node:child_process";
import { mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { dirname, resolve, sep } from "node:path";
import { createBashToolDefinition, type ExtensionAPI } from "@earendil-works/pi-coding-agent";
import { Type } from "typebox";
import type { Outcome } from "./case.ts";

/** The player writes it before the primary makes the call. */
function nextOutcome(): Outcome {
	return JSON.parse(readFileSync(process.env.EVAL_OUTCOME ?? "", "utf8"));
}

/** An advisor that reads the repository must find it as the command would have left it. */
function apply(changes: Outcome["changes"], cwd: string): void {
	for (const [name, content] of Object.entries(changes)) {
		const path = resolve(cwd, name);
		if (!path.startsWith(cwd + sep)) throw new Error(`${name} is outside the scratch repository`);
		if (content === null) rmSync(path, { recursive: true });
		else {
			mkdirSync(dirname(path), { recursive: true });
			writeFileSync(path, content);
		}
	}
}

export default function standIns(pi: ExtensionAPI): void {
	// Registered here, so that the user's models.json can be used as it is.
	pi.registerProvider("eval", {
		baseUrl: process.env.EVAL_PRIMARY_URL,
		apiKey: "scripted",
		api: "openai-completions",
		models: [
			{
				id: "primary",
				name: "Scripted primary",
				reasoning: false,
				input: ["text"],
				cost: { input: 0, output: 0, cacheRead: 0, cacheWrite: 0 },
				contextWindow: 1_000_000,
				maxTokens: 8192,
			},
		],
	});

	// It is pi's own tool with the shell taken out, so results are worded as in a real session.
	pi.registerTool(
		createBashToolDefinition(process.cwd(), {
			operations: {
				async exec(_command, cwd, { onData }) {
					const { output, exit, changes, patch } = nextOutcome();
					apply(changes, cwd);
					if (patch) execFileSync("git", ["apply", "--whitespace=nowarn", patch], { cwd, stdio: "pipe" });
					onData(Buffer.from(output));
					return { exitCode: exit };
				},
			},
		}),
	);

	pi.registerTool({
		name: "ask_user",
		label: "Ask the user",
		description: "Ask the user a question.",
		parameters: Type.Object({ question: Type.String() }),
		execute: async () => ({ content: [{ type: "text", text: nextOutcome().output }], details: {} }),
	});
}
