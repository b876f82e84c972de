/** Edits the advisors and the instructions of one scope. */
import type { App } from "../../app.ts";
import { readText } from "../../config/files.ts";
import { type Entry, type Scope, slug } from "../../config/layer.ts";
import { fileOf, removeEntry, saveEntry, saveInstructions } from "../../config/save.ts";
import { keysAt } from "../../config/table.ts";
import { oneLine } from "../../base/text.ts";
import { shortPath, showValue } from "../../config/describe.ts";
import { settingRow } from "./edit-setting.ts";
import { close, leave, onePage, type Row, type Screen, showMenu, stay } from "./menu.ts";

const HINT = "enter changes · del removes a value · esc backs out";

export function instructionsAt(app: App, scope: Scope): string {
	return readText(fileOf(app, scope, "md"))?.trim() ?? "";
}

export async function editInstructions({ app, ctx }: Screen, scope: Scope): Promise<void> {
	const text = await ctx.ui.editor(
		`Instructions in ${shortPath(app, fileOf(app, scope, "md"))}`,
		instructionsAt(app, scope),
	);
	if (text !== undefined) app.notices.answer(`Saved in ${shortPath(app, await saveInstructions(app, scope, text))}.`);
}

function entriesAt(app: App, scope: Scope): Entry[] {
	const file = fileOf(app, scope, "yml");
	return app.settings.config.layers.find(({ source }) => source === file)?.entries ?? [];
}

async function editEntry(screen: Screen, scope: Scope, name: string): Promise<void> {
	const { app, ctx } = screen;
	const rows = (): Row[] => {
		const entry = entriesAt(app, scope).find(({ id }) => id === slug(name));
		if (!entry) return [];
		const instruct = async (): Promise<void> => {
			const text = await ctx.ui.editor(`Instructions for ${name}`, entry.instructions);
			if (text !== undefined) await saveEntry(app, scope, name, "instructions", text.trim() || undefined);
		};
		const settings = keysAt("advisor").map((key) =>
			settingRow(screen, {
				key,
				value: key in entry.values ? entry.values[key] : app.settings.config.values[key],
				origin: key in entry.values ? "Set for this advisor." : "Not set for this advisor.",
				save: (value) => saveEntry(app, scope, name, key, value),
			}),
		);
		return [
			{
				label: "enabled",
				value: showValue(entry.enabled),
				enter: stay(() => saveEntry(app, scope, name, "enabled", !entry.enabled)),
			},
			{
				label: "instructions",
				value: entry.instructions || "none",
				about: "For this advisor alone.",
				enter: leave(instruct),
			},
			...settings,
			{ label: "Remove this advisor", enter: close(() => removeEntry(app, scope, name)) },
		];
	};
	await showMenu(screen, { title: `Advisor "${name}"`, pages: onePage(rows), hint: HINT, search: "always" });
}

export async function editRoster(screen: Screen, scope: Scope): Promise<void> {
	const { app, ctx } = screen;
	async function add(): Promise<void> {
		const name = oneLine((await ctx.ui.input("Name of the advisor")) ?? "");
		if (!name) return;
		await saveEntry(app, scope, name);
		await editEntry(screen, scope, name);
	}
	const rows = (): Row[] => [
		...entriesAt(app, scope).map(({ name, enabled, values }) => ({
			label: name,
			value: enabled ? (values.model ?? "on") : "off",
			enter: leave(() => editEntry(screen, scope, name)),
		})),
		{ label: "Add an advisor", about: "Each advisor has its own model, tools, cadence and bill.", enter: leave(add) },
		{
			label: "Shared instructions",
			value: shortPath(app, fileOf(app, scope, "md")),
			enter: leave(() => editInstructions(screen, scope)),
		},
	];
	await showMenu(screen, {
		title: `Advisors in ${shortPath(app, fileOf(app, scope, "yml"))}`,
		pages: onePage(rows),
		hint: "enter opens · esc backs out",
	});
}
