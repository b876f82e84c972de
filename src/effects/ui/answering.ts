/** Runs what the user asked for. A text that it returns is the answer, and so is whatever it throws. */

import { messageOf } from "../base/text.ts";
import type { Ports } from "../ports.ts";
export async function answering(parts: Pick<Ports, "notices">, work: () => Promise<unknown>): Promise<void> {
	try {
		const answer = await work();
		if (typeof answer === "string") parts.notices.answer(answer);
	} catch (error) {
		parts.notices.answer(messageOf(error), "error");
	}
}
