/** What the user and the agent are told while a mistake in the settings keeps everything automatic off. */
import { viewOf } from "../../machines/views.ts";
import type { App } from "../app.ts";
import { count } from "../base/text.ts";
import { shortPath } from "./describe.ts";
import { dollars } from "../ui/status-row.ts";

function filesToFix(app: App): string {
	const layers = app.settings.config.layers.filter(({ seals }) => seals.length > 0);
	return layers.map(({ source }) => shortPath(app, source)).join(" and ");
}

/** The user cannot tell from a broken file what was salvaged of it. */
function inForce(app: App): string {
	const { values } = app.settings.config;
	const cap = values["limits.sessionUsd"];
	const spending = cap === null ? "no spending cap" : `a spending cap of ${dollars(cap)}`;
	const paths = count(values["privacy.protectedPaths"].length, "protected path");
	const zero = cap === 0 ? " A cap that cannot be read counts as $0." : "";
	return `${spending}, ${paths} and redaction ${values["privacy.redact"] ? "on" : "off"}.${zero}`;
}

/** What follows from the mistake and the ways out, or nothing if the settings are sound. */
export function sealNotice(app: App): string[] {
	if (app.settings.config.seals.length === 0) return [];
	if (!viewOf(app.runtime.state).sealed) return [`Until you fix ${filesToFix(app)}, the advisor has ${inForce(app)}`];
	return [
		`The advisor sends nothing by itself until you fix ${filesToFix(app)}, because a switch, a spending cap or a ` +
			`protection may be lost. Or run /${app.host.command} on to go ahead with ${inForce(app)}`,
	];
}

/** For the tools with which the agent would send the session to another model. */
export function refuseIfSealed(app: App): void {
	if (!viewOf(app.runtime.state).sealed) return;
	throw new Error(
		`Nothing was sent, because the advisor's settings in ${filesToFix(app)} have a mistake. Do not edit them ` +
			`yourself. Go on without this tool, and tell the user to fix them or to run /${app.host.command} on.`,
	);
}
