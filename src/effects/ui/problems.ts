/** Shows what is wrong with the settings. Each problem is said once, for as long as it lasts. */
import { MOST_PROBLEMS } from "../config/read-layer.ts";
import { sealNotice } from "../config/sealed.ts";
import type { Parts } from "./parts.ts";

export function reportProblems(parts: Parts<"core" | "settings" | "platform" | "notices">): void {
	let reported = new Set<string>();
	parts.settings.subscribe(() => {
		const { problems, grants, seals } = parts.settings.config;
		const withheld = [...grants].filter(([, allowed]) => !allowed).map(([grant]) => grant);
		const lines = [...problems];
		if (withheld.length > 0) {
			const { command } = parts.platform;
			lines.push(`This project asks to ${withheld.join("; ")}. It goes without until you run /${command} trust.`);
		}
		const fresh = lines.filter((line) => !reported.has(line));
		reported = new Set(lines);
		const shown = fresh.slice(0, MOST_PROBLEMS);
		if (fresh.length > shown.length) shown.push("There are more problems than these.");
		if (seals.some((seal) => fresh.includes(seal))) shown.push(...sealNotice(parts));
		if (shown.length > 0) parts.notices.autonomous({ level: "warning", text: shown.join("\n") });
	});
}
