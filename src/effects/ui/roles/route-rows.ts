/** The routes, as rows of the settings panel. */
import { showSetting } from "../../config/describe.ts";
import type { Config } from "../../config/resolve.ts";
import {
	type Address,
	addressesIn,
	decidingAddress,
	keyOf,
	type RouteField,
	valueAt,
} from "../../config/roles/route-keys.ts";
import { isShipped, PARENT, type RouteSet, readRouteSets, routeFor } from "../../config/roles/tiers.ts";
import { catalogOf, findRoutes } from "../../config/routes.ts";
import { settingRow } from "../panels/edit-setting.ts";
import { showMenu } from "../panels/menu.ts";
import { chooseModel } from "../panels/model-picker.ts";
import { leave, onePage, type Row } from "../panels/rows.ts";
import type { Parts, Screen } from "../parts.ts";
import { changeRoute, inForce } from "./set-route.ts";
import { profileOf } from "./switch.ts";

type Needs = Parts<"core" | "models" | "notices" | "platform" | "roles" | "settings">;

const FIELD_NAMES: Record<RouteField, string> = {
	model: "model",
	thinkingLevel: "thinking level",
	maxTurns: "turns to investigate",
	finalizeTurns: "turns to answer",
	contextMaxBytes: "bytes of context",
	onlyInModes: "override only in",
	runtime: "runtime provider",
};

function isMissing({ models }: Needs, selector: string): boolean {
	return findRoutes(selector, catalogOf(models, isShipped(selector)), () => {}).length === 0;
}

/** A tier's row shows what applies in that tier, wherever it is set. */
function shownAt(parts: Needs, set: RouteSet, address: Address): string {
	const { tier, role, field } = address;
	const value = tier ? routeFor(set, tier, role)[field] : valueAt(set, address);
	const deciding = tier ? decidingAddress(set, tier, role, field) : address;
	const origin = deciding.tier !== tier ? " (all tiers)" : valueAt(set, address) === undefined ? " (default)" : "";
	if (field === "model" && typeof value === "string" && isMissing(parts, value)) return `⚠ ${value}`;
	return `${showSetting(keyOf(address), value)}${value === undefined ? "" : origin}`;
}

function routeRow(screen: Screen<Needs>, set: RouteSet, address: Address): Row {
	const { parts } = screen;
	const { tier, role, field } = address;
	const title = `${role} ${FIELD_NAMES[field]} · ${tier ?? "all tiers"}`;
	const value = valueAt(set, address);
	const shown = shownAt(parts, set, address);
	const save = async (next: unknown): Promise<void> => parts.notices.answer(await changeRoute(parts, address, next));
	const row = settingRow(screen, { key: keyOf(address), title, value, origin: inForce(set, address), save });
	const lines = [
		...(shown.startsWith("⚠") ? ["This model is unknown or has no credentials."] : []),
		role === PARENT ? row.about?.replace(/^.*/, `The ${FIELD_NAMES[field]} that /mode gives the agent.`) : row.about,
	];
	const pick = async (): Promise<void> => {
		const chosen = await chooseModel(screen, {
			title: `Model for ${role} · ${tier ?? "all tiers"}`,
			saved: value as string | undefined,
			removal: { label: "Not set", about: tier ? "Leaves it to the default." : "Leaves it to each tier." },
		});
		if (chosen) await save(chosen.selector);
	};
	return { ...row, value: shown, about: lines.join(" "), ...(field === "model" && { enter: leave(pick) }) };
}

/** The models come first, since a tier needs nothing else. */
function rowsOf(screen: Screen<Needs>, set: RouteSet): Row[] {
	const rank = ({ field }: Address): number => (field === "model" ? 0 : field === "thinkingLevel" ? 1 : 2);
	return addressesIn(set)
		.sort((a, b) => rank(a) - rank(b))
		.map((address) => routeRow(screen, set, address));
}

/** A menu asks for its rows at every frame, and these look up models. So they are built anew only after a change. */
function perConfig({ parts }: Screen<Needs>, build: (sets: RouteSet[]) => Row[]): () => Row[] {
	let built: { config: Config; rows: Row[] } | undefined;
	return () => {
		const { config } = parts.settings;
		if (built?.config !== config) built = { config, rows: build(readRouteSets(config).sets) };
		return built.rows;
	};
}

function profileRow(screen: Screen<Needs>, profile: string | undefined): Row {
	const rows = perConfig(screen, (sets) => sets.flatMap((set) => (set.profile === profile ? rowsOf(screen, set) : [])));
	const menu = {
		title: `Routes of profile ${profile}`,
		search: "always",
		hint: "type to search · enter changes · del resets · esc backs out",
		pages: onePage(rows),
	} as const;
	return {
		label: `Profile ${profile}`,
		words: "routes models profiles",
		value: profile === profileOf(screen.parts) ? "chosen" : "",
		about: `Its models, thinking levels and budgets. /mode profile ${profile} switches to it.`,
		enter: leave(() => showMenu(screen, menu)),
	};
}

/** The routes themselves, or where there are profiles, a row that opens each. */
export function routeRows(screen: Screen<Needs>): () => Row[] {
	return perConfig(screen, (sets) =>
		sets.flatMap((set) => (set.profile === undefined ? rowsOf(screen, set) : profileRow(screen, set.profile))),
	);
}
