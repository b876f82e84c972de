/** A job's tool as the host's loop calls it. The run's chart is asked first, and the result is redacted. */
import type { AgentTool } from "@earendil-works/pi-agent-core";
import { withoutNulls } from "../base/records.ts";
import { messageOf } from "../base/text.ts";
import type { Core } from "../ports.ts";
import type { Redact } from "../transcript/blocks.ts";
import { compose } from "../transcript/blocks.ts";
import type { LoopRun, Tool } from "./job.ts";

const LONGEST_RESULT_CHARS = 16_000;

export function guarded(core: Core, run: LoopRun, tool: Tool, redact: Redact): AgentTool {
	const { name, description, parameters } = tool;
	const outbound = (text: string): Promise<string> =>
		compose(
			[{ texts: [text], render: ([clean = ""]) => clean, keep: true }],
			redact,
			tool.resultChars ?? LONGEST_RESULT_CHARS,
		);
	return {
		name,
		label: name,
		description,
		parameters,
		prepareArguments: withoutNulls,
		async execute(_call, args) {
			run.signal.throwIfAborted();
			if (tool.investigates && core.dispatch({ type: "run.investigating", run: run.id }).verdict !== "go") {
				throw new Error("No investigating rounds are left. Conclude with what you have.");
			}
			try {
				return {
					content: [{ type: "text", text: await outbound(await tool.run(args as never, run.signal)) }],
					details: {},
				};
			} catch (error) {
				throw new Error(await outbound(messageOf(error)));
			}
		},
	};
}
