import type { Platform } from "../../ports.ts";
import type { Connection } from "../host.ts";
import type { OmpSession } from "./session.ts";

/** Oh My Pi abandons a handler after 30 s, and reports that as an error. */
export const LONGEST_WAIT_MS = 25_000;

function caveatsOf(
	{ core, wantedWaitMs }: Connection,
	platform: Platform,
	session: OmpSession | undefined,
): (string | false)[] {
	const { mode, watchers } = core.view();
	if (mode !== "on" || watchers.length === 0 || platform.isSubagent()) return [];
	return [
		!session &&
			"pi-advisor cannot follow the agent's turns on this version of Oh My Pi, so nothing is reviewed " +
				"automatically. It is tested on 18.2.3.",
		session?.isAdvisorEnabled() === true &&
			"Oh My Pi's own advisor and pi-advisor are both running, so the work is reviewed and paid for twice. " +
				`/advisor off stops Oh My Pi's, and /${platform.command} off stops this one.`,
		!platform.isHeadless() &&
			wantedWaitMs() > LONGEST_WAIT_MS &&
			`On Oh My Pi the agent waits ${LONGEST_WAIT_MS / 1000} s at most for a review, whatever ` +
				"delivery.catchUpBlock.capMs says.",
	];
}

export function createCaveats(connection: Connection, platform: Platform): (session: OmpSession | undefined) => void {
	const said = new Set<string>();
	return (session) => {
		for (const text of caveatsOf(connection, platform, session)) {
			if (!text || said.has(text)) continue;
			said.add(text);
			connection.notices.autonomous({ level: "warning", text });
		}
	};
}
