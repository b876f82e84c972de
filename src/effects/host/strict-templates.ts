/**
 * Our messages reach the primary's model in the user's role. The chat templates of Mistral and Gemma models refuse that
 * role after a tool result or beside another user message, and would go on refusing the session for good. For such a
 * model, each request gets our messages folded into their neighbours. The stored session stays as it is.
 */
import type { AgentMessage } from "@earendil-works/pi-agent-core";
import type { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent";
import { once } from "../base/lazy.ts";
import { nameOf } from "../config/routes.ts";
import { fillerLike } from "../model/request.ts";
import type { HostModel, Notices } from "../ports.ts";
import { ADVICE_MESSAGE, STOP_MESSAGE } from "../transcript/advisory.ts";
import { backwards, findLast } from "../transcript/branch.ts";

const STRICT_FAMILIES = /mistral|mixtral|devstral|codestral|magistral|ministral|gemma/i;
const ROLES_REFUSED = /roles? must alternate|alternate between|unexpected role|expected last role|after role .?tool/i;

function isOurs(message: AgentMessage): message is Extract<AgentMessage, { role: "custom" }> {
	return message.role === "custom" && [ADVICE_MESSAGE, STOP_MESSAGE].includes(message.customType);
}

/** A refused request leaves no reply behind, so the user's next prompt has to be kept from its neighbour too. */
export function foldAdvice(messages: AgentMessage[]): AgentMessage[] {
	const folded: AgentMessage[] = [];
	for (const message of messages) {
		const at = folded.findLastIndex((earlier) => earlier.role !== "system" && !isFailedReply(earlier));
		const last = folded[at];
		const joins = isOurs(message)
			? last?.role === "toolResult" || last?.role === "user" || last?.role === "custom"
			: message.role === "user" && last !== undefined && (last.role === "user" || isOurs(last));
		if (message.role === "user" && last?.role === "toolResult") {
			const caller = folded.slice(0, at).findLast((earlier) => earlier.role === "assistant");
			if (caller) folded.push(fillerLike(caller));
		}
		if (!joins || !last || !("content" in last) || !("content" in message)) folded.push(message);
		else {
			const content = [last.content, "\n\n", message.content].flatMap<object>((part) =>
				typeof part === "string" ? [{ type: "text", text: part }] : part,
			);
			folded[at] = { ...(isOurs(message) ? last : message), content } as AgentMessage;
		}
	}
	return folded;
}

/** The host leaves these out of a request, so what stands on either side of one comes together. */
function isFailedReply(message: AgentMessage): boolean {
	return message.role === "assistant" && (message.stopReason === "error" || message.stopReason === "aborted");
}

function refusedBy(message: AgentMessage): string | undefined {
	const refused = message.role === "assistant" && ROLES_REFUSED.test(message.errorMessage ?? "");
	return refused ? `${message.provider}/${message.model}` : undefined;
}

/** A handler for `context` makes the host copy the whole conversation for each request, so it is added only when needed. */
export function guardStrictTemplates(bridge: { on: ExtensionAPI["on"]; ctx: ExtensionContext; notices: Notices }): {
	beforeSending(): void;
	opened(): void;
} {
	const refusing = new Set<string | undefined>();
	const isStrict = (model: HostModel | undefined): boolean =>
		model !== undefined &&
		(refusing.has(nameOf(model)) ||
			STRICT_FAMILIES.test(model.id) ||
			(model.compat as { requiresAssistantAfterToolResult?: boolean } | undefined)?.requiresAssistantAfterToolResult ===
				true);
	const fold = once(() =>
		bridge.on("context", ({ messages }, { model }) =>
			isStrict(model) && messages.some(isOurs) ? { messages: foldAdvice(messages) } : undefined,
		),
	);
	const hasAdvice = (): boolean =>
		findLast(
			bridge.ctx.sessionManager,
			(entry) => entry.type === "custom_message" && [ADVICE_MESSAGE, STOP_MESSAGE].includes(entry.customType),
		) !== undefined;

	// The model may have been changed since the advice was sent.
	bridge.on("agent_start", (_event, { model }) => void (isStrict(model) && fold()));
	bridge.on("message_end", ({ message }, { model }) => {
		const name = refusedBy(message);
		if (!name || isStrict(model) || !hasAdvice()) return;
		refusing.add(name);
		fold();
		bridge.notices.autonomous({
			level: "warning",
			text:
				`${name} refused the request, because its chat template takes no advice as a message of its own. Advice is now ` +
				"joined to the message beside it, so the session can go on. If the agent does not retry, prompt it again.",
		});
	});
	return {
		beforeSending: () => void (isStrict(bridge.ctx.model) && fold()),
		opened() {
			for (const entry of backwards(bridge.ctx.sessionManager))
				if (entry.type === "message") refusing.add(refusedBy(entry.message));
		},
	};
}
