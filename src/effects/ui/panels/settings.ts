/** The settings overlay. Its pages are the settings table, grouped by where a value is saved. */
import { viewOf } from "../../../machines/views.ts";
import { CONSULTANT } from "../../../machines/vocabulary.ts";
import type { Scope } from "../../config/layer.ts";
import { saveSetting } from "../../config/save.ts";
import { DEFAULTS, type Key, keysAt, WATCHDOG_KEYS } from "../../config/table.ts";
import { count } from "../../base/text.ts";
import { setSubagents, switchTo } from "../commands/session.ts";
import { shortPath, showValue } from "../../config/describe.ts";
import { settingRow } from "./edit-setting.ts";
import { showInbox } from "./inbox.ts";
import { leave, type Row, type Screen, showMenu, stay } from "./menu.ts";
import { type ModelScope, pickModel, SCOPE_NAMES, selectorAt } from "./model-picker.ts";
import { editRoster } from "./roster.ts";
import { showStream } from "./stream.ts";

const LABELS: Partial<Record<Key, string>> = { main: "Advisor ON/OFF (main)", subagents: "In subagents (subagents)" };

function sessionRows(screen: Screen): Row[] {
	const { app } = screen;
	const { mode, inbox } = viewOf(app.runtime.state);
	const on = mode === "on" || mode === "paused";
	const { subagents } = app.settings.config.values;
	return [
		{
			label: "Advisor ON/OFF now",
			value: showValue(on),
			about: "Until this process ends. Project and User defaults save it.",
			enter: stay(() => switchTo(app, !on)),
		},
		{
			label: "Paused",
			value: showValue(mode === "paused"),
			about: "While paused, nothing is observed or delivered, and the inbox is kept.",
			enter: stay(() => app.runtime.dispatch({ type: mode === "paused" ? "user.resumed" : "user.paused" })),
		},
		{
			label: "In subagents now",
			value: showValue(subagents),
			about: "For subagents that this process starts.",
			enter: stay(() => setSubagents(app, !subagents)),
		},
		{
			label: "Inbox",
			value: count(inbox.length, "note"),
			about: "Read, deliver or dismiss waiting notes.",
			enter: leave(() => showInbox(screen)),
		},
		{
			label: "Stream",
			about: "Exactly what an advisor was sent, and what it did.",
			enter: leave(() => showStream(screen, "")),
		},
	];
}

function modelRows(screen: Screen): Row[] {
	const { advisors, consultRoute, sources } = screen.app.settings.config;
	const users = [
		...advisors.map(({ id, name, routes, sources }) => ({
			id,
			name,
			route: routes[0],
			from: sources.model ?? "the chat",
		})),
		{ id: CONSULTANT, name: "consults", route: consultRoute, from: sources["consult.model"] ?? "nowhere" },
	];
	return users.flatMap(({ id, name, route, from }) =>
		(Object.keys(SCOPE_NAMES) as ModelScope[]).map((scope) => ({
			label: `${name} model · ${SCOPE_NAMES[scope]}`,
			value: selectorAt(screen.app, id, scope) ?? "not set",
			about: route ? `In use: ${route.id}, from ${shortPath(screen.app, from)}.` : "No model is in use.",
			enter: leave(() => pickModel(screen, id, scope)),
		})),
	);
}

function tableRows(screen: Screen, scope: Scope, keys: Key[]): Row[] {
	const { app } = screen;
	const { layers, values, sources } = app.settings.config;
	return keys.map((key) => {
		const layer = layers.findLast(
			(candidate) => key in candidate.values && (scope === "project" || candidate.scope === "user"),
		);
		const winner = sources[key];
		const overridden =
			winner && winner !== layer?.source ? ` Here ${shortPath(app, winner)} makes it ${showValue(values[key])}.` : "";
		return settingRow(screen, {
			key,
			label: LABELS[key],
			value: layer ? layer.values[key] : DEFAULTS[key],
			origin: `From ${layer ? shortPath(app, layer.source) : "the default"}.${overridden}`,
			save: (value) => saveSetting(app, scope, key, value),
		});
	});
}

function fileRows(screen: Screen, scope: Scope): Row[] {
	const roster = {
		label: "Advisors and instructions",
		about: "Add, change or remove named advisors.",
		enter: leave(() => editRoster(screen, scope)),
	};
	return tableRows(screen, scope, WATCHDOG_KEYS).toSpliced(1, 0, roster);
}

export async function showSettings(screen: Screen, firstPage?: string): Promise<void> {
	await screen.app.settings.reload();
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
		],
	});
}
