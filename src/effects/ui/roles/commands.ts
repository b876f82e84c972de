/** `/subagent` and `/subagents`, with the dashboard. */

import type { AutocompleteItem } from "@earendil-works/pi-tui";
import { isOver, type Task } from "../../../machines/vocabulary.ts";
import { answerOf, runDetails, summaryOf } from "../../advisors/role/dossier.ts";
import type { Roles } from "../../advisors/role/roles.ts";
import { shortPath } from "../../config/describe.ts";
import { suggestion } from "../../config/kinds.ts";
import { BUILT_IN } from "../../config/roles/card.ts";
import { heard } from "../../runtime.ts";
import { type Command, command, completions, firstOnly, firstWord } from "../commands/command.ts";
import { showMenu } from "../panels/menu.ts";
import type { Row } from "../panels/rows.ts";
import { closing, onePage, stay } from "../panels/rows.ts";
import type { Parts, Screen } from "../parts.ts";
import { MODE } from "./mode.ts";
import { runForUser } from "./user-run.ts";
import type { Workspace } from "./workspace.ts";

type Needs = Parts<"core" | "notices" | "platform" | "roles" | "settings" | "workspace">;
/** What the three commands use between them. */
type RoleParts = Needs & Parts<"models">;

export { switchMode } from "./switch.ts";

const NO_RUNS = "This session has no tasks.";

interface RolesAndWorkspace {
	roles: Roles;
	workspace: Workspace;
}

function groupOf(task: Task): string {
	return task.unread ? "Unread" : isOver(task) ? "Earlier" : "Working";
}

function inspect({ parts, ctx }: Screen<Needs>, { roles, workspace }: RolesAndWorkspace, id: string | undefined): void {
	const run = roles.find(id || (roles.tasks().at(-1)?.id ?? ""));
	if (ctx.mode === "tui") workspace.focus(run.id);
	else parts.notices.card({ level: "plain", text: [answerOf(run), ...runDetails(run).facts].join("\n") });
}

async function dashboard(screen: Screen<Needs>, { roles, workspace }: RolesAndWorkspace): Promise<string | undefined> {
	if (roles.tasks().length === 0) return NO_RUNS;
	const { dispatch } = screen.parts.core;
	const rows = (): Row[] =>
		["Unread", "Working", "Earlier"].flatMap((group) =>
			roles
				.tasks()
				.filter((task) => groupOf(task) === group)
				.reverse()
				.map(({ id, plan, status }) => ({
					id,
					label: `${group} › ${id} ${plan.name} · ${status}`,
					value: summaryOf(roles.find(id)),
					about: roles.find(id).task,
					enter: closing(() => inspect(screen, { roles, workspace }, id)),
					keys: {
						a: stay(() => dispatch({ type: "task.acknowledged", task: id })),
						x: stay(() => dispatch({ type: "task.aborted", task: id })),
					},
				})),
		);
	return void (await showMenu(screen, {
		title: "Tasks of roles",
		pages: onePage(rows),
		hint: "enter inspects · a marks read · x aborts · esc closes",
	}));
}

type Subcommand = (screen: Screen<Needs>, loaded: RolesAndWorkspace, id: string) => unknown;

const acknowledge: Subcommand = ({ parts }, { roles, workspace }, id) => {
	if (!id && !workspace.focused) throw new Error("Name the task, or inspect it first.");
	const { id: task } = roles.find(id || (workspace.focused ?? ""));
	parts.core.dispatch({ type: "task.acknowledged", task });
	return `Task ${task} is marked as read.`;
};

const SUBCOMMANDS = new Map<string, Subcommand>([
	["runs", dashboard],
	[
		"list",
		({ parts }, { roles }) =>
			roles
				.tasks()
				.map(
					({ id, plan, status, unread }) =>
						`${id} ${plan.name} · ${status}${unread ? " · unread" : ""} · ${shortPath(parts.settings, plan.artifacts ?? "")}`,
				)
				.join("\n") || NO_RUNS,
	],
	["focus", inspect],
	["view", inspect],
	["main", (_screen, { workspace }) => workspace.focus(undefined)],
	["toggle", (_screen, { workspace }) => workspace.expand("toggle")],
	["expand", (_screen, { workspace }) => workspace.expand(true)],
	["collapse", (_screen, { workspace }) => workspace.expand(false)],
	["ack", acknowledge],
	["dismiss", acknowledge],
	[
		"abort",
		({ parts }, { roles }, id) => {
			const { id: task, status } = roles.find(id);
			return heard(parts.core.dispatch({ type: "task.aborted", task })).verdict
				? `Task ${task} is aborted.`
				: `Task ${task} has already ended as ${status}.`;
		},
	],
]);

async function subagents(screen: Screen<Needs>, args: string): Promise<unknown> {
	const [word, id] = firstWord(args || (screen.ctx.hasUI ? "runs" : "list"));
	const subcommand = SUBCOMMANDS.get(word);
	if (!subcommand)
		throw new Error(
			`/subagents takes ${[...SUBCOMMANDS.keys()].join(", ")}.${suggestion(word, [...SUBCOMMANDS.keys()])}`,
		);
	return subcommand(screen, { roles: await screen.parts.roles(), workspace: await screen.parts.workspace() }, id);
}

function subagent(screen: Screen<Parts<"core" | "notices" | "roles">>, args: string): Promise<string | undefined> {
	const [, quoted, bare, task = ""] = /^(?:"([^"]+)"|(\S+))\s+(\S.*)$/s.exec(args) ?? [];
	const agent = quoted ?? bare;
	if (!screen.parts.core.view().effort.tier)
		throw new Error("Roles are off in this session. /mode low, medium, high or ultra turns them on.");
	if (!agent) throw new Error("/subagent takes advisor, search or the path of a .md card, and then the task.");
	return runForUser(screen, agent, task);
}

export const ROLE_COMMANDS = {
	mode: MODE,
	subagent: command({
		name: "subagent",
		about: "Give a role a task",
		uses: ["core", "notices", "roles"],
		options: firstOnly(...BUILT_IN),
		run: subagent,
	}),
	subagents: command({
		name: "subagents",
		about: "This session's tasks",
		uses: ["core", "notices", "platform", "roles", "settings", "workspace"],
		options: firstOnly(...SUBCOMMANDS.keys()),
		run: subagents,
	}),
} satisfies Record<string, Command<RoleParts>>;

export function completeRoleCommand(
	parts: RoleParts,
	name: keyof typeof ROLE_COMMANDS,
	typed: string,
): AutocompleteItem[] | null {
	return completions(typed, (words) => ROLE_COMMANDS[name].options?.(parts, words) ?? []);
}
