/** Edits the advisors and the instructions of one scope. */

import { oneLine } from "../../base/text.ts";
import { changeSetting } from "../../config/change.ts";
import { shortPath, showValue } from "../../config/describe.ts";
import { type Entry, merge, NOTHING_SET, type Scope } from "../../config/layer.ts";
import { slug } from "../../config/read-layer.ts";
import { fileOf, removeEntry, saveEntry } from "../../config/save.ts";
import { keysAt } from "../../config/table.ts";
import { type Parts, panel, type Screen } from "../parts.ts";
import { settingRow } from "./edit-setting.ts";
import { editInstructions } from "./instructions.ts";
import { showMenu } from "./menu.ts";
import type { Row } from "./rows.ts";
import { closing, leave, onePage, stay } from "./rows.ts";

const USES = ["core", "notices", "platform", "settings"] as const;
type Needs = Parts<(typeof USES)[number]>;

const HINT = "enter changes · del removes a value · esc backs out";

function listedAt(parts: Needs, scope: Scope): Entry[] {
	const file = fileOf(parts.settings, scope, "yml");
	return parts.settings.config.layers.find(({ source }) => source === file)?.entries ?? [];
}

/** With the advisors that the scope only inherits, such as the default one. A change to one gives it an entry. */
function entriesAt(parts: Needs, scope: Scope): Entry[] {
	const { advisors, layers } = parts.settings.config;
	const listed = listedAt(parts, scope);
	const isOfProject = (source?: string): boolean =>
		layers.find((layer) => layer.source === source)?.scope === "project";
	const inherited = advisors
		.filter(
			({ id, source }) => !listed.some((entry) => entry.id === id) && (scope === "project" || !isOfProject(source)),
		)
		.map(({ id, name }) => ({ id, name, inherit: true, instructions: "", values: {} }));
	return [...inherited, ...listed];
}

/** A switch at the top level of the file. A project shows the value in force, and the user's default its own. */
function switchRow(screen: Screen<Needs>, scope: Scope, key: "main" | "subagents"): Row {
	const { settings, notices } = screen.parts;
	const layers = settings.config.layers.filter((layer) => scope === "project" || layer.scope === "user");
	const { values, sources } = merge(NOTHING_SET, ...layers);
	return settingRow(screen, {
		key,
		value: values[key],
		origin: sources[key] ? `Set in ${shortPath(settings, sources[key])}.` : "The default.",
		save: async (value) => notices.answer(await changeSetting(settings, scope, key, value)),
	});
}

async function editEntry(screen: Screen<Needs>, scope: Scope, name: string): Promise<void> {
	const { parts, ctx } = screen;
	const rows = (): Row[] => {
		const entry = entriesAt(parts, scope).find(({ id }) => id === slug(name));
		if (!entry) return [];
		const running = parts.settings.config.advisors.find(({ id }) => id === entry.id);
		const enabled = entry.enabled ?? (!entry.inherit || running !== undefined);
		const { values: otherwise } = (entry.inherit && running) || parts.settings.config;
		const instruct = async (): Promise<void> => {
			const text = await ctx.ui.editor(`Instructions for ${name}`, entry.instructions);
			if (text !== undefined) await saveEntry(parts.settings, scope, name, "instructions", text.trim() || undefined);
		};
		const settings = keysAt("advisor").map((key) =>
			settingRow(screen, {
				key,
				value: key in entry.values ? entry.values[key] : otherwise[key],
				origin: key in entry.values ? "Set for this advisor." : "Not set for this advisor.",
				save: (value) => saveEntry(parts.settings, scope, name, key, value),
			}),
		);
		return [
			{
				label: "Enabled",
				value: showValue(enabled),
				enter: stay(() => saveEntry(parts.settings, scope, name, "enabled", !enabled)),
			},
			{
				label: "Instructions",
				value: entry.instructions || "none",
				about: "For this advisor alone.",
				enter: leave(instruct),
			},
			...settings,
			...(listedAt(parts, scope).includes(entry)
				? [{ label: "Remove this advisor", enter: closing(() => removeEntry(parts.settings, scope, name)) }]
				: []),
		];
	};
	await showMenu(screen, { title: `Advisor "${name}"`, pages: onePage(rows), hint: HINT, search: "always" });
}

async function rosterPanel(screen: Screen<Needs>, scope: Scope): Promise<void> {
	const { parts, ctx } = screen;
	async function add(): Promise<void> {
		const name = oneLine((await ctx.ui.input("Name of the advisor")) ?? "");
		if (!name) return;
		await saveEntry(parts.settings, scope, name);
		await editEntry(screen, scope, name);
	}
	const rows = (): Row[] => [
		...entriesAt(parts, scope).map(({ name, enabled, values }) => ({
			label: name,
			value: enabled !== false ? (values.model ?? "on") : "off",
			enter: leave(() => editEntry(screen, scope, name)),
		})),
		{ label: "Add an advisor", about: "Each advisor has its own model, tools, pace and bill.", enter: leave(add) },
		{
			label: "Shared instructions",
			value: shortPath(parts.settings, fileOf(parts.settings, scope, "md")),
			enter: leave(() => editInstructions(screen, scope)),
		},
		switchRow(screen, scope, "main"),
		switchRow(screen, scope, "subagents"),
	];
	await showMenu(screen, {
		title: `Advisors in ${shortPath(parts.settings, fileOf(parts.settings, scope, "yml"))}`,
		pages: onePage(rows),
		hint: "enter opens · esc backs out",
	});
}

export const editRoster = panel(USES, rosterPanel);
