import { CONSULTANT } from "../../../machines/vocabulary.ts";
import { count } from "../../base/text.ts";
import { shortPath, showSetting, showValue } from "../../config/describe.ts";
import type { Scope } from "../../config/layer.ts";
import { saveSetting } from "../../config/save.ts";
import { DEFAULTS, type Key, keysAt, WATCHDOG_KEYS } from "../../config/table.ts";
import { setSubagents, switchTo } from "../commands/session.ts";
import { type Parts, panel, type Screen } from "../parts.ts";
import { routeRows } from "../roles/route-rows.ts";
import { settingRow } from "./edit-setting.ts";
import { showInbox } from "./inbox.ts";
import { showMenu } from "./menu.ts";
import { type ModelScope, pickModel, SCOPE_NAMES, selectorAt } from "./model-picker.ts";
import { editRoster } from "./roster.ts";
import type { Row } from "./rows.ts";
import { leave, onePage, stay } from "./rows.ts";
import { showStream } from "./stream.ts";

const USES = [
	"branch",
	"core",
	"journal",
	"models",
	"notices",
	"platform",
	"record",
	"roles",
	"runs",
	"settings",
] as const;
type Needs = Parts<(typeof USES)[number]>;

/** The other settings of roles are routes, or belong to `/mode`. */
const ROLE_KEYS: Key[] = ["autoActivate", "artifactsDir", "retentionDays", "maxRuns"];

function sessionRows(screen: Screen<Needs>): Row[] {
	const { parts } = screen;
	const { mode, inbox } = parts.core.view();
	const on = mode === "on" || mode === "paused";
	const { subagents } = parts.settings.config.values;
	return [
		{
			label: "Advisor ON/OFF now",
			value: showValue(on),
			about: "Lasts until you quit. The pages Project and User defaults save it.",
			enter: stay(() => switchTo(parts, !on)),
		},
		{
			label: "Paused",
			value: showValue(mode === "paused"),
			about: "While paused, nothing is reviewed or sent, and the inbox is kept.",
			enter: stay(() => parts.core.dispatch({ type: mode === "paused" ? "user.resumed" : "user.paused" })),
		},
		{
			label: "In subagents now",
			value: showValue(subagents),
			about: "For subagents that this process starts.",
			enter: stay(() => setSubagents(parts, !subagents)),
		},
		{
			label: "Inbox",
			value: count(inbox.length, "note"),
			about: "Read, send or dismiss waiting notes.",
			enter: leave(() => showInbox(screen)),
		},
		{
			label: "Stream",
			about: "Exactly what an advisor was sent, and what it did.",
			enter: leave(() => showStream(screen, "")),
		},
	];
}

function modelRows(screen: Screen<Needs>): Row[] {
	const { advisors, consultRoute, sources } = screen.parts.settings.config;
	const users = [
		...advisors.map(({ id, name, routes, sources }) => ({
			id,
			name,
			route: routes[0],
			from: sources.model ?? "the chat",
		})),
		{ id: CONSULTANT, name: "second opinion", route: consultRoute, from: sources["consult.model"] ?? "nowhere" },
	];
	return users.flatMap(({ id, name, route, from }) =>
		(Object.keys(SCOPE_NAMES) as ModelScope[]).map((scope) => ({
			label: `${name} model · ${SCOPE_NAMES[scope]}`,
			value: selectorAt(screen.parts, id, scope) ?? "not set",
			about: route ? `In use: ${route.id}, from ${shortPath(screen.parts.settings, from)}.` : "No model is in use.",
			enter: leave(() => pickModel(screen, id, scope)),
		})),
	);
}

function tableRows(screen: Screen<Needs>, scope: Scope, keys: Key[]): Row[] {
	const { parts } = screen;
	const { layers, values, sources } = parts.settings.config;
	return keys.map((key) => {
		const layer = layers.findLast(
			(candidate) => key in candidate.values && (scope === "project" || candidate.scope === "user"),
		);
		const winner = sources[key];
		const overridden =
			winner && winner !== layer?.source
				? ` Here ${shortPath(parts.settings, winner)} makes it ${showSetting(key, values[key])}.`
				: "";
		return settingRow(screen, {
			key,
			value: layer ? layer.values[key] : DEFAULTS[key],
			origin: `From ${layer ? shortPath(parts.settings, layer.source) : "the default"}.${overridden}`,
			save: (value) => saveSetting(parts.settings, scope, key, value),
		});
	});
}

function fileRows(screen: Screen<Needs>, scope: Scope): Row[] {
	const roster = {
		label: "Advisors and instructions",
		about: "Add, change or remove named advisors.",
		enter: leave(() => editRoster(screen, scope)),
	};
	return tableRows(screen, scope, WATCHDOG_KEYS).toSpliced(1, 0, roster);
}

async function settingsPanel(screen: Screen<Needs>, firstPage?: string): Promise<void> {
	await screen.parts.settings.reload();
	const routes = routeRows(screen);
	await showMenu(screen, {
		title: "Advisor settings",
		firstPage,
		search: "always",
		hint: "type to search · tab pages · enter changes · del resets · esc closes",
		pages: () => [
			{ name: "Session", rows: sessionRows(screen) },
			{ name: "Models", rows: modelRows(screen) },
			{ name: "Project", rows: fileRows(screen, "project") },
			{ name: "User defaults", rows: fileRows(screen, "user") },
			{ name: "Display", rows: tableRows(screen, "user", keysAt("display")) },
			{ name: "Advanced", rows: tableRows(screen, "user", keysAt("advanced")) },
			{ name: "Roles", rows: [...routes(), ...tableRows(screen, "user", ROLE_KEYS)] },
		],
	});
}

export const showSettings = panel(USES, settingsPanel);

/** What `/advisor ui` has beside the Display page. */
const DELIVERY_GROUPS: [title: string, prefix: string][] = [
	["Severity definitions", "severities."],
	["Hold", "delivery.holdHighSeverity"],
	["Catch-up block", "delivery.catchUpBlock."],
	["Self-compaction", "context.compactAtPercent"],
];

async function interfacePanel(screen: Screen<Needs>): Promise<void> {
	await screen.parts.settings.reload();
	const grouped = ([title, prefix]: [string, string]): Row[] => {
		const keys = keysAt("advanced").filter((key) => key.startsWith(prefix));
		return tableRows(screen, "user", keys).map((row) => ({ ...row, label: `${title} › ${row.label}` }));
	};
	await showMenu(screen, {
		title: "Advisor display and delivery",
		search: "always",
		hint: "type to search · enter changes · del resets · esc closes",
		pages: onePage(() => [...tableRows(screen, "user", keysAt("display")), ...DELIVERY_GROUPS.flatMap(grouped)]),
	});
}

export const showInterface = panel(USES, interfacePanel);
