/** Writes a session by hand, for tests of the pure functions that read one. */
import { fauxAssistantMessage, fauxToolCall } from "@earendil-works/pi-ai";
import { SessionManager } from "@earendil-works/pi-coding-agent";

const content = (text: string) => [{ type: "text" as const, text }];

export class Transcript {
	readonly session = SessionManager.inMemory("/project");
	private calls = 0;

	get entries() {
		return this.session.getBranch();
	}

	get leaf() {
		return this.session.getLeafId();
	}

	add(message: object) {
		this.session.appendMessage({ timestamp: 0, ...message });
		return this;
	}

	user(text: string) {
		return this.add({ role: "user", content: content(text) });
	}

	agent(...reply: Parameters<typeof fauxAssistantMessage>) {
		return this.add(fauxAssistantMessage(...reply));
	}

	/** A call that has no result yet. Nothing is run. */
	calling(name: string, args: object) {
		return this.agent(fauxToolCall(name, args, { id: `call${++this.calls}` }), { stopReason: "toolUse" });
	}

	/** A call and its result. `more` sets other fields of the result, such as `isError`. */
	called(name: string, args: object, result = "", more = {}) {
		this.calling(name, args);
		const fields = { toolCallId: `call${this.calls}`, toolName: name, content: content(result), isError: false };
		return this.add({ role: "toolResult", ...fields, ...more });
	}
}

/** Blocks as the model would read them, with nothing redacted or left out. */
export function textOfBlocks(blocks: { texts: string[]; render(texts: string[]): string }[]) {
	return blocks.map((block) => block.render(block.texts)).join("\n");
}
