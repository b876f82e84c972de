/** The parts of one session's extension. They refer to each other, so each takes the whole and reads it late. */
import type { Settings } from "./config/settings.ts";
import type { Host } from "./host/host.ts";
import type { Journal } from "./journal/journal.ts";
import type { Runs } from "./advisors/runs.ts";
import type { Roles } from "./advisors/role/roles.ts";
import type { Runtime } from "./runtime.ts";
import type { Notices } from "./ui/notices.ts";

export interface App {
	readonly host: Host;
	readonly runtime: Runtime;
	readonly settings: Settings;
	readonly runs: Runs;
	readonly notices: Notices;
	readonly journal: Journal;
	/** Loads with its first use. */
	readonly roles: () => Promise<Roles>;
}
