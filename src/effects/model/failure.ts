/** Classifies what went wrong, and makes its cause fit to show and to store. */
import { type AssistantMessage, isRetryableAssistantError } from "@earendil-works/pi-ai";
import type { Failure } from "../../machines/vocabulary.ts";
import { cut, messageOf, oneLine } from "../base/text.ts";
import { redactAll } from "./redact.ts";

const CAUSE_CHARS = 300;

const SECONDS: Record<string, number> = { ms: 0.001, s: 1, m: 60, h: 3600 };
/** As in "Please retry in 1.4s", "Try again in ~5 min" and `"retryDelay": "12s"`. */
const NAMED_WAIT =
	/(?:(?:retry|try again) (?:in|after) ~?|retryDelay\W{1,8})(\d{1,6}(?:\.\d{1,12})?) ?(ms|milli|s|m|h)/i;
/** Faults of the account or the set-up, for which the work that was sent is not to blame. */
const NOT_THE_WORK =
	/\b40[1-4]\b|\b429\b|api.?key|auth|credential|credit|quota|billing|usage limit|log ?in|not found|does not exist/i;

/** How long the provider asks us to wait, if it says. */
function waitOf(message: string, headers: Record<string, string>): number | undefined {
	const after = headers["retry-after"] ?? "";
	const [, amount, unit = ""] = NAMED_WAIT.exec(message) ?? [];
	return [
		Number.parseFloat(headers["retry-after-ms"] ?? ""),
		/^[\d.]+$/.test(after) ? Number(after) * 1000 : Date.parse(after) - Date.now(),
		Number(amount) * (SECONDS[unit.toLowerCase()] ?? 0.001) * 1000,
	].find((ms) => ms >= 0);
}

export class ProviderError extends Error {
	readonly transient: boolean;
	readonly waitMs: number | undefined;

	constructor(reply: AssistantMessage, headers: Record<string, string> = {}) {
		super(reply.errorMessage ?? "the provider gave no reason");
		this.waitMs = waitOf(this.message, headers);
		// A limit that names a wait will pass, even if it speaks of quota and billing.
		this.transient = this.waitMs !== undefined || isRetryableAssistantError(reply);
	}
}

export function cutOffError(): Error {
	return new Error(
		"the model's reply was cut off at its output limit. Lower its thinking level, or raise its maxTokens",
	);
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
	const { transient, waitMs } = error instanceof ProviderError ? error : { transient: false, waitMs: undefined };
	const cause = cut(oneLine(withoutBody(scrubbed)), CAUSE_CHARS);
	const refusal = !transient && !NOT_THE_WORK.test(cause);
	return { cause, transient, ...(waitMs !== undefined && { waitMs: Math.ceil(waitMs) }), ...(refusal && { refusal }) };
}
