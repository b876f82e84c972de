/** `/mode`. */
import { modeOf } from "../../../machines/views.ts";
import { type ModeChoice, TIERS } from "../../../machines/vocabulary.ts";
import type { App } from "../../app.ts";
import { choice } from "../../config/kinds.ts";
import { nameOf } from "../../config/routes.ts";
import { saveSetting } from "../../config/save.ts";
import { BUILT_IN, loadBuiltInAgent } from "../../config/roles/card.ts";
import { PARENT, readRouteSet, routeFor } from "../../config/roles/tiers.ts";
import { count, messageOf } from "../../base/text.ts";
import { type Command, firstWord } from "../commands/command.ts";
import { choose, type Screen } from "../panels/menu.ts";

const TIER_WORDS = [...TIERS, "off"] as const;

/** Resolves once the chart has committed the choice and the tools have followed it. */
export async function switchMode(app: App, wanted: ModeChoice, keepsSavedTier = false): Promise<void> {
	const { verdict } = app.runtime.dispatch({ type: "user.choseMode", choice: wanted, keepsSavedTier });
	if (verdict !== "go")
		throw new Error(
			verdict === "refused" ? "The agent is busy. Switch once it has finished." : "A switch is already underway.",
		);
	const { promise, resolve, reject } = Promise.withResolvers<void>();
	const stop = app.runtime.subscribe(({ event }) => {
		if (event.type === "mode.switched") resolve();
		if (event.type === "mode.switchFailed") reject(new Error(`The mode is unchanged.\n${event.cause}`));
	});
	await promise.finally(stop);
	await app.settings.reload();
}

function profileOf(app: App): string | null {
	return modeOf(app.runtime.state).profile ?? (app.settings.config.values.profile || null);
}

async function describeMode(app: App): Promise<string> {
	const { routes } = await app.roles();
	const { values } = app.settings.config;
	const { tier: active } = modeOf(app.runtime.state);
	const tier = active ?? (values.mode === "off" ? "medium" : values.mode);
	const set = active ? routes.current() : readRouteSet(values, profileOf(app));
	const line = async (role: string, describe: () => Promise<string> | string): Promise<string> =>
		`  ${role}: ${await (async () => describe())().catch((error) => `⚠ ${messageOf(error)}`)}`;
	const roles = BUILT_IN.map((name) =>
		line(name, async () => {
			const { route, provider, settings } = routes.place(await loadBuiltInAgent(name), tier, set);
			return [route?.id, provider && `on ${provider.displayName}`, provider && settings.runtime?.target]
				.filter(Boolean)
				.join(" ");
		}),
	);
	const parent = line(
		"parent",
		() =>
			`${routes.resolve(PARENT, routeFor(set, tier, PARENT), set).id}${set.parentModel ? " (manual override)" : ""}`,
	);
	const pool = app.host.ctx.modelRegistry
		.getAvailable()
		.filter((model) => nameOf(model).toLowerCase().includes(values.modelFilter.toLowerCase()));
	return [
		`${set.profile ? `profile ${set.profile} · ` : ""}mode ${active ?? `off. /mode ${tier} would use:`}`,
		...(await Promise.all([parent, ...roles])),
		...(values.modelFilter
			? [`filter "${values.modelFilter}" matches ${count(pool.length, "model")}, and changes no route`]
			: []),
	].join("\n");
}

function tierOf(word: string): ModeChoice["tier"] {
	try {
		const tier = choice(TIER_WORDS).parse(word);
		return tier === "off" ? null : tier;
	} catch (error) {
		throw new Error(`/mode ${messageOf(error)}`);
	}
}

async function run(screen: Screen, args: string): Promise<string | undefined> {
	const { app, ctx } = screen;
	const [word, rest] = firstWord(args);
	await app.settings.reload();
	if (word === "filter") await saveSetting(app, "user", "modelFilter", /^(off)?$/i.test(rest) ? undefined : rest);
	else if (word === "profile") {
		const names = Object.keys(app.settings.config.values.profiles);
		const [typed, tier] = rest.split(/\s+/);
		if (!typed && (!ctx.hasUI || names.length === 0))
			return `Profiles: ${names.join(", ") || "none. They are declared in pi-advisor.json"}.`;
		const profile =
			typed ||
			(await choose(
				screen,
				"Profile",
				names.map((name) => ({ label: name, is: name, current: name === profileOf(app) })),
			));
		if (!profile) return undefined;
		await switchMode(app, { profile, tier: tier ? tierOf(tier) : modeOf(app.runtime.state).tier }, !tier);
	} else if (word) await switchMode(app, { profile: profileOf(app), tier: tierOf(args) });
	return word === "off" ? "mode off" : describeMode(app);
}

export const MODE: Command = {
	name: "mode",
	about: "Choose an effort tier or profile",
	options(app, [first, ...rest]) {
		if (first === undefined) return [...TIER_WORDS, "profile", "filter"];
		return first === "profile"
			? ([Object.keys(app.settings.config.values.profiles), TIER_WORDS][rest.length] ?? [])
			: [];
	},
	run,
};
