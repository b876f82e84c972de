/** A run that the user starts by command. Its answer is shown to them, and the primary is not told of it. */
import { isOver } from "../../../machines/vocabulary.ts";
import { WHOLE_WORK } from "../../advisors/consult-route.ts";
import type { RoleRequest } from "../../advisors/role/assignment.ts";
import { answerOf } from "../../advisors/role/dossier.ts";
import type { Roles } from "../../advisors/role/roles.ts";
import type { Parts, Screen } from "../parts.ts";

type Needs = Parts<"core" | "notices" | "roles">;

async function showAnswer({ core, notices }: Needs, roles: Roles, id: string): Promise<void> {
	await roles.ended(id);
	// The session may have ended, or the host may have moved to another.
	if (!roles.tasks().some((task) => task.id === id && isOver(task) && task.status !== "interrupted")) return;
	const run = roles.find(id);
	const { name, model } = run.plan;
	const text = answerOf(run);
	if (run.status !== "completed") notices.card({ level: "warning", text });
	else notices.card({ level: "report", text, model, ...(name !== "advisor" && { title: `Answer of ${name}` }) });
	core.dispatch({ type: "task.acknowledged", task: id });
}

/** Where there is an editor, it returns once the run has started, so that the editor stays free. */
export async function runForUser(
	{ parts, ctx }: Screen<Needs>,
	agent: string,
	task: string,
	more: Partial<RoleRequest> = {},
): Promise<string | undefined> {
	const roles = await parts.roles();
	const includeDiff = agent.toLowerCase() === "advisor";
	const id = await roles.start({ agent, task, includeDiff, background: true, ...more });
	const { name, model } = roles.find(id).plan;
	const shown = showAnswer(parts, roles, id).catch(parts.notices.crashed);
	return ctx.hasUI ? `Started task ${id}: ${name} on ${model}.` : void (await shown);
}

/** `/advise`, where the tier's advisor runs on a runtime provider's own model and so can answer only as a role. */
export function adviseOnProvider(
	screen: Screen<Needs & Parts<"platform">>,
	destination: string | undefined,
	question: string | undefined,
): Promise<string | undefined> {
	if (destination && destination !== "show") {
		throw new Error(
			"Nothing was sent. The tier's advisor runs on a runtime provider, whose answer can only be shown to you: " +
				`/advise show. For ${destination}, choose a model: /${screen.parts.platform.command} model consult`,
		);
	}
	return runForUser(screen, "advisor", question ?? WHOLE_WORK.task, { inheritConversation: true });
}
