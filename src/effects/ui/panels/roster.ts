/** Edits the advisors and the instructions of one scope. */

import { oneLine } from "../../base/text.ts";
import { shortPath, showValue } from "../../config/describe.ts";
import type { Entry, Scope } from "../../config/layer.ts";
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

function entriesAt(parts: Needs, scope: Scope): Entry[] {
	const file = fileOf(parts.settings, scope, "yml");
	return parts.settings.config.layers.find(({ source }) => source === file)?.entries ?? [];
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
			{ label: "Remove this advisor", enter: closing(() => removeEntry(parts.settings, scope, name)) },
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
		{ label: "Add an advisor", about: "Each advisor has its own model, tools, cadence and bill.", enter: leave(add) },
		{
			label: "Shared instructions",
			value: shortPath(parts.settings, fileOf(parts.settings, scope, "md")),
			enter: leave(() => editInstructions(screen, scope)),
		},
	];
	await showMenu(screen, {
		title: `Advisors in ${shortPath(parts.settings, fileOf(parts.settings, scope, "yml"))}`,
		pages: onePage(rows),
		hint: "enter opens · esc backs out",
	});
}

export const editRoster = panel(USES, rosterPanel);
