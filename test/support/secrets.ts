import type { SessionEntry } from "@earendil-works/pi-coding-agent";

/** Made-up credentials, put together at run time so that no scanner takes this file for a leak. */
const tail = "Zk3v9QpL2mXw7RtB5nYc8HdJ4sFg6aUe1iOo0K";

export const SECRETS = {
	github: `ghp_${tail.slice(0, 36)}`,
	aws: `AKIA${"Q7RTB5NYC8HDJ4SF"}`,
	password: "correct-horse-battery",
	bearer: `tok_${tail}`,
	npm: `npm_${tail.slice(1, 37)}`,
	openai: `sk-proj-${tail}${tail}`,
	pem: `MIIEow${tail}${tail.toLowerCase()}`,
};

/** A tool call and its result, as a session holds them. */
export function exchange(name: string, args: object, output: string, result: object = {}) {
	return [
		{ role: "assistant", content: [{ type: "toolCall", id: "1", name, arguments: args }] },
		{ role: "toolResult", toolCallId: "1", toolName: name, content: [{ type: "text", text: output }], ...result },
	].map((message) => ({ type: "message", message })) as SessionEntry[];
}
