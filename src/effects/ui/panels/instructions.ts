/** Shows and changes the WATCHDOG.md of one scope, and says what else applies there. */
import { current } from "../../config/change.ts";
import { shortPath } from "../../config/describe.ts";
import { readText } from "../../config/files.ts";
import type { Layer, Scope } from "../../config/layer.ts";
import { fileOf, saveInstructions } from "../../config/save.ts";
import { type Parts, panel, type Screen } from "../parts.ts";
import { firstMention } from "../remarks.ts";

const USES = ["notices", "platform", "settings"] as const;
type Needs = Parts<(typeof USES)[number]>;

function instructionsAt({ settings }: Needs, scope: Scope): string {
	return readText(fileOf(settings, scope, "md"))?.trim() ?? "";
}

function otherFiles({ settings }: Needs, scope: Scope): Layer[] {
	const own = fileOf(settings, scope, "md");
	return settings.config.layers.filter((layer) => layer.scope === scope && layer.instructions && layer.source !== own);
}

/** Why the advisors do not get a file's instructions, or nothing if they do. */
function whyUnused({ settings, platform }: Needs, path: string): string | undefined {
	const { layers, instructing } = settings.config;
	if (instructing.some(({ source }) => source === path)) return undefined;
	if (!layers.some(({ source }) => source === path)) return "pi distrusts this project";
	return `${current(settings, "instructionsFrom")}. /${platform.command} instructions mode changes that`;
}

export function showInstructions(parts: Needs, scope: Scope): string {
	const own = { source: fileOf(parts.settings, scope, "md"), instructions: instructionsAt(parts, scope) };
	const texts = [own, ...otherFiles(parts, scope)].flatMap(({ source, instructions }) => {
		const cause = instructions && whyUnused(parts, source);
		const heading = source === own.source ? "" : `In ${shortPath(parts.settings, source)}, which is edited by hand:\n`;
		return instructions ? `${heading}${instructions}${cause ? `\nThese are not used, because ${cause}.` : ""}` : [];
	});
	return texts.join("\n\n") || "There are no instructions yet.";
}

/** An empty text clears them. */
export async function changeInstructions(parts: Needs, scope: Scope, text: string): Promise<string> {
	const { settings } = parts;
	const had = instructionsAt(parts, scope) !== "";
	// Whoever writes the file need not be told what it is.
	if (scope === "project" && text.trim()) firstMention(parts, fileOf(settings, scope, "md"));
	const path = await saveInstructions(settings, scope, text);
	const file = shortPath(settings, path);
	const others = otherFiles(parts, scope).filter(({ source }) => !whyUnused(parts, source));
	const left = others.map(
		({ source }) => `The instructions in ${shortPath(settings, source)} still apply. Remove them there by hand.`,
	);
	if (!text.trim()) return [had ? `Cleared ${file}.` : `There was nothing to clear in ${file}.`, ...left].join("\n");
	const cause = whyUnused(parts, path);
	return [`Saved in ${file}${cause ? `, but not used, because ${cause}` : ""}.`, ...left].join("\n");
}

async function instructionsPanel({ parts, ctx }: Screen<Needs>, scope: Scope): Promise<void> {
	const title = `Instructions in ${shortPath(parts.settings, fileOf(parts.settings, scope, "md"))}`;
	const text = await ctx.ui.editor(title, instructionsAt(parts, scope));
	if (text !== undefined) parts.notices.answer(await changeInstructions(parts, scope, text));
}

export const editInstructions = panel(USES, instructionsPanel);
