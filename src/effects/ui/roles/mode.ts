/** `/mode`. */
import { type ModeChoice, TIERS } from "../../../machines/vocabulary.ts";
import { count, messageOf } from "../../base/text.ts";
import { choice } from "../../config/kinds.ts";
import { MOST_PROBLEMS } from "../../config/read-layer.ts";
import { BUILT_IN } from "../../config/roles/card.ts";
import { PARENT, readRouteSet, readRouteSets, refuseIfBroken } from "../../config/roles/tiers.ts";
import { nameOf } from "../../config/routes.ts";
import { saveSetting } from "../../config/save.ts";
import { command, firstWord } from "../commands/command.ts";
import { choose } from "../panels/menu.ts";
import type { Parts, Screen } from "../parts.ts";
import { switchOrOffer } from "./missing-models.ts";
import { orWhyNot, outsideProfile, roleRoute, whatTheTierGets } from "./routes-in-use.ts";
import { profileOf } from "./switch.ts";

const USES = ["core", "models", "notices", "platform", "roles", "settings"] as const;
type Needs = Parts<(typeof USES)[number]>;

const TIER_WORDS = [...TIERS, "off"] as const;

async function describeMode(parts: Needs): Promise<string> {
	const { placer } = await parts.roles();
	const { config } = parts.settings;
	const { values } = config;
	const { tier: active } = parts.core.view().effort;
	const tier = active ?? (values.mode === "off" ? "medium" : values.mode);
	const set = active ? placer.current() : readRouteSet(config, { profile: profileOf(parts), tier: null });
	const parent = await orWhyNot(() => {
		refuseIfBroken(set, tier, [PARENT]);
		return `${placer.resolve(PARENT, tier, set).id}${set.parentModel ? " (manual override)" : ""}`;
	});
	const roles = BUILT_IN.map(async (role) => `  ${role}: ${await roleRoute(parts, role, tier, set)}`);
	const routes = [`  parent: ${parent}`, ...(await Promise.all(roles))];
	const elsewhere = readRouteSets(config).problems.filter((problem) => !routes.some((line) => line.includes(problem)));
	const pool = parts.models
		.available()
		.filter((model) => nameOf(model).toLowerCase().includes(values.modelFilter.toLowerCase()));
	return [
		`${set.profile ? `profile ${set.profile} · ` : ""}mode ${active ?? `off. /mode ${tier} would use:`}`,
		...routes,
		...whatTheTierGets(parts),
		...outsideProfile(parts, set),
		...elsewhere.slice(0, MOST_PROBLEMS).map((problem) => `⚠ ${problem}`),
		...((await placer.lacking(tier, set)).length > 0
			? [`/mode ${tier} lets you pick from the models that you have.`]
			: []),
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

async function run(screen: Screen<Needs>, args: string): Promise<string | undefined> {
	const { parts, ctx } = screen;
	const [word, rest] = firstWord(args);
	await parts.settings.reload();
	if (word === "filter")
		await saveSetting(parts.settings, "user", "modelFilter", /^(off)?$/i.test(rest) ? undefined : rest);
	else if (word === "profile") {
		const names = Object.keys(parts.settings.config.values.profiles);
		const [typed, tier] = rest.split(/\s+/);
		if (!typed && (!ctx.hasUI || names.length === 0))
			return `Profiles: ${names.join(", ") || "none. They are declared in pi-advisor.json"}.`;
		const profile =
			typed ||
			(await choose(
				screen,
				"Profile",
				names.map((name) => ({ label: name, is: name, current: name === profileOf(parts) })),
			));
		if (!profile) return undefined;
		await switchOrOffer(screen, { profile, tier: tier ? tierOf(tier) : parts.core.view().effort.tier }, !tier);
	} else if (word) await switchOrOffer(screen, { profile: profileOf(parts), tier: tierOf(args) });
	return word === "off" ? "mode off" : describeMode(parts);
}

export const MODE = command({
	name: "mode",
	about: "Choose an effort tier or profile",
	uses: USES,
	options(parts, [first, ...rest]) {
		if (first === undefined) return [...TIER_WORDS, "profile", "filter"];
		return first === "profile"
			? ([Object.keys(parts.settings.config.values.profiles), TIER_WORDS][rest.length] ?? [])
			: [];
	},
	run,
});
