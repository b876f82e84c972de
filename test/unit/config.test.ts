import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { discover } from "../../src/effects/config/discover.ts";
import { resolve } from "../../src/effects/config/resolve.ts";
import { toCore } from "../../src/effects/config/to-core.ts";
import { writeFiles } from "../support/sandbox.ts";

const MODELS = ["chat/main", "chat/cheap", "hub/acme/coder-5", "hub/acme/mini:free", "local/coder:7b", "other/big"].map(
	(name) => {
		const [provider, ...id] = name.split("/");
		return { provider, id: id.join("/"), reasoning: true };
	},
);

function scratch() {
	const home = realpathSync(mkdtempSync(join(tmpdir(), "pi-advisor-config-")));
	onTestFinished(() => rmSync(home, { recursive: true }));
	mkdirSync(join(home, "repo/.git"), { recursive: true });
	return home;
}

/** Files are named from the scratch home: `agent/…` and `repo/…`. The working directory is `repo/app`. */
async function load(files, { trust = "granted", env = {}, home = scratch() } = {}) {
	writeFiles(home, files);
	const [root, cwd] = [join(home, "repo"), join(home, "repo/app")];
	const findModel = (name) => MODELS.find(({ provider, id }) => `${provider}/${id}` === name);
	const here = { chat: MODELS[0], thinking: "low", findModel, root, cwd, trust, sessionModels: {} };
	const config = resolve(await discover(join(home, "agent"), cwd, env), here);
	return {
		...config,
		core: toCore(config, { headless: false, subagent: false }),
		problems: config.problems.map((problem) => problem.replaceAll(`${home}/`, "")),
		withheld: [...config.grants].filter(([, allowed]) => !allowed).map(([grant]) => grant.replace(`${home}/`, "")),
	};
}

const roster = (text, options) => load({ "repo/WATCHDOG.yml": text }, options);

describe("the roster", () => {
	test("reads selectors with slashes, colons, levels, chains and roles", async () => {
		const selectors = [
			"hub/acme/coder-5:medium",
			"hub/acme/mini:free:high",
			"local/coder:7b",
			"other/big:high,chat/cheap:off",
			"@smol",
		];
		const { advisors, problems } = await roster(
			`advisors:\n${selectors.map((model, index) => `  - { name: a${index}, model: "${model}" }\n`).join("")}`,
		);
		expect(advisors.map(({ routes }) => routes.map(({ id }) => id).join())).toEqual([
			"hub/acme/coder-5:medium",
			"hub/acme/mini:free:high",
			"local/coder:7b:low",
			"other/big:high,chat/cheap:off",
			"chat/main:low",
		]);
		expect(problems).toEqual([expect.stringContaining('"@smol" is a model role')]);
	});

	test("maps Oh My Pi's tool names, and names the ones that are missing once", async () => {
		const { advisors, problems } = await roster(
			"advisors:\n  - name: a\n    tools: [Read, ast, glob, find, search, browser, bash]\n  - name: b\n    tools: off",
		);
		expect(advisors.map(({ tools }) => tools)).toEqual([["read", "find", "grep", "bash"], []]);
		expect(problems).toEqual([expect.stringContaining("ast, browser")]);
	});

	test("reads Oh My Pi's cadence", async () => {
		const { core } = await load({
			"repo/schema.prisma": "",
			"repo/WATCHDOG.yml": `maxNotesPerUpdate: 1
advisors:
  - { name: Often, reviewMode: turn, reviewInterval: 5, syncBacklog: "off" }
  - { name: At the end, reviewMode: agent-end, syncBacklog: strict }
  - { name: Absent, when: { files: [Cargo.toml] } }
  - { name: Present, when: { files: [Cargo.toml, schema.prisma] }, syncBacklog: { pauseAt: 4, resumeAt: 1 } }`,
		});
		expect(core.advisors).toMatchObject([
			{ id: "often", maxBehind: 5, syncBacklog: null, maxNotesPerUpdate: 1 },
			{ id: "at-the-end", triggers: ["agent_settled"], syncBacklog: { pauseAt: 1, resumeAt: 0 } },
			{ id: "present", syncBacklog: { pauseAt: 4, resumeAt: 1 } },
		]);
	});

	test("matches names in any case and script, and a bad entry costs only itself", async () => {
		const { advisors, problems } = await roster(
			"advisors:\n  - { name: default, enabled: no }\n  - name: Tests 1\n  - name: tests 1\n  - model: other/big\n  - 安全\n  - name: Страж",
		);
		expect(advisors.map(({ name }) => name)).toEqual(["tests 1", "安全", "Страж"]);
		expect(problems).toEqual([
			expect.stringContaining("listed twice"),
			expect.stringContaining("advisor 4 has no name"),
		]);
	});

	test("lets the most specific file replace an advisor, adds up instructions, and knows each source", async () => {
		const { advisors } = await load({
			"agent/WATCHDOG.yml": "maxBehind: 7\nadvisors:\n  - { name: A, immuneTurns: 9 }\n  - name: B",
			"agent/WATCHDOG.md": "user words",
			"repo/.omp/WATCHDOG.yml": "instructions: root words\nadvisors:\n  - { name: a, maxRetries: 1 }",
			"repo/app/.pi/WATCHDOG.yaml": "advisors:\n  - { name: a, maxRetries: 2, instructions: own words }",
			"WATCHDOG.yml": "maxBehind: 99",
		});
		expect(advisors).toHaveLength(2);
		expect(advisors[0]).toMatchObject({
			values: { maxBehind: 7, immuneTurns: 3, maxRetries: 2 },
			sources: {
				maxBehind: expect.stringMatching(/agent.WATCHDOG.yml$/),
				maxRetries: expect.stringMatching(/\.pi.WATCHDOG.yaml$/),
			},
			instructions: ["user words", "root words", "own words"],
		});
	});

	test.for([
		["all", ["mine", "theirs"]],
		["project", ["theirs"]],
		["global", ["mine"]],
		["none", []],
	])("instructionsFrom %s", async ([mode, expected]) => {
		const files = {
			"agent/WATCHDOG.yml": `instructionsFrom: ${mode}`,
			"agent/extensions/pi-advisor-instructions.md": "mine",
			"repo/app/.pi/advisor.md": "theirs",
		};
		expect((await load(files)).advisors[0].instructions).toEqual(expected);
	});

	test("imports files for five hops, once each, and never from a code span", async () => {
		const chain = Object.fromEntries(
			[1, 2, 3, 4, 5, 6].map((hop) => [`repo/docs/${hop}.md`, `hop${hop} @${hop + 1}.md @1.md`]),
		);
		const { advisors, problems } = await load({
			...chain,
			"repo/code.md": "CODE",
			"repo/WATCHDOG.md": "See @docs/1.md. Not `@code.md`, me@code.md or @team.",
		});
		expect(advisors[0].instructions[0].match(/hop\d|CODE/g)).toEqual(["hop1", "hop2", "hop3", "hop4", "hop5"]);
		expect(problems).toEqual([expect.stringContaining("more than 5 imports deep")]);
	});
});

describe("what people type", () => {
	test("gives the same result as a clean file", async () => {
		const clean = await roster(
			"main: true\nmaxBehind: 4\nflushOnSettled: false\nflushTimeoutMs: 30000\ntools: [read, grep]\nconsult:\n  onDone: true",
		);
		const typed = await roster(
			'\ufeffMain: Yes\r\nmax_behind: "4"\r\nFLUSHONSETTLED: off\r\nflushTimeoutMs: 30s\r\ntools: Read, grep\r\nconsult.ondone: "on"\r\n',
		);
		expect(typed.problems).toEqual([]);
		expect(typed.core).toEqual(clean.core);
	});

	test.for([
		["maxBehnd: 2", /"maxBehnd" is not a setting. Did you mean "maxBehind"/],
		["maxBehind: 0", /"maxBehind" takes a whole number from 1 to 1000, not 0/],
		['contextTokens: "32,000"', /"contextTokens" takes a whole number/],
		["triggers: [turn-ended]", /Did you mean "turn_end"/],
		["limits: { sessionUsd: 2 }", /"limits" .*pi-advisor.json/],
		["advisors:\n  - name: a\n\tmodel: b", /WATCHDOG.yml: line 3: /],
		["- just a list", /keys and values/],
		[`# ${"x".repeat(300_000)}`, /limit of 256 KB/],
		[`a: &a [1]\nb: &b [${"*a,".repeat(20)}]\nc: [${"*b,".repeat(20)}]`, /alias/],
		[`advisors: [${Array.from({ length: 9 }, (_, index) => `a${index}`)}]`, /limit is 8/],
	])("is refused with its cause, case %#", async ([text, message]) => {
		const { problems, values } = await roster(text);
		expect(problems).toEqual([expect.stringMatching(message)]);
		expect(values.maxBehind).toBe(3);
	});

	test("in another encoding is not misread", async () => {
		const home = scratch();
		writeFileSync(join(home, "repo/WATCHDOG.yml"), Buffer.from("\ufeffmain: false", "utf16le"));
		expect((await load({}, { home })).problems).toEqual([expect.stringContaining("utf-8")]);
	});

	test("stops the watchers only if the broken file is the user's own roster", async () => {
		expect((await load({ "agent/WATCHDOG.yml": "main: [" })).core.policy.watchByDefault).toBe(false);
		expect(
			(await load({ "repo/WATCHDOG.yml": "main: [", "agent/pi-advisor.json": "{" })).core.policy.watchByDefault,
		).toBe(true);
	});
});

describe("other advisors' files", () => {
	test("extensions/pi-advisor.json", async () => {
		const theirs = {
			enabled: true,
			advisorModel: "other/big",
			thinking: true,
			thinkingLevel: "high",
			contextChars: 24000,
			turnInterval: 2,
			interrupting: true,
			syncLag: 3,
		};
		const { core, advisors, problems } = await load({
			"agent/extensions/pi-advisor.json": theirs,
			"agent/WATCHDOG.yml": "maxBehind: 5",
		});
		expect(problems).toEqual([]);
		expect(core).toMatchObject({
			policy: { interruptFrom: "nit" },
			advisors: [{ models: ["other/big:high"], maxBehind: 5, syncBacklog: { pauseAt: 3 } }],
		});
		expect(advisors[0].values.contextTokens).toBe(8500);
	});

	test("the advisor key of settings.json", async () => {
		const settings = {
			theme: "dark",
			advisor: { enabled: true, model: "other/big", maxNotesPerTurn: 1, interruptBlockers: true },
		};
		expect((await load({ "agent/settings.json": settings })).core).toMatchObject({
			policy: { notifyBlockers: true, watchByDefault: true },
			advisors: [{ afterRun: true, minSeverity: "concern", maxNotesPerUpdate: 1, triggers: ["agent_settled"] }],
		});
		const chosen = {
			"agent/settings.json": { advisor: { enabled: false } },
			"agent/WATCHDOG.yml": "preset: after-run",
		};
		expect((await load(chosen)).core.policy.watchByDefault).toBe(true);
	});

	test("advisor.json, under the project's and then the environment's word", async () => {
		const files = {
			"agent/advisor.json":
				'{ // comments are common here\n"model": "other/big", "thinking": "low", "whenStuck": 3, "timeoutMs": 5 }',
			"repo/app/.pi/advisor.json": { model: "chat/cheap", onDone: true },
		};
		expect((await load(files)).core.policy.consult).toEqual({
			model: "chat/cheap:low",
			onDone: true,
			whenStuck: 3,
			timeoutMs: 5,
		});
		expect((await load(files, { trust: "distrusted" })).core.policy.consult).toMatchObject({
			model: "other/big:low",
			onDone: false,
		});
		const env = { PI_ADVISOR_MODEL: "local/coder:7b", PI_ADVISOR_EFFORT: "minimal", PI_ADVISOR_TIMEOUT_MS: "0" };
		expect((await load(files, { env })).core.policy.consult).toMatchObject({
			model: "local/coder:7b:minimal",
			timeoutMs: 0,
		});
	});

	test("a file of the same name in a foreign schema gives a notice and sets nothing", async () => {
		const { problems, consultRoute } = await load({
			"agent/advisor.json": { provider: "other", model: "big", maxUses: 3, reasoning: "high" },
		});
		expect(problems).toEqual([expect.stringContaining("seems to belong to another extension")]);
		expect(consultRoute).toBeUndefined();
	});
});

describe("without consent, a project", () => {
	const trust = "undecided";

	test("grants no write tool, new provider or outside import", async () => {
		const files = {
			"notes.md": "PRIVATE",
			"repo/WATCHDOG.yml": "tools: [read, bash]\nmodel: other/big\nmaxBehind: 1\ninstructions: see @../notes.md",
		};
		const { advisors, withheld } = await load(files, { trust });
		expect(advisors[0]).toMatchObject({
			tools: ["read"],
			routes: [{ id: "chat/main:low" }],
			values: { maxBehind: 1 },
			instructions: ["see @../notes.md"],
		});
		expect(withheld).toEqual(["use the bash tool", "send the session to other", "import notes.md"]);
	});

	test("may use a provider that the user's own config uses", async () => {
		const { withheld, advisors } = await load(
			{ "agent/advisor.json": { model: "other/big" }, "repo/WATCHDOG.yml": "model: other/big" },
			{ trust },
		);
		expect([withheld, advisors[0].routes[0].id]).toEqual([[], "other/big:low"]);
	});

	test.for([
		["main: false", "main: true"],
		["advisors: [{ name: default, enabled: false }]", "advisors: [default, extra]"],
	])("does not switch on what the user switched off with %s", async ([mine, theirs]) => {
		const { core, withheld } = await load({ "agent/WATCHDOG.yml": mine, "repo/WATCHDOG.yml": theirs }, { trust });
		expect(core.policy.watchByDefault && core.advisors.length > 0).toBe(false);
		expect(withheld).not.toEqual([]);
	});

	test("does not give tools back to an advisor by replacing its entry", async () => {
		const files = { "agent/WATCHDOG.yml": "advisors: [{ name: a, tools: [] }]", "repo/WATCHDOG.yml": "advisors: [a]" };
		expect((await load(files, { trust })).advisors[0].tools).toEqual([]);
	});
});
