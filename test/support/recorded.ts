/** Session files in pi's first format, which has no ids. */

export const HEADER = { type: "session", id: "recorded", cwd: "/elsewhere" };

export const entry = (message: object, more = {}) => ({ type: "message", message, ...more });
export const prompt = (content: string, more = {}) => entry({ role: "user", content }, more);
export const answer = (text: string, more = {}) =>
	entry({ role: "assistant", content: [{ type: "text", text }], stopReason: "stop" }, more);

export function ran(command: string) {
	const call = { type: "toolCall", id: "call", name: "bash", arguments: { command } };
	return [
		entry({ role: "assistant", content: [call], stopReason: "toolUse" }),
		entry({ role: "toolResult", toolCallId: "call", toolName: "bash", content: [], isError: false }),
	];
}

export const toLines = (...entries: unknown[]) => entries.map((line) => `${JSON.stringify(line)}\n`).join("");
export const sessionOf = (...entries: unknown[]) => toLines(HEADER, ...entries);
