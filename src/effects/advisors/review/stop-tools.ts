/** The emergency stop's two tools, for an advisor that was granted `request_stop`. */
import { Type } from "typebox";
import { protectedBy } from "../../base/protected.ts";
import { cut, oneLine } from "../../base/text.ts";
import type { Tool } from "../../model/job.ts";
import { findLast } from "../../transcript/branch.ts";
import { shownSubject } from "../../transcript/call-blocks.ts";
import { callsIn } from "../../transcript/calls.ts";
import type { Run } from "../kind.ts";
import type { WatcherParts } from "../watcher.ts";
import { describeReply } from "./advice-tools.ts";

const REASON_CHARS = 500;

/** Arguments are whole here. The loop cuts the text once it is redacted. */
export function describeCalls(parts: Pick<WatcherParts, "core" | "settings" | "branch">, run: Run): string {
	const { calls = [] } = parts.core.dispatch({ type: "stop.inspected", run: run.id });
	if (calls.length === 0) return "No tool is running.";
	const made = callsIn(findLast(parts.branch, (entry) => callsIn(entry).length > 0));
	const { values, root } = parts.settings.config;
	const isProtected = protectedBy(values["privacy.protectedPaths"], root);
	const lines = calls.map(({ target, call, tool }) => {
		const running = made.find(({ id }) => id === call);
		// Colours stay until redaction, which has to see where they part one word from the next.
		const shown = running ? shownSubject(running, isProtected).replace(/\s+/g, " ").trim() : "";
		return `Running now, targetId ${target}: ${tool}(${shown})`;
	});
	return lines.join("\n");
}

export function stopTools(parts: Pick<WatcherParts, "core" | "settings" | "branch">, run: Run): Tool[] {
	return [
		{
			name: "current_tool",
			description: "Show the agent's running tool calls and their targetIds.",
			parameters: Type.Object({}),
			resultChars: 1000,
			run: () =>
				`${describeCalls(parts, run)}\n${describeReply(parts.core.dispatch({ type: "advice.listed", run: run.id }))}`,
		},
		{
			name: "request_stop",
			description:
				"Abort the agent's run during its only running call. Only for harm in progress: the agent stays stopped until the user returns.",
			parameters: Type.Object({ targetId: Type.String(), reason: Type.String() }),
			run: ({ targetId: target, reason }: { targetId: string; reason: string }) =>
				describeReply(
					parts.core.dispatch({
						type: "stop.requested",
						run: run.id,
						target,
						reason: cut(oneLine(reason), REASON_CHARS),
					}),
				),
		},
	];
}
