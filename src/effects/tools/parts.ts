/** What the primary's tools are built from. */

import type { Theme, ToolDefinition } from "@earendil-works/pi-coding-agent";
import type { Component } from "@earendil-works/pi-tui";
import type { Roles } from "../advisors/role/roles.ts";
import type { Runs } from "../advisors/runs.ts";
import type { Settings } from "../config/settings.ts";
import type { Ports } from "../ports.ts";

export interface RoleToolParts extends Pick<Ports, "core" | "platform"> {
	settings: Settings;
	roles: () => Promise<Roles>;
}

/** The `advisor` tool starts a consult, or else a role. */
export interface ToolParts extends RoleToolParts {
	runs: Runs;
}

/** How the calls and results of these tools are drawn. */
export interface ToolCards {
	runCall(name: string, args: unknown, theme: Theme): Component;
	runResult(roles: Roles): ToolDefinition["renderResult"];
}
