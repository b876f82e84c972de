import { describe, expect, test } from "vitest";
import { parentOf, ROUTES } from "../support/roles.ts";
import type { Setup } from "../support/sandbox.ts";
import { start } from "../support/start.ts";

async function begin(setup: Setup = {}) {
	const session = await start({ watchdog: "main: off", ...setup });
	return {
		...session,
		set: (words: string) => session.pi.command(`/advisor set ${words}`),
		saved: () => JSON.parse(session.read("pi-advisor.json") ?? "null"),
	};
}

describe("/advisor set", () => {
	test("makes a tier usable with no file written by hand", async () => {
		const { pi, set, saved } = await begin();
		expect(await set("agents.search.model scripted/second")).toMatch(
			/^Saved agents.search.model: scripted\/second in \S+$/,
		);
		await set("Modes.LOW.Advisor.model expert");
		await set("modes.low.parent.model scripted/expert");
		await set("modes.low.agent.thinking_level low");
		await set('agents.search.maxTurns "20"');
		expect(saved()).toEqual({
			agents: { search: { model: "scripted/second", maxTurns: 20 } },
			modes: { low: { advisor: { model: "expert" }, agent: { model: "scripted/expert", thinkingLevel: "low" } } },
		});
		expect(await pi.command("/mode low")).toMatch(/advisor: scripted\/expert:high.*search: scripted\/second/s);
		expect(await parentOf(pi)).toBe("expert:low");
		expect(await set("agents.advisor.thinkingLevel")).toContain(
			"is not set. In low, medium, high it is high. In ultra it is xhigh.",
		);
	});

	test.for([
		["modes.low.search.model third", /no effect in low, because agents.search.model is scripted\/second/],
		["agents.advisor.model third", /no effect in low, medium, ultra, because agents.advisor.onlyInModes is high/],
		["modes.high.agent.model third", /no effect in high, because parentModel is scripted\/primary:low/],
		["modes.high.agent.thinkingLevel max", /no effect in high, because parentModel is scripted\/primary:low/],
		["agents.search.model scripted/thrid", /cannot be used yet.*Did you mean "scripted\/third"/],
		["agents.search.model thir", /Today that means scripted\/third/],
		["agents.serach.model third", /role card named "serach". Did you mean "search"/],
		["agents.search.model default", /Removed.*In every tier it is openai-codex/],
		["agents.search.runtime far/away", /Saved agents.search.runtime: far\/away/],
	] as const)("%s says what it achieved", async ([words, answer]) => {
		const agents = { ...ROUTES.agents, advisor: { model: "expert", onlyInModes: ["high"] } };
		const { set } = await begin({ json: { parentModel: "scripted/primary:low", agents } });
		expect(await set(words)).toMatch(answer);
	});

	test("refuses what is no route or no value, and writes nothing", async () => {
		const { set, saved } = await begin();
		for (const [words, answer] of [
			["agents.search.modle x", 'Did you mean "model"'],
			["modes.hihg.search.model x", 'Did you mean "high"'],
			["agents.search x", "A route is named as in"],
			["agents..model x", "A route is named as in"],
			["modes.low.agent.maxTurns 3", "There is: model, thinkingLevel"],
			["agents.search.maxTurns many", "takes a whole number"],
			["agents.search.runtime off", "takes provider or provider/target"],
			["agents.search.model project x", "no project scope"],
			["profiles.work.parentModel x", '"work" is not a profile'],
			["agents.search.model default", "was not set"],
		])
			expect(await set(words ?? "")).toContain(answer);
		expect(saved()).toBeNull();
	});

	test("writes into the chosen or the named profile, and leaves none without a model", async () => {
		const { set, saved } = await begin({ json: { profile: "Work", profiles: { Work: ROUTES, work: ROUTES } } });
		await set("parentModel scripted/expert");
		await set("profiles.work.agents.search.model scripted/third");
		expect(await set("agents.search.model default")).toMatch(/unchanged.*"Work" gives search no model/);
		expect(await set("agents.search.onlyInModes low")).toMatch(/unchanged.*in medium, high, ultra/);
		expect(saved()).toEqual({
			profile: "Work",
			profiles: {
				Work: { ...ROUTES, parentModel: "scripted/expert" },
				work: { ...ROUTES, agents: { ...ROUTES.agents, search: { model: "scripted/third" } } },
			},
		});
	});

	test("removes a role with its last value", async () => {
		const { set, saved } = await begin({ json: ROUTES });
		await set("agents.search.model default");
		await set("parentModel default");
		expect(saved()).toEqual({ agents: { advisor: ROUTES.agents.advisor } });
	});

	test("takes along what subagent-kit.json held, and resets a budget under its older name", async () => {
		const agents = { ...ROUTES.agents, search: { model: "second", finalizeAfterTurns: 3 } };
		const { set, saved } = await begin({ agent: { "subagent-kit.json": { ...ROUTES, agents, maxRuns: 5 } } });
		await set("agents.search.maxTurns default");
		expect(saved()).toEqual({ ...ROUTES, agents: { ...agents, search: { model: "second" } }, maxRuns: 5 });
	});
});

describe("a tier whose models are missing", () => {
	test("offers the models already chosen, and saves them for that tier alone", async () => {
		const { pi, saved } = await begin({ watchdog: "model: scripted/advisor\nconsult: { model: scripted/expert }" });
		const switched = pi.command("/mode low");
		expect((await pi.answer(/have chosen/)).title).toBe("Tier low has no model for agent, advisor, search");
		expect(await switched).toMatch(/Saved modes.low.agent.model.*mode low\n/s);
		const model = (id: string) => ({ model: `scripted/${id}` });
		expect(saved()).toEqual({
			mode: "low",
			modes: { low: { agent: model("primary"), advisor: model("expert"), search: model("advisor") } },
		});
	});

	test("asks only for what is missing, and saves nothing if the user backs out halfway", async () => {
		const json = { parentModel: "scripted/primary", agents: { search: { model: "gone" } } };
		const { pi, saved } = await begin({ json });
		const abandoned = pi.command("/mode high");
		expect((await pi.answer(/Pick/)).options.join()).not.toContain("have chosen");
		await pi.answer(/scripted\/third/);
		expect((await pi.answer(undefined)).title).toBe("Model for search · all tiers, in place of gone");
		expect([await abandoned, saved()]).toEqual([expect.stringContaining("The tier is unchanged"), json]);

		const switched = pi.command("/mode high");
		for (const answer of [/Pick/, /scripted\/third/, /scripted\/second/]) await pi.answer(answer);
		expect(await switched).toMatch(/advisor: scripted\/third.*search: scripted\/second/s);
		expect(saved().agents).toEqual({ search: { model: "scripted/second" } });
	});
});

test("a question in a new session points to the saved tier", async () => {
	const { pi } = await begin({ json: { ...ROUTES, mode: "high" } });
	expect(await pi.command("/advisor is this a good plan?")).toMatch(/nothing was sent.*\/mode high$/s);
});

test("the settings set a route with the model picker, also in a profile that is not chosen", async () => {
	const { pi, saved } = await begin({ json: { profile: "home", profiles: { home: ROUTES, work: ROUTES } } });
	const closed = pi.command("/advisor settings");
	for (const answer of [/Roles/, /Profile work/, /^search model · all tiers: scripted\/second/, /scripted\/third/])
		await pi.answer(answer);
	await pi.answer(/^advisor turns to investigate · ultra/);
	await pi.answer("24");
	await pi.answer(undefined);
	await pi.answer(undefined);
	await closed;
	expect(saved().profiles).toEqual({
		home: ROUTES,
		work: {
			...ROUTES,
			agents: { ...ROUTES.agents, search: { model: "scripted/third" } },
			modes: { ultra: { advisor: { maxTurns: 24 } } },
		},
	});
});
