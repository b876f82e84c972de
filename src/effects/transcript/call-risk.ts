/** Says whether a call of any tool deserves a look before it runs. */
import { riskOf } from "../shell/risk.ts";
import type { Call } from "./call.ts";

export interface CallRisk {
	/** Fixed text such as "a forced push", which never quotes the call. */
	label: string;
	/** The text of each risky simple command or stretch of code. */
	parts: string[];
}

export interface RiskOptions {
	ownPatterns: readonly string[];
	/** Whether there is a file or folder at a path, which is absolute or relative to the session's folder. */
	exists(path: string): boolean;
}

export function riskOfCall(call: Call, options: RiskOptions): CallRisk | undefined {
	if (call.command === undefined) return undefined;
	const label = riskOf(call.command, options.ownPatterns);
	return label === undefined ? undefined : { label, parts: [call.command] };
}
