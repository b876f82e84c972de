/** One row of a settings page, with the editor that its kind calls for. */

import { messageOf } from "../../base/text.ts";
import { showSetting, titleOfSetting } from "../../config/describe.ts";
import { flag, spelledOut } from "../../config/kinds.ts";
import { type Key, type RouteKey, settingOf } from "../../config/table.ts";
import type { Parts, Screen } from "../parts.ts";
import { choose, chooseMany } from "./menu.ts";
import type { Row } from "./rows.ts";
import { leave, stay } from "./rows.ts";

type Needs = Parts<"core" | "notices" | "platform">;

export interface SettingField {
	key: Key | RouteKey;
	/** In place of the table's, for a setting that stands in several places. */
	title?: string;
	value: unknown;
	/** Where the value comes from, in words. */
	origin: string;
	/** `undefined` removes the key. */
	save(value: unknown): Promise<unknown>;
}

export function parseSetting(key: Key | RouteKey, raw: unknown): unknown {
	try {
		return settingOf(key).kind.parse(raw);
	} catch (error) {
		throw new Error(`"${key}" ${messageOf(error)}`);
	}
}

async function ask(screen: Screen<Needs>, { key, value, title = titleOfSetting(key) }: SettingField): Promise<unknown> {
	const { kind } = settingOf(key);
	const shown = showSetting(key, value);
	if (kind.many && kind.options) return chooseMany(screen, title, kind.options, (value ?? []) as string[]);
	if (kind.options)
		return choose(
			screen,
			title,
			kind.options.map((option) => ({
				label: spelledOut(option),
				is: option,
				current: showSetting(key, parseSetting(key, option)) === shown,
			})),
		);
	if (key === "systemPrompt" || key.startsWith("severities.")) return screen.ctx.ui.editor(title, String(value));
	return (
		(await screen.ctx.ui.input(`${title}, now ${shown}. It takes ${kind.label}; "default" removes it.`)) || undefined
	);
}

export async function editSetting(screen: Screen<Needs>, field: SettingField): Promise<void> {
	const answer = await ask(screen, field);
	if (answer !== undefined) await field.save(answer === "default" ? undefined : parseSetting(field.key, answer));
}

export function settingRow(screen: Screen<Needs>, field: SettingField): Row {
	const { key, value, origin, save } = field;
	return {
		label: field.title ?? titleOfSetting(key),
		words: `${key} ${settingOf(key).words ?? ""}`,
		value: showSetting(key, value),
		about: `${settingOf(key).about}\n${key} · ${origin}`,
		enter: settingOf(key).kind === flag ? stay(() => save(!value)) : leave(() => editSetting(screen, field)),
		keys: { delete: stay(() => save(undefined)) },
	};
}
