/** The context that a role gets beside its task, redacted and capped in bytes. */

import { protectedBy } from "../../base/protected.ts";
import type { Config } from "../../config/resolve.ts";
import type { Settings } from "../../config/settings.ts";
import type { Ports } from "../../ports.ts";
import { type Block, type Redact, rendered, squeezed, tagged } from "../../transcript/blocks.ts";
import type { Branch } from "../../transcript/branch.ts";
import { stepsAfter } from "../../transcript/calls.ts";
import { digest } from "../../transcript/digest.ts";
import type { Trees } from "../../tree/trees.ts";
import type { Assignment } from "./assignment.ts";

/** The digest that a watcher gets. Nothing of it is spared when it must be cut, so that the oldest goes first. */
function conversation(branch: Branch, { values, root }: Config): Block[] {
	const isProtected = protectedBy(values["privacy.protectedPaths"], root);
	const failures = values.toolResults !== "status";
	const lens = { thinking: false, args: { all: false, chars: 200 }, resultChars: 0, failures, isProtected };
	return digest(stepsAfter(branch, null), lens).map((block) => ({ ...block, keep: false }));
}

export async function packet(
	parts: Pick<Ports, "branch"> & { settings: Settings; trees: Pick<Trees, "diff"> },
	{ request, card, cwd, withConversation }: Assignment,
	redact: Redact,
	signal: AbortSignal,
): Promise<{ text: string; truncated: boolean }> {
	const { contextMode, contextMaxBytes: bytes } = card;
	if (contextMode === "fresh") return { text: "", truncated: false };
	const blocks = [
		...(withConversation ? conversation(parts.branch, parts.settings.config) : []),
		...(request.includeDiff ? [await parts.trees.diff(cwd, Number.POSITIVE_INFINITY, { redact, signal })] : []),
		...(request.files?.length ? [{ ...tagged("files", request.files.join("\n")), keep: true }] : []),
	];
	const pieces = await rendered(blocks, redact);
	const whole = squeezed(pieces, Number.POSITIVE_INFINITY);
	let text = whole;
	// Texts are cut by characters, and a character may take several bytes.
	for (let chars = bytes; Buffer.byteLength(text) > bytes; chars *= Math.min(0.9, bytes / Buffer.byteLength(text))) {
		text = chars < 200 ? "" : squeezed(pieces, chars, chars / 2);
	}
	return { text, truncated: text !== whole };
}
