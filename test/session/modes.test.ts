import { readFileSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { card, parentOf, ROUTES, startInTier } from "../support/roles.ts";
import { ROOT, writeFiles } from "../support/sandbox.ts";
import { start, startIn } from "../support/start.ts";

const watchdog = "main: off";

test("a missing model is an error that says what to set, and changes nothing", async () => {
	const { pi, read } = await start({ watchdog });
	const refused = pi.command("/mode ultra");
	await pi.answer(undefined);
	expect(await refused).toMatch(
		/unchanged.*the default "openai-codex\/gpt-6-astra".*set modes.ultra.agent.model.*claude-fable-5.1.*modes.ultra.advisor.model.*modes.ultra.search.model/s,
	);
	expect([await parentOf(pi), read("pi-advisor.json")]).toEqual(["primary:off", undefined]);
	expect(await pi.command("/mode hihg")).toContain('Did you mean "high"');
});

test("the tier table, overrides and onlyInModes decide the routes, also from subagent-kit.json", async () => {
	const table = (model: string) => ({
		agent: { model, thinkingLevel: "minimal" },
		advisor: { model: "scripted/second" },
		search: { model: "scripted/third" },
	});
	const legacy = {
		modes: { low: table("scripted/expert"), high: table("primary") },
		agents: { advisor: { model: "scripted/expert", thinkingLevel: "low", onlyInModes: ["high"] } },
		advisorGuidance: true,
	};
	const { pi } = await start({ watchdog, agent: { "subagent-kit.json": legacy } });
	expect(await pi.command("/mode low")).toContain("advisor: scripted/second");
	expect(await parentOf(pi)).toBe("expert:minimal");
	expect(await pi.command("/mode high")).toContain("advisor: scripted/expert:low");
	expect(await pi.command("/mode filter elsewhere")).toContain('filter "elsewhere" matches 1 model');
});

describe("a leftover subagent-kit.json", () => {
	const work = { ...ROUTES, parentModel: "scripted/expert" };
	const leftover = (more: object) => ({ "subagent-kit.json": { mode: "high", autoActivate: true, ...more } });

	test.for([
		["flat routes beside profiles", work, { profile: "home", profiles: { home: ROUTES } }],
		["profiles beside flat routes", { profile: "work", profiles: { work } }, ROUTES],
		["a mistake", { ...work, modes: { hihg: {} }, maxRuns: "many" }, ROUTES],
	] as const)("with %s counts for nothing", async ([, old, json]) => {
		const { pi } = await start({ watchdog, json, agent: leftover(old) });
		expect([await parentOf(pi), pi.notices()]).toEqual(["primary:off", []]);
		expect(await pi.command("/mode high")).toMatch(/mode high\n {2}parent: scripted\/primary/);
	});

	test("does not return while pi-advisor.json is broken", async () => {
		const { pi } = await start({ watchdog, agent: { ...leftover(work), "pi-advisor.json": '{ "agents": {' } });
		expect(await pi.command("/mode high")).toMatch(/unchanged.*pi-advisor.json: line 1/s);
		expect(await parentOf(pi)).toBe("primary:off");
	});

	test("keeps its cap in force", async () => {
		const { pi } = await start({ watchdog, json: ROUTES, agent: leftover({ limits: { sessionUsd: 2 } }) });
		expect(await pi.command("/advisor set limits.sessionUsd")).toMatch(/is 2 .*subagent-kit.json/);
	});

	test("is blamed for its own mistakes while it is in use", async () => {
		const { pi } = await start({ watchdog, json: { maxRuns: 5 }, agent: leftover({ modes: { hihg: {} } }) });
		expect(await pi.command("/mode high")).toContain('subagent-kit.json: modes: "hihg"');
	});
});

test("autoActivate warns of a mistyped parentModel and still sets the level, and /mode off is saved from any state", async () => {
	const { pi } = await startInTier({ json: { parentModel: "scripted/primry" } });
	await pi.says(/"scripted\/primry" is unknown.*keeps its model/s);
	expect(await parentOf(pi)).toBe("primary:medium");
	const inactive = await startInTier({ json: { agents: {} } });
	await inactive.pi.says(/autoActivate did nothing/);
	await inactive.pi.command("/mode off");
	expect(JSON.parse(inactive.read("pi-advisor.json") ?? "").mode).toBe("off");
});

describe("profiles", () => {
	const work = {
		parentModel: "scripted/expert",
		agents: { advisor: { model: "scripted/third" }, search: { model: "scripted/third" } },
	};
	const json = { profile: "home", profiles: { home: ROUTES, work } };

	test("switch routes without activating, or with a tier in one step, and are pinned until chosen again", async () => {
		const { pi, agentDir, read, box } = await start({ watchdog, json });
		const chosen = pi.command("/mode profile");
		await pi.answer(/work/);
		expect(await chosen).toContain("profile work · mode off");
		expect(await parentOf(pi)).toBe("primary:off");
		expect(await pi.command("/mode profile work low")).toContain("profile work · mode low");
		expect([await parentOf(pi), JSON.parse(read("pi-advisor.json") ?? "")]).toEqual([
			"expert:medium",
			{ ...json, profile: "work", mode: "low" },
		]);

		writeFiles(agentDir, {
			"pi-advisor.json": { profile: "home", mode: "low", autoActivate: true, profiles: { home: ROUTES, work: ROUTES } },
		});
		expect(await pi.command("/mode")).toMatch(/profile work.*advisor: scripted\/third/s);
		expect(await pi.command("/mode profile work")).toContain("advisor: scripted/expert");
		expect(await (await startIn(box)).command("/mode")).toContain("profile work · mode low");
	});

	test.for([
		[{ profile: "Home" }, /no profile "Home"/],
		[{ parentModel: "scripted/primary" }, /belong inside each profile/],
		[
			{
				profiles: {
					home: ROUTES,
					spare: { parentModel: "x", agents: { search: { model: "x" }, advisor: { model: "x", onlyInModes: "high" } } },
				},
			},
			/"spare" gives advisor no model in low, medium, ultra/,
		],
		[{ profiles: { home: { ...ROUTES, mode: "high" } } }, /profiles.home: "mode"/],
		[{ profiles: { home: ROUTES, _bad: ROUTES } }, /must start with a letter or digit/],
	] as const)("are validated, case %#", async ([change, message]) => {
		const { pi } = await start({ watchdog, json: { ...json, ...change } });
		expect(await pi.command("/mode high")).toMatch(message);
	});
});

describe("the file in examples/", () => {
	const example = (name: string) => readFileSync(join(ROOT, "examples", name), "utf8");

	test("that only tunes the tiers leaves their models alone", async () => {
		const { pi } = await start({ watchdog, agent: { "pi-advisor.json": example("pi-advisor.example.json") } });
		expect(pi.notices()).toEqual([]);
		expect(await pi.command("/mode")).toMatch(/mode medium would use.*gpt-5.6-sol.*gpt-5.6-terra/s);
	});

	test("with profiles works in every tier, once its placeholders are replaced", async () => {
		const filled = example("pi-advisor.profiles.example.json")
			.replace(/\w+-provider\/main-model/g, "scripted/primary")
			.replace(/\w+-provider\/reasoning-model/g, "scripted/expert")
			.replace(/\w+-provider\/fast-model/g, "scripted/second");
		const { pi } = await start({ watchdog, agent: { "pi-advisor.json": filled } });
		expect(pi.notices()).toEqual([]);
		for (const profile of ["personal", "company"])
			for (const tier of ["low", "medium", "high", "ultra"])
				expect(await pi.command(`/mode profile ${profile} ${tier}`)).toContain(`profile ${profile} · mode ${tier}\n`);
		expect(await parentOf(pi)).toBe("expert:high");
	});
});

test("a switch that cannot be saved gives the primary its model back", async () => {
	const { pi, agentDir } = await start({ watchdog, json: { ...ROUTES, parentModel: "scripted/expert" } });
	// An old lock that is no folder cannot be taken over.
	writeFiles(agentDir, { "pi-advisor.json.lock": "" });
	utimesSync(join(agentDir, "pi-advisor.json.lock"), 0, 0);
	expect(await pi.command("/mode high")).toMatch(/unchanged.*pi-advisor.json was not changed/s);
	expect(await parentOf(pi)).toBe("primary:off");
	expect(await pi.command("/mode")).toContain("mode off");
});

describe("a mistake costs only the routes that it is about", () => {
	const ultra = (routes: unknown) => ({ ...ROUTES, modes: { ultra: routes } });
	const inLowOnly = {
		...ROUTES,
		agents: { advisor: ROUTES.agents.advisor },
		modes: { low: { search: { model: "second" } } },
	};
	const home = (profiles: object) => ({ profile: "home", profiles });

	test.for([
		[
			"a value in a tier",
			ultra({ advisor: { thinkingLevel: "huge" } }),
			"ultra",
			/modes.ultra.advisor: "thinkingLevel"/,
		],
		["the agent's in a tier", ultra({ agent: { modle: "x" } }), "ultra", /modes.ultra.agent: "modle"/],
		["a whole tier", ultra(5), "ultra", /modes: "ultra"/],
		["a gap in the profile", home({ home: inLowOnly }), "ultra", /gives search no model in medium, high, ultra/],
		[
			"another profile",
			home({ home: ROUTES, work: { ...ROUTES, modes: 5 } }),
			"profile work low",
			/profiles.work: "modes"/,
		],
	] as const)("%s", async ([, json, broken, problem]) => {
		const { pi } = await start({ watchdog, json });
		const switched = await pi.command("/mode low");
		expect(switched).toContain("mode low\n");
		expect(switched).toMatch(problem);
		const refused = await pi.command(`/mode ${broken}`);
		expect(refused).toContain("The tier is unchanged");
		expect(refused).toMatch(problem);
		expect(await pi.command("/mode")).toContain("mode low\n");
	});

	test("a role of the user's own", async () => {
		const json = { agents: { ...ROUTES.agents, fixer: { maxTurns: "few" } } };
		const { pi, model } = await startInTier({ json, project: { "fixer.md": card("") } });
		expect(await pi.command("/mode")).toContain("mode medium\n");
		expect(await pi.command("/subagent fixer.md fix it")).toContain('agents.fixer: "maxTurns" takes a whole number');
		expect(model("third").requests).toEqual([]);
	});
});
