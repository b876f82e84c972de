/** Picks a model and a thinking level, and saves the choice for the session, the project or the user. */
import type { ThinkingLevel } from "@earendil-works/pi-agent-core";
import { getSupportedThinkingLevels } from "@earendil-works/pi-ai";
import { CONSULTANT } from "../../../machines/vocabulary.ts";
import { TheAdvisor, theAdvisor } from "../../../machines/wording.ts";
import { shortPath } from "../../config/describe.ts";
import { type Scope, THIS_SESSION } from "../../config/layer.ts";
import { FOLLOW_CHAT, nameOf, splitChain, splitLevel } from "../../config/routes.ts";
import { fileOf, saveEntry, saveSetting } from "../../config/save.ts";
import type { HostModel } from "../../ports.ts";
import { answering } from "../answering.ts";
import { type Parts, panel, type Screen } from "../parts.ts";
import { whyUnwatched } from "../remarks.ts";
import { choose, showMenu } from "./menu.ts";
import type { Row } from "./rows.ts";
import { closing, onePage, stay } from "./rows.ts";

const USES = ["core", "notices", "platform", "settings"] as const;
type Needs = Parts<(typeof USES)[number]>;

export type ModelScope = Scope | "session";

export const SCOPE_NAMES: Record<ModelScope, string> = {
	session: "this session",
	project: "this project",
	user: "user default",
};

const NEXT_SCOPE: Record<ModelScope, ModelScope> = { project: "user", user: "session", session: "project" };

const REMOVALS: Record<ModelScope, string> = {
	session: "Use saved advisor default",
	project: "Use my user default",
	user: "No saved model",
};

/** The selector that stands at one scope, if any does. */
export function selectorAt(parts: Needs, id: string, scope: ModelScope): string | undefined {
	if (scope === "session") return new Map(Object.entries(parts.core.view().sessionModels)).get(id);
	const layers = parts.settings.config.layers.filter((layer) => layer.scope === scope);
	if (id === CONSULTANT)
		return layers.map(({ values }) => values["consult.model"]).findLast((model) => model !== undefined) ?? undefined;
	const entry = layers.flatMap(({ entries }) => entries).findLast((candidate) => candidate.id === id);
	return entry?.values.model ?? layers.findLast(({ values }) => values.model !== undefined)?.values.model;
}

/** `undefined` removes the choice at that scope. Returns what to tell the user. */
export async function saveModel(
	parts: Needs,
	id: string | undefined,
	scope: ModelScope,
	selector: string | undefined,
): Promise<string> {
	const before = parts.settings.config;
	const advisor = before.advisors.find((candidate) => candidate.id === id);
	const listed = before.layers.some((layer) => layer.scope === scope && layer.entries.some((entry) => entry.id === id));
	let source = THIS_SESSION;
	if (scope === "session") {
		parts.core.dispatch({ type: "user.choseModel", advisorId: id ?? "", selector: selector ?? null });
		await parts.settings.reload();
	} else if (id === CONSULTANT) source = await saveSetting(parts.settings, scope, "consult.model", selector);
	else if (advisor?.source && (listed || scope === "project"))
		source = await saveEntry(parts.settings, scope, advisor.name, "model", selector);
	else source = await saveSetting(parts.settings, scope, "model", selector);

	const { advisors, consultRoute, sources } = parts.settings.config;
	const affected = advisors.filter((other) => id === undefined || other.id === id);
	const users =
		id === CONSULTANT
			? [{ name: "Second opinions", route: consultRoute, from: sources["consult.model"] }]
			: affected.map(({ name, routes, sources, source: listedIn }) => ({
					name: TheAdvisor(name),
					route: routes[0],
					// An entry with no model replaces one that has the model which was just saved.
					from: sources.model ?? (selector && listedIn),
				}));
	const lines = users.map(({ name, route, from }) => {
		const using = `${name}: ${route?.id ?? "no model"}`;
		if (!from || from === source) return `${using}.`;
		return `${using}, as set in ${shortPath(parts.settings, from)}${selector ? ", which overrides your choice" : ""}.`;
	});
	return [
		...lines,
		scope === "session" ? "This lasts for this session." : `Saved in ${shortPath(parts.settings, source)}.`,
		...(id === CONSULTANT ? [] : whyUnwatched(parts)),
	].join("\n");
}

function priceOf({ cost }: HostModel): string {
	return cost.input + cost.output === 0
		? "no price listed"
		: `$${+cost.input.toFixed(3)} / $${+cost.output.toFixed(3)}`;
}

export interface ModelQuestion {
	title: string;
	/** The selector that is ticked. */
	saved: string | undefined;
	/** The row that removes the choice. Without it, a model must be chosen. */
	removal?: Pick<Row, "label" | "about">;
	/** Where the answer is saved, if the user may change that. `saved` and `removal` are read again after a change. */
	place?: { describe(): string; change(): void };
}

/** Nothing if the user backs out, and no selector if they chose the removal. */
async function modelListPanel(
	screen: Screen<Needs & Parts<"models">>,
	question: ModelQuestion,
): Promise<{ selector?: string } | undefined> {
	const { ctx } = screen;
	const { models } = screen.parts;
	const { title, place } = question;
	const savedPin = (): ReturnType<typeof splitLevel> => splitLevel(splitChain(question.saved ?? "")[0] ?? "");
	let pinned = savedPin();
	const levels = new Map<string, ThinkingLevel | undefined>([[pinned.name, pinned.level]]);
	const changePlace = stay(() => {
		place?.change();
		pinned = savedPin();
		if (!levels.has(pinned.name)) levels.set(pinned.name, pinned.level);
	});

	let chosen: { selector?: string } | undefined;

	function modelRow(name: string, model: HostModel | undefined, label: string): Row {
		const offered = model?.reasoning ? getSupportedThinkingLevels(model) : [];
		const cycle = [...new Set([undefined, ...offered, name === pinned.name ? pinned.level : undefined])];
		const turn = (step: number): Row["enter"] =>
			stay(() => levels.set(name, cycle.at((cycle.indexOf(levels.get(name)) + step) % cycle.length)));
		const badge = levels.get(name) ? `reasoning · ${levels.get(name)}` : model?.reasoning ? "reasoning" : "";
		const askLevel = (): Promise<{ level?: ThinkingLevel } | undefined> =>
			choose(
				screen,
				"Thinking level",
				cycle.map((level) => ({ label: level ?? "inherit", is: { level } })),
			);
		return {
			label,
			value: [badge, model && priceOf(model)].filter(Boolean).join(" · "),
			about:
				model &&
				`${model.name} · ${Math.round(model.contextWindow / 1000)}k context · prices are per million tokens in and out`,
			current: name === pinned.name,
			keys: { t: turn(1), "shift+t": turn(-1) },
			enter: closing(async () => {
				const answer = ctx.mode === "tui" || cycle.length === 1 ? { level: levels.get(name) } : await askLevel();
				if (answer) chosen = { selector: answer.level ? `${name}:${answer.level}` : name };
			}),
		};
	}

	const available = models.available();
	const rows = (): Row[] => [
		...(question.removal
			? [{ ...question.removal, current: question.saved === undefined, enter: closing(() => (chosen = {})) }]
			: []),
		modelRow(FOLLOW_CHAT, models.chat().model, "Follow Pi chat model"),
		...available.map((model) => modelRow(nameOf(model), model, nameOf(model))),
		...(place && ctx.mode !== "tui" ? [{ label: "Change where it is saved", enter: changePlace }] : []),
	];
	await showMenu(screen, {
		title,
		pages: onePage(rows),
		search: "modal",
		hint: `enter picks · ${place ? "tab changes where it saves · " : ""}t/T thinking · / search · esc`,
		...(place && { banner: place.describe, keys: { tab: changePlace } }),
	});
	return chosen;
}

export const chooseModel = panel([...USES, "models"], modelListPanel);

/** Says where a choice would go, and whether it would count here. */
function placeOf(parts: Needs, id: string, scope: ModelScope): string {
	if (scope === "session") return "Lasts for this session only. No settings file is changed.";
	const fileAt = (at: Scope): string => shortPath(parts.settings, fileOf(parts.settings, at, "yml"));
	const place =
		scope === "user"
			? `Saves for all your projects, in ${fileAt("user")}.`
			: `Saves for this project, in ${fileAt("project")}, which may get committed.`;
	if (selectorAt(parts, id, "session")) return `${place}\nThe model chosen for this session wins over it.`;
	if (scope === "user" && selectorAt(parts, id, "project")) return `${place}\nThis project's own model wins over it.`;
	return place;
}

async function modelPickerPanel(
	screen: Screen<Needs & Parts<"models">>,
	id: string,
	firstScope: ModelScope,
): Promise<void> {
	const { parts } = screen;
	let scope = firstScope;
	const name = parts.settings.config.advisors.find((advisor) => advisor.id === id)?.name ?? id;
	const chosen = await chooseModel(screen, {
		title: `Model for ${id === CONSULTANT ? "second opinions" : theAdvisor(name)}`,
		get saved() {
			return selectorAt(parts, id, scope);
		},
		get removal() {
			return { label: REMOVALS[scope], about: "Removes the choice from the place that is named above." };
		},
		place: { describe: () => placeOf(parts, id, scope), change: () => (scope = NEXT_SCOPE[scope]) },
	});
	if (chosen) await answering(parts, () => saveModel(parts, id, scope, chosen.selector));
}

export const pickModel = panel([...USES, "models"], modelPickerPanel);
