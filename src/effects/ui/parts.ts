/** What commands, panels and the footer are built from. Each names the parts that it uses, and is handed only those. */
import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import type { Auditor } from "../advisors/audit/audit.ts";
import type { RiskyCalls } from "../advisors/risky/calls.ts";
import type { Undo } from "../advisors/risky/undo.ts";
import type { Roles } from "../advisors/role/roles.ts";
import type { Runs } from "../advisors/runs.ts";
import type { Settings } from "../config/settings.ts";
import type { Journal } from "../journal/journal.ts";
import type { Ports } from "../ports.ts";
import type { ProjectRecord } from "../record/record.ts";
import type { Trees } from "../tree/trees.ts";
import type { Workspace } from "./roles/workspace.ts";
import type { Surface } from "./surface.ts";

interface AllParts extends Omit<Ports, "primary"> {
	surface: Surface;
	settings: Settings;
	journal: Journal;
	record: ProjectRecord;
	runs: Runs;
	trees: Pick<Trees, "forkPoint" | "countChanged">;
	/** These load with their first use. */
	calls: () => Promise<RiskyCalls>;
	undo: () => Promise<Undo>;
	auditor: () => Promise<Auditor>;
	roles: () => Promise<Roles>;
	workspace: () => Promise<Workspace>;
}

export type PartName = keyof AllParts;
export type Parts<Name extends PartName> = Pick<AllParts, Name>;

/** What any subcommand of `/advisor` may ask for. Only the table of commands holds all of it. */
export type CommandParts = Omit<AllParts, "surface" | "workspace">;

/** A command's surroundings: its parts, and the context that the host called it with. */
export interface Screen<Needs> {
	parts: Needs;
	ctx: ExtensionContext;
}

export function only<Name extends PartName>(uses: readonly Name[], parts: Parts<Name>): Parts<Name> {
	return Object.fromEntries(uses.map((name) => [name, parts[name]])) as Parts<Name>;
}

/** Makes the way to open a panel. Whoever opens it may hold more parts, and `show` gets only those in `uses`. */
export function panel<Name extends PartName, Rest extends unknown[], Result>(
	uses: readonly Name[],
	show: (screen: Screen<Parts<NoInfer<Name>>>, ...rest: Rest) => Result,
): (screen: Screen<Parts<Name>>, ...rest: Rest) => Result {
	return ({ parts, ctx }, ...rest) => show({ parts: only(uses, parts), ctx }, ...rest);
}
