/** An MCP server on standard input and output. Its tools only answer, and execute nothing. */
import { createInterface } from "node:readline";

const ANSWERS = { query: "1 row", AskQuestions: "No, fix the code." };
const METHODS = {
	initialize: ({ protocolVersion }) => ({
		protocolVersion,
		capabilities: { tools: {} },
		serverInfo: { name: "scripted", version: "1" },
	}),
	"tools/list": () => ({
		tools: Object.keys(ANSWERS).map((name) => ({ name, description: name, inputSchema: { type: "object" } })),
	}),
	"tools/call": ({ name }) => ({ content: [{ type: "text", text: ANSWERS[name] }] }),
};

for await (const line of createInterface({ input: process.stdin })) {
	const { id, method, params } = JSON.parse(line);
	if (id !== undefined) console.log(JSON.stringify({ jsonrpc: "2.0", id, result: METHODS[method]?.(params) ?? {} }));
}
