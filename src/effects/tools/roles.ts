/** The primary's tools for roles. */
import type { AgentToolResult } from "@earendil-works/pi-agent-core";
import type { ToolDefinition } from "@earendil-works/pi-coding-agent";
import { type TSchema, Type } from "typebox";
import type { RoleRequest } from "../advisors/role/assignment.ts";
import type { RunDetails } from "../advisors/role/dossier.ts";
import { answerOf, runDetails } from "../advisors/role/dossier.ts";
import { refuseIfSealed } from "../config/sealed.ts";
import type { RoleToolParts } from "./parts.ts";

type OnProgress = ((partial: AgentToolResult<RunDetails>) => void) | undefined;

const text = (description: string): TSchema => Type.String({ description });
const maybe = (description: string): TSchema => Type.Optional(Type.Boolean({ description }));

export const PARAMETERS = {
	task: text("What to find out or do. It must make sense without this conversation."),
	files: Type.Optional(Type.Array(Type.String(), { description: "Paths to start from. They are named, not sent." })),
	inheritConversation: maybe("Also send a summary of this conversation, with its tool calls."),
	background: maybe("Return a run id at once. You are told at your next step once it has ended."),
};

/** The run as it stands, after its end if `wait`. Escape aborts a run in the foreground, and only ends the wait for any other. */
async function report(
	parts: RoleToolParts,
	id: string,
	wait: boolean,
	signal: AbortSignal | undefined,
	onUpdate: OnProgress,
): Promise<AgentToolResult<RunDetails>> {
	const roles = await parts.roles();
	const now = (): AgentToolResult<RunDetails> => ({
		content: [{ type: "text", text: answerOf(roles.find(id)) }],
		details: runDetails(roles.find(id)),
	});
	const { id: task, feed, plan } = roles.find(id);
	if (wait) {
		onUpdate?.(now());
		const stop = feed.subscribe(() => onUpdate?.(now()));
		await roles.ended(task, signal).finally(stop);
		if (signal?.aborted && !plan.background) parts.core.dispatch({ type: "task.aborted", task });
	}
	parts.core.dispatch({ type: "task.reported", task });
	const result = now();
	if (!["queued", "running", "completed"].includes(result.details.status)) throw new Error(answerOf(roles.find(id)));
	return result;
}

export async function runRole(
	parts: RoleToolParts,
	request: RoleRequest,
	signal: AbortSignal | undefined,
	onUpdate: OnProgress,
): Promise<AgentToolResult<RunDetails>> {
	refuseIfSealed(parts);
	return report(parts, await (await parts.roles()).start(request), !request.background, signal, onUpdate);
}

function tool<Input>(
	name: string,
	description: string,
	parameters: Record<string, TSchema>,
	run: (args: Input, signal: AbortSignal | undefined, onUpdate: OnProgress) => Promise<AgentToolResult<RunDetails>>,
): ToolDefinition {
	return {
		name,
		label: name,
		description,
		parameters: Type.Object(parameters),
		execute: (_call, args, signal, onUpdate) => run(args as Input, signal, onUpdate),
	};
}

const { task, files, inheritConversation, background } = PARAMETERS;
const id = text("The run id.");

export const ROLE_TOOLS = {
	search: (parts: RoleToolParts) =>
		tool<RoleRequest>(
			"search",
			"Have a read-only role survey code that you will not edit, and return paths and conclusions. Read the main call path, and any file that you will change, yourself.",
			{ task, root: Type.Optional(text("Another folder to search.")), files, background },
			({ task, root, files, background }, ...rest) =>
				runRole(parts, { agent: "search", task, root, files, background }, ...rest),
		),
	subagent: (parts: RoleToolParts) =>
		tool<RoleRequest>(
			"subagent",
			"Run a role card on a task.",
			{
				agent: text("The path of a .md role card, or advisor or search."),
				task,
				files,
				inheritConversation,
				background,
				includeDiff: maybe("Also send the working tree's diff against HEAD."),
				writeScope: Type.Optional(
					Type.Array(Type.String(), { description: "Globs outside of which it may not write." }),
				),
				maxTurns: Type.Optional(Type.Number({ description: "Turns after which it wraps up with what it has." })),
			},
			(request, ...rest) => runRole(parts, { ...request, root: undefined }, ...rest),
		),
	subagent_result: (parts: RoleToolParts) =>
		tool<{ id: string; wait?: boolean }>(
			"subagent_result",
			"Get a run's answer, or its status if it has not ended.",
			{ id, wait: maybe("Wait for its end.") },
			(args, ...rest) => report(parts, args.id, args.wait === true, ...rest),
		),
	subagent_send: (parts: RoleToolParts) =>
		tool<{ id: string; message: string; wait?: boolean }>(
			"subagent_send",
			"Steer a run that is working, or continue a completed one with a fresh turn budget.",
			{ id, message: text("What to tell it."), wait: maybe("Wait for its answer.") },
			async (args, ...rest) => {
				refuseIfSealed(parts);
				await (await parts.roles()).send(args.id, args.message, !args.wait);
				return report(parts, args.id, args.wait === true, ...rest);
			},
		),
};
