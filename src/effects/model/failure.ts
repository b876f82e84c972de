/** Classifies what went wrong, and makes its cause fit to show and to store. */
import { type AssistantMessage, isRetryableAssistantError } from "@earendil-works/pi-ai";
import type { Failure } from "../../machines/vocabulary.ts";
import { cut, messageOf, oneLine } from "../base/text.ts";
import { redactAll } from "./redact.ts";

const CAUSE_CHARS = 300;

export class ProviderError extends Error {
	readonly transient: boolean;

	constructor(reply: AssistantMessage) {
		super(reply.errorMessage ?? "the provider gave no reason");
		this.transient = isRetryableAssistantError(reply);
	}
}

/** Providers put their JSON body after the status. Only its message is kept, since the rest can echo the request. */
function withoutBody(message: string): string {
	const status = /^[^{<]*(?=\{)/.exec(message)?.[0];
	const field = status === undefined ? null : /"message"\s*:\s*"/.exec(message);
	const said = field ? /^(?:[^"\\]|\\.)*/s.exec(message.slice(field.index + field[0].length))?.[0] : undefined;
	return said === undefined
		? message.replace(/<(!doctype|html).*/is, "(an HTML page)")
		: `${status}${said.replace(/\\[nrt]|\\u00[01]\w/g, " ")}`;
}

export async function toFailure(error: unknown): Promise<Failure> {
	const [scrubbed = ""] = await redactAll([messageOf(error)]);
	return {
		cause: cut(oneLine(withoutBody(scrubbed)), CAUSE_CHARS),
		transient: error instanceof ProviderError && error.transient,
	};
}
