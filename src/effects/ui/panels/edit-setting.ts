/** One row of a settings page, with the editor that its kind calls for. */

import { messageOf } from "../../base/text.ts";
import { showValue } from "../../config/describe.ts";
import { flag, type Kind } from "../../config/kinds.ts";
import { type Key, SETTINGS } from "../../config/table.ts";
import type { Parts, Screen } from "../parts.ts";
import { choose, chooseMany } from "./menu.ts";
import type { Row } from "./rows.ts";
import { leave, stay } from "./rows.ts";

type Needs = Parts<"core" | "notices" | "platform">;

export interface Field {
	key: Key;
	label?: string;
	value: unknown;
	/** Where the value comes from, in words. */
	origin: string;
	/** `undefined` removes the key. */
	save(value: unknown): Promise<unknown>;
}

export function parseSetting(key: Key, raw: unknown): unknown {
	try {
		return (SETTINGS[key].kind as Kind<unknown>).parse(raw);
	} catch (error) {
		throw new Error(`"${key}" ${messageOf(error)}`);
	}
}

async function ask(screen: Screen<Needs>, { key, value }: Field): Promise<unknown> {
	const { kind } = SETTINGS[key];
	const shown = showValue(value);
	if (kind.many && kind.options) return chooseMany(screen, key, kind.options, value as string[]);
	if (kind.options)
		return choose(
			screen,
			key,
			kind.options.map((option) => ({ label: option, is: option, current: option === shown })),
		);
	if (key === "systemPrompt" || key.startsWith("severities.")) return screen.ctx.ui.editor(key, String(value));
	return (
		(await screen.ctx.ui.input(`${key}, now ${shown}. It takes ${kind.label}; "default" removes it.`)) || undefined
	);
}

export async function editSetting(screen: Screen<Needs>, field: Field): Promise<void> {
	const answer = await ask(screen, field);
	if (answer !== undefined) await field.save(answer === "default" ? undefined : parseSetting(field.key, answer));
}

export function settingRow(screen: Screen<Needs>, field: Field): Row {
	const { key, label = key, value, origin, save } = field;
	return {
		label,
		value: showValue(value),
		about: `${SETTINGS[key].about}\n${origin}`,
		enter: SETTINGS[key].kind === flag ? stay(() => save(!value)) : leave(() => editSetting(screen, field)),
		keys: { delete: stay(() => save(undefined)) },
	};
}
