/** The context that a role gets beside its task, redacted and capped in bytes. */
import type { App } from "../../app.ts";
import { type Block, type Redact, rendered, squeezed, tagged } from "../../transcript/blocks.ts";
import { gitDiff } from "../git-diff.ts";
import { textOf } from "../../base/text.ts";
import type { Assignment } from "./assignment.ts";

function conversation(app: App): Block[] {
	return app.host.ctx.sessionManager.getBranch().flatMap((entry) => {
		const message = entry.type === "message" ? entry.message : undefined;
		const text = message?.role === "user" || message?.role === "assistant" ? textOf(message.content).trim() : "";
		return text ? tagged(message?.role === "user" ? "user" : "agent", text) : [];
	});
}

export async function packet(
	app: App,
	{ request, card, cwd }: Assignment,
	redact: Redact,
	signal: AbortSignal,
): Promise<{ text: string; truncated: boolean }> {
	const { contextMode, contextMaxBytes: bytes } = card;
	if (contextMode === "fresh") return { text: "", truncated: false };
	const blocks = [
		...(contextMode === "fork" || request.inheritConversation ? conversation(app) : []),
		...(request.includeDiff ? [await gitDiff(app, cwd, signal, Number.POSITIVE_INFINITY)] : []),
		...(request.files?.length ? [{ ...tagged("files", request.files.join("\n")), keep: true }] : []),
	];
	const parts = await rendered(blocks, redact);
	const whole = squeezed(parts, Number.POSITIVE_INFINITY);
	let text = whole;
	// Texts are cut by characters, and a character may take several bytes.
	for (let chars = bytes; Buffer.byteLength(text) > bytes; chars *= Math.min(0.9, bytes / Buffer.byteLength(text))) {
		text = chars < 200 ? "" : squeezed(parts, chars, chars / 2);
	}
	return { text, truncated: text !== whole };
}
