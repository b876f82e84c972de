/** What the user should hear about their files once, and not in every session. */
import { hash } from "node:crypto";
import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { cut, oneLine } from "../base/text.ts";
import { shortPath } from "../config/describe.ts";
import type { Parts } from "./parts.ts";

type Needs = Parts<"core" | "platform" | "settings">;

/** Notes that the user knows of this subject, and returns whether they did not before. */
export function firstMention({ platform }: Parts<"platform">, subject: string): boolean {
	const marker = join(platform.agentDir, "pi-advisor", "mentioned", hash("sha1", subject));
	if (existsSync(marker)) return false;
	try {
		mkdirSync(dirname(marker), { recursive: true, mode: 0o700 });
		writeFileSync(marker, "");
	} catch {
		// With a read-only agent directory, the next session says it again.
	}
	return true;
}

/** Why the settings keep watchers off and how to change that, or nothing if they do not. */
export function whyUnwatched({ core, platform, settings }: Needs): string[] {
	if (core.view().mode !== "unwatched" || platform.isSubagent()) return [];
	const { layers, sources } = settings.config;
	const slash = `/${platform.command}`;
	const layer = layers.findLast(({ source }) => source === sources.main);
	const because = `The advisor does not watch, because ${shortPath(settings, layer?.dormant?.file ?? sources.main ?? "")}`;
	if (layer?.dormant?.lacks === "model")
		return [`${because} names no model. ${slash} model user picks one, and that turns it on.`];
	const enable = layer?.scope === "project" ? "main project on" : "enable";
	return [`${because} ${layer?.dormant ? 'lacks "enabled": true' : "turns it off"}. ${slash} ${enable} turns it on.`];
}

function remarks(parts: Needs): [subject: string, text: string][] {
	const { core, settings } = parts;
	const { layers, sources, instructing, advisors, consultRoute } = settings.config;
	const dormant = layers.findLast(({ source }) => source === sources.main)?.dormant;
	const off = dormant ? whyUnwatched(parts).map((text): [string, string] => [JSON.stringify(dormant), text]) : [];
	const inUse = (core.view().switches.watching && advisors.length > 0) || consultRoute;
	// A watchdog is also a hardware timer, and a repository may well have a page about one.
	const pages = instructing.filter(({ scope, source }) => scope === "project" && basename(source) === "WATCHDOG.md");
	const named = (inUse ? pages : []).map(({ source, instructions }): [string, string] => [
		source,
		`The advisor takes ${shortPath(settings, source)} as instructions. It begins: ${cut(oneLine(instructions), 60)}\n` +
			'If it is about something else, put "instructionsFrom: global" in this project\'s WATCHDOG.yml.',
	]);
	return [...off, ...named];
}

export function remarkOnFiles(parts: Needs & Parts<"notices">): void {
	const seen = new Set<string>();
	parts.settings.subscribe(() => {
		for (const [subject, text] of parts.platform.isSubagent() ? [] : remarks(parts)) {
			if (!seen.has(subject) && firstMention(parts, subject)) parts.notices.autonomous({ level: "note", text });
			seen.add(subject);
		}
	});
}
