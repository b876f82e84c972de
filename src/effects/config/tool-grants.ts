import { cut } from "../base/text.ts";
import type { ProjectTool } from "../ports.ts";
import { fold } from "./kinds.ts";

export type Grant = ProjectTool | "request_stop";

export const WRITE_TOOLS: readonly Grant[] = ["edit", "write", "bash"];

const NAMES = new Map<string, Grant>([
	["read", "read"],
	["grep", "grep"],
	["search", "grep"],
	["find", "find"],
	["glob", "find"],
	["edit", "edit"],
	["write", "write"],
	["bash", "bash"],
	["requeststop", "request_stop"],
]);

export function grantOf(name: string): Grant | undefined {
	return NAMES.get(fold(name));
}

export function readGrants(names: string[], report: (problem: string) => void): Grant[] {
	const unknown = names.filter((name) => !grantOf(name));
	if (unknown.length > 0) report(`advisors here have no tool called ${cut(unknown.join(", "), 200)}.`);
	const grants = [...new Set(names.flatMap((name) => grantOf(name) ?? []))];
	// A list that only names another host's tools still asks for an advisor that can look things up.
	return grants.length === 0 && unknown.length > 0 ? ["read", "grep", "find"] : grants;
}
