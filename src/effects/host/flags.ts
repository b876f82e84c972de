/** Our command-line flags. A host knows their values only once every extension has loaded. */
import type { ExtensionAPI } from "@earendil-works/pi-coding-agent";
import type { Platform, ResultFlags } from "../ports.ts";

export const WAIT_FLAG = "advisor-wait";
const FAIL_ON_FLAG = "advisor-fail-on";
const REPORT_FLAG = "advisor-report";

export function registerFlags(pi: ExtensionAPI): Pick<Platform, "hasWaitFlag" | "resultFlags"> {
	pi.registerFlag(WAIT_FLAG, {
		type: "boolean",
		description: "Wait for the advisor's last review, and let the agent fix what it found",
	});
	pi.registerFlag(FAIL_ON_FLAG, {
		type: "string",
		description: "concern or blocker: exit with 3 if such a note is left, and with 4 if the work was not checked",
	});
	pi.registerFlag(REPORT_FLAG, {
		type: "string",
		description: "Write the advisor's verdict and notes to this file, as JSON if it ends in .json, else as Markdown",
	});

	function typed(flag: string): string | undefined {
		const value = pi.getFlag(flag);
		if (typeof value === "string") return value;
		// Oh My Pi drops a flag that has no value, and the run would pass unchecked.
		return process.argv.includes(`--${flag}`) ? "" : undefined;
	}

	function resultFlags(): ResultFlags | undefined {
		const [failOn, report] = [typed(FAIL_ON_FLAG), typed(REPORT_FLAG)];
		return failOn === undefined && report === undefined ? undefined : { failOn, report };
	}

	return { hasWaitFlag: () => pi.getFlag(WAIT_FLAG) === true, resultFlags };
}
