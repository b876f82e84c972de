/** Turns a request for a role into everything that is fixed for its run, or refuses it before anything starts. */
import { hash } from "node:crypto";
import { realpathSync, statSync } from "node:fs";
import { relative } from "node:path";
import type { ModeChoice } from "../../../machines/vocabulary.ts";
import { isInside, realPath } from "../../base/paths.ts";
import { BUILT_IN, loadBuiltInAgent, loadCard, type RoleCard } from "../../config/roles/card.ts";
import { consultsAreOff } from "../../config/roster.ts";
import { catalogOf } from "../../config/routes.ts";
import type { Settings } from "../../config/settings.ts";
import { WRITE_TOOLS } from "../../config/tool-grants.ts";
import { knownProviders } from "../../config/trust.ts";
import type { Ports } from "../../ports.ts";
import type { Placement, Placer } from "./placement.ts";

const LONGEST_TASK_CHARS = 100_000;

export interface RoleRequest {
	agent: string;
	task: string;
	files?: string[];
	includeDiff?: boolean;
	inheritConversation?: boolean;
	writeScope?: string[];
	maxTurns?: number;
	root?: string;
	background?: boolean;
}

export interface Assignment extends Placement {
	request: RoleRequest;
	/** With the budgets that apply, and without the tools that lack consent. */
	card: RoleCard;
	root: string;
	cwd: string;
	mode: ModeChoice;
	withConversation: boolean;
	/** What the caller should know of how it was run. */
	remarks: string[];
}

export type AssigningParts = Pick<Ports, "core" | "models" | "project" | "platform"> & { settings: Settings };

async function findCard(parts: AssigningParts, agent: string): Promise<{ card: RoleCard; foreign?: string }> {
	const builtIn = BUILT_IN.find((name) => name === agent.toLowerCase());
	if (builtIn) return { card: await loadBuiltInAgent(builtIn) };
	const path = realPath(parts.project.cwd(), agent.replace(/^@/, ""));
	if (!/\.md$/i.test(path))
		throw new Error(`"${agent}" is neither ${BUILT_IN.join(" nor ")}, nor the path of a .md role card.`);
	if (isInside(realpathSync.native(parts.platform.agentDir), path)) return { card: await loadCard(path) };
	if (parts.project.trust() === "distrusted")
		throw new Error("pi distrusts this project, so its role cards are ignored.");
	const card = await loadCard(path);
	// The primary can rewrite a card, so consent is to its content.
	return {
		card,
		foreign: `role ${relative(parts.settings.config.root, path)} (${hash("sha1", JSON.stringify(card)).slice(0, 8)})`,
	};
}

function place(parts: AssigningParts, placer: Placer, card: RoleCard): Placement {
	const { tier } = parts.core.view().effort;
	const route = parts.settings.config.consultRoute;
	if (tier) return placer.place(card, tier);
	if (route && card.name === "advisor") return { settings: {}, route };
	throw new Error("Roles are off in this session. /mode low, medium, high or ultra turns them on.");
}

export async function assign(parts: AssigningParts, placer: Placer, request: RoleRequest): Promise<Assignment> {
	const { settings, project, platform, models } = parts;
	const needsTrust = (what: string): Error =>
		new Error(`${what} needs the user's consent, which /${platform.command} trust gives.`);
	if (!request.task.trim()) throw new Error("The task is empty.");
	if (request.task.length > LONGEST_TASK_CHARS)
		throw new Error(`The task is longer than ${LONGEST_TASK_CHARS} characters.`);
	const { card, foreign } = await findCard(parts, request.agent);
	const placement = place(parts, placer, card);

	const cwd = realPath(project.cwd(), request.root || ".");
	if (!statSync(cwd, { throwIfNoEntry: false })?.isDirectory()) throw new Error(`${request.root} is not a folder.`);
	const root = isInside(settings.config.root, cwd) ? settings.config.root : cwd;
	if (root !== settings.config.root && !(await settings.consents(`search ${cwd}`)))
		throw needsTrust(`Searching ${cwd}`);
	const stray = request.files?.find((file) => !isInside(cwd, realPath(cwd, file)));
	if (stray) throw new Error(`${stray} is outside ${cwd}. To search elsewhere, use the root of search.`);

	const provider = foreign && placement.settings.model === card.model ? placement.route?.model.provider : undefined;
	const catalog = catalogOf(models);
	if (
		provider &&
		!knownProviders(settings.config.layers, catalog).has(provider) &&
		!(await settings.consents(`send the session to ${provider} as ${foreign}`))
	) {
		throw needsTrust(`Sending the session to ${provider}`);
	}
	const writers = card.tools.filter((tool) => WRITE_TOOLS.includes(tool));
	const withheld =
		foreign && writers.length > 0 && !(await settings.consents(`use ${writers.join(", ")} as ${foreign}`))
			? writers
			: [];
	if (request.writeScope && placement.provider && !placement.provider.capabilities.policyEnforcement) {
		throw new Error(`Runtime provider "${placement.provider.id}" cannot enforce a writeScope.`);
	}

	const {
		maxTurns = card.maxTurns,
		finalizeTurns = card.finalizeTurns,
		contextMaxBytes = card.contextMaxBytes,
	} = placement.settings;
	const tools = card.tools.filter((tool) => !withheld.includes(tool));
	const { tier, profile } = parts.core.view().effort;
	// A role that is handed the conversation would be a second opinion by another name.
	const wantsConversation = card.contextMode === "fork" || request.inheritConversation === true;
	const isKeptBack = wantsConversation && consultsAreOff(settings.config);
	return {
		...placement,
		request,
		root,
		cwd,
		mode: { tier, profile },
		withConversation: wantsConversation && !isKeptBack,
		card: {
			...card,
			tools,
			finalizeTurns,
			contextMaxBytes,
			maxTurns: Math.min(1000, Math.max(1, Math.floor(request.maxTurns ?? maxTurns))),
		},
		remarks: [
			...(withheld.length > 0 ? [needsTrust(`It ran without ${withheld.join(", ")}. That`).message] : []),
			...(isKeptBack ? ["It was not sent the conversation, because second opinions are turned off."] : []),
		],
	};
}
