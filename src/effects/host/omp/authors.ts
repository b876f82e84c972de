/** Tells the user's prompts, which lift their stop, from those of other extensions and of the host. No event says. */
import type { AgentMessage } from "@earendil-works/pi-agent-core";
import { textOf } from "../../base/text.ts";
import type { OmpSession } from "./session.ts";

export interface Authors {
	watch(session: OmpSession): void;
	/** The user submitted something. Only the terminal reports that. */
	typed: () => void;
	/** Asked once for each prompt. */
	isUsers(prompt: string, inTerminal: boolean): boolean;
	isOwn: (message: AgentMessage) => boolean;
}

export function createAuthors(): Authors {
	/** The first prompt may come from the command line. */
	let typed = true;
	let fromExtension: string | undefined;
	return {
		watch(session) {
			const send = session.sendUserMessage.bind(session);
			session.sendUserMessage = (content, options) => {
				fromExtension = textOf(content);
				return send(content, options);
			};
		},
		typed() {
			typed = true;
		},
		isUsers(prompt, inTerminal) {
			const users = (typed || !inTerminal) && prompt !== fromExtension;
			typed = false;
			return users;
		},
		isOwn(message) {
			if (message.role !== "user") return false;
			if (textOf(message.content) !== fromExtension) return "attribution" in message && message.attribution === "agent";
			// The user may say the same words later.
			fromExtension = undefined;
			return true;
		},
	};
}
