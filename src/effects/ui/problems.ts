/** Shows what is wrong with the settings. Each problem is said once, for as long as it lasts. */
import { MOST_PROBLEMS } from "../config/read-layer.ts";
import { sealNotice } from "../config/sealed.ts";
import { withheldOf } from "../config/trust.ts";
import type { Parts } from "./parts.ts";

export function reportProblems(parts: Parts<"core" | "settings" | "platform" | "notices">): void {
	let reported = new Set<string>();
	let opening = true;
	parts.settings.subscribe(() => {
		const { problems, grants, seals } = parts.settings.config;
		const lines = [...problems];
		const trust = `/${parts.platform.command} trust`;
		const { undoing, others } = withheldOf(grants);
		if (others.length > 0)
			lines.push(`This project asks to ${others.join("; ")}. That is not allowed until you run ${trust}.`);
		// Whoever has just switched a thing off does not want to hear how to undo that.
		if (undoing.length > 0 && opening)
			lines.push(
				`This project asks to ${undoing.join("; ")}. You switched that off, so it stays off unless you run ${trust}.`,
			);
		opening = false;
		const fresh = lines.filter((line) => !reported.has(line));
		reported = new Set(lines);
		const shown = fresh.slice(0, MOST_PROBLEMS);
		if (fresh.length > shown.length) shown.push("There are more problems than these.");
		if (seals.some((seal) => fresh.includes(seal))) shown.push(...sealNotice(parts));
		if (shown.length > 0) parts.notices.autonomous({ level: "warning", text: shown.join("\n") });
	});
}
