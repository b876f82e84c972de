import { showDollars } from "../base/amounts.ts";
import { count } from "../base/text.ts";
import type { Ports } from "../ports.ts";
import { shortPath } from "./describe.ts";
import type { Settings } from "./settings.ts";

type Needs = Pick<Ports, "core" | "platform"> & { settings: Settings };

function filesToFix(parts: Needs): string {
	const layers = parts.settings.config.layers.filter(({ seals }) => seals.length > 0);
	return layers.map(({ source }) => shortPath(parts.settings, source)).join(" and ");
}

/** The user cannot tell from a broken file what was salvaged of it. */
function inForce(parts: Needs): string {
	const { values } = parts.settings.config;
	const cap = values["limits.sessionUsd"];
	const spending = cap === null ? "no spending cap" : `a spending cap of ${showDollars(cap)}`;
	const paths = count(values["privacy.protectedPaths"].length, "protected path");
	const zero = cap === 0 ? " A cap that cannot be read counts as $0." : "";
	return `${spending}, ${paths} and redaction ${values["privacy.redact"] ? "on" : "off"}.${zero}`;
}

/** What follows from the mistake and the ways out, or nothing if the settings are sound. */
export function sealNotice(parts: Needs): string[] {
	if (parts.settings.config.seals.length === 0) return [];
	if (!parts.core.view().sealed) return [`Until you fix ${filesToFix(parts)}, the advisor has ${inForce(parts)}`];
	return [
		`The advisor sends nothing by itself until you fix ${filesToFix(parts)}, because a switch, a spending cap or a ` +
			`protection may be lost. Or run /${parts.platform.command} on to go ahead with ${inForce(parts)}`,
	];
}

/** For the tools with which the agent would send the session to another model. */
export function refuseIfSealed(parts: Needs): void {
	if (!parts.core.view().sealed) return;
	throw new Error(
		`Nothing was sent, because the advisor's settings in ${filesToFix(parts)} have a mistake. Do not edit them ` +
			`yourself. Go on without this tool, and tell the user to fix them or to run /${parts.platform.command} on.`,
	);
}
