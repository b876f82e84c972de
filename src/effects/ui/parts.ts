/** What commands, panels and the footer are built from. Each file names the parts that it uses. */
import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import type { Auditor } from "../advisors/audit/audit.ts";
import type { RiskyCalls } from "../advisors/risky/calls.ts";
import type { Roles } from "../advisors/role/roles.ts";
import type { Runs } from "../advisors/runs.ts";
import type { Settings } from "../config/settings.ts";
import type { Journal } from "../journal/journal.ts";
import type { Ports } from "../ports.ts";
import type { ProjectRecord } from "../record/record.ts";
import type { Workspace } from "./roles/workspace.ts";
import type { Surface } from "./surface.ts";

interface All extends Omit<Ports, "primary"> {
	surface: Surface;
	settings: Settings;
	journal: Journal;
	record: ProjectRecord;
	runs: Runs;
	/** These load with their first use. */
	calls: () => Promise<RiskyCalls>;
	auditor: () => Promise<Auditor>;
	roles: () => Promise<Roles>;
	workspace: () => Promise<Workspace>;
}

export type Parts<Name extends keyof All> = Pick<All, Name>;

/** A command's surroundings: its parts, and the context that the host called it with. */
export interface Screen<Needs> {
	parts: Needs;
	ctx: ExtensionContext;
}
