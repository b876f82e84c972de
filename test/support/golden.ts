/** Compares a whole request, as the model reads it, with a file in the `requests/` folder beside the test. */
import { expect } from "vitest";
import { contentOf, type Request } from "./models.ts";

export function expectRequest({ body }: Request, name: string, home: string) {
	const tools = (body.tools ?? []).map(
		({ function: tool }) => `${tool.name}: ${tool.description}\n    ${JSON.stringify(tool.parameters)}`,
	);
	const messages = body.messages.map((message) => {
		const calls = (message.tool_calls ?? []).map(({ function: made }) => `calls ${made.name} ${made.arguments}`);
		return `===== ${message.role} =====\n${[contentOf(message), ...calls].filter(Boolean).join("\n")}`;
	});
	const text = [`===== tools =====\n${tools.join("\n") || "none"}`, ...messages].join("\n\n");
	return expect(`${text.replaceAll(home, "~")}\n`).toMatchFileSnapshot(`requests/${name}.txt`);
}
