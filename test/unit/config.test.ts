import { mkdirSync, mkdtempSync, realpathSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { discover } from "../../src/effects/config/discover.ts";
import { resolve } from "../../src/effects/config/resolve.ts";
import { DEFAULTS } from "../../src/effects/config/table.ts";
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

const keys = (amount) => Object.fromEntries(Array.from({ length: amount }, (_, index) => [`k${index}`, 1]));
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

	test.for([
		["advisors: [{ name: a, reviewInterval: 4, reviewMode: agent-end }]", 3, 4],
		["reviewMode: Agent_End\nadvisors: [{ name: a, reviewInterval: 4 }]", 3, 4],
		["reviewMode: agent-end\nadvisors: [{ name: a, reviewMode: turn, reviewInterval: 4 }]", 4, 1],
		["reviewMode: agent-end\nreviewInterval: 4", 3, 4],
		["triggers: [agent_settled]\nmaxBehind: 4", 4, 1],
	])("knows what the interval counts in %j", async ([text, maxBehind, runsPerReview]) => {
		expect((await roster(text)).core.advisors).toMatchObject([{ maxBehind, runsPerReview }]);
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

	test("lets an entry with inherit change only what it names", async () => {
		const { advisors } = await load({
			"agent/WATCHDOG.yml": "advisors: [{ name: a, immuneTurns: 9, maxRetries: 1, instructions: mine }]",
			"repo/WATCHDOG.yml": "advisors: [{ name: A, inherit: yes, maxRetries: 2, instructions: theirs }]",
		});
		expect(advisors).toMatchObject([{ values: { immuneTurns: 9, maxRetries: 2 }, instructions: ["mine", "theirs"] }]);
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
		["maxBehind:\u00a02\nmodel: a", /line 1: .*no-break space/],
		["```yaml\nmaxBehind: 2\n```", /line 1: .*code fence/],
		["advisors:\n  - name:\u00a0a\n", /line 2: .*no-break space/],
		["advisors:\n\u00a0\u00a0- name: a\n", /line 2: .*no-break space/],
		["maxBehind：2", /line 1: .*full-width colon/],
		["# mine\n~~~\nmaxBehind: 2\n~~~", /line 2: .*code fence/],
		["sharedInstructions: Mind the tests.", /Did you mean "instructions"/],
		["- just a list", /keys and values/],
		[`# ${"x".repeat(300_000)}`, /limit of 256 KB/],
		[`a: &a [1]\nb: &b [${"*a,".repeat(20)}]\nc: [${"*b,".repeat(20)}]`, /alias/],
		[`advisors: [${Array.from({ length: 9 }, (_, index) => `a${index}`)}]`, /limit is 8/],
	])("is refused with its cause, case %#", async ([text, message]) => {
		const { problems, values } = await roster(text);
		expect(problems).toEqual([expect.stringMatching(message)]);
		expect(values.maxBehind).toBe(3);
	});

	test("may hold a fence or a no-break space inside its text", async () => {
		const { problems, instructions } = await roster("instructions: |\n  ```\n  key:\u00a0value\n  ```\n");
		expect([problems, instructions]).toEqual([[], ["```\nkey:\u00a0value\n```"]]);
	});

	test.for([
		['```json\n{ "model": "other/big" }\n```', /line 1: .*code fence/],
		['{\n“model”: "other/big" }', /line 2: .*curly quotes/],
	])("names what was pasted into JSON, case %#", async ([text, message]) => {
		expect((await load({ "agent/advisor.json": text })).problems).toEqual([expect.stringMatching(message)]);
	});

	test("with carriage returns alone for line ends is read", async () => {
		expect((await roster("main: off\rmaxBehind: 4\r")).values).toMatchObject({ main: false, maxBehind: 4 });
	});

	test("in another encoding is not misread", async () => {
		const home = scratch();
		writeFileSync(join(home, "repo/WATCHDOG.yml"), Buffer.from("\ufeffmain: false", "utf16le"));
		expect((await load({}, { home })).problems).toEqual([expect.stringContaining("utf-8")]);
	});
});

describe("a mistake that may cost a switch, a cap or a protection", () => {
	const JSON_FILE = "agent/pi-advisor.json";

	test.for([
		[JSON_FILE, "{", /line 1: close brace expected/],
		["agent/WATCHDOG.yml", "model: [", /line 1: /],
		["repo/WATCHDOG.yml", "main: [", /line 1: /],
		["repo/WATCHDOG.yml", "advisors:\n  - name: a\n\tenabled: no", /line 3: /],
		["repo/WATCHDOG.yml", `# ${"x".repeat(300_000)}`, /limit of 256 KB/],
		["agent/settings.json", '{ "advisor": { "enabled": false "model": "a" } }', /line 1: comma expected/],
		["agent/settings.json", '{ "advisor": { "enabled": false, "enabled": true } }', /given twice/],
		["agent/extensions/pi-advisor.json", '{ "enabled": "nope" }', /line 1: "enabled" takes on or off/],
		["agent/WATCHDOG.yml", "maxBehind: 2\nmain: of", /line 2: "main" takes on or off/],
		["agent/WATCHDOG.yml", "mian: off", /line 1: "mian" is not a setting/],
		["agent/WATCHDOG.yml", "enabled: false", /"enabled" is not a setting/],
		["agent/WATCHDOG.yml", "main: off\nMain: on", /line 1 or 2: "main" is given twice/],
		["agent/WATCHDOG.yml", "advisors: { name: a, enabled: no }", /takes a list/],
		["agent/WATCHDOG.yml", "advisors: [{ name: a, enabld: no }]", /Did you mean "enabled"/],
		["agent/WATCHDOG.yml", "advisors: [{ name: a, enabled: no }, a]", /listed twice/],
		["agent/WATCHDOG.yml", "advisors: [{ enabled: no }]", /has no name/],
		[JSON_FILE, '{ "main": false }', /belongs at the top level of WATCHDOG.yml/],
		[JSON_FILE, '{ "limits": 2 }', /takes keys of its own/],
		[JSON_FILE, '{ "privacy": { "hide": ["a"] } }', /"privacy.hide" is not a setting/],
		[JSON_FILE, '{ "privacy": { "redact": "maybe" } }', /takes on or off/],
		[JSON_FILE, `${JSON.stringify(keys(100)).slice(0, -1)}, "sesionUsd": 2 }`, /"sesionUsd" is not a setting/],
	])("seals, case %#", async ([file, text, cause]) => {
		const { core, seals } = await load({ [file]: text });
		expect([core.policy.broken, seals]).toEqual([true, [expect.stringMatching(cause)]]);
		expect(seals[0]).toContain(file);
	});

	test.for([
		["repo/WATCHDOG.yml", "instructions: watch the main branch\nmodel: ["],
		["repo/WATCHDOG.md", "x".repeat(300_000)],
		["agent/advisor.json", '{ "model": '],
		["agent/WATCHDOG.yml", "maxBehind: many\nmodle: a\nadvisors: [a, a]\nloop: &a { again: *a }"],
		[JSON_FILE, '{ "limits": { "noteChars": "many" }, "statusRow": { "enabled": "x" }, "jornal": { "enabled": 0 } }'],
		[JSON_FILE, '{ "enabled": true, "provider": "a", "maxUses": 3 }'],
	])("is not seen in a harmless one, case %#", async ([file, text]) => {
		const { core, problems } = await load({ [file]: text });
		expect([core.policy.broken, problems.length > 0]).toEqual([undefined, true]);
	});

	test("does not seal from a project that pi distrusts", async () => {
		expect((await roster("main: [", { trust: "distrusted" })).seals).toEqual([]);
	});

	test("seals if the user's file is a link to nowhere", async () => {
		const home = scratch();
		mkdirSync(join(home, "agent"));
		symlinkSync(join(home, "moved.json"), join(home, JSON_FILE));
		expect((await load({}, { home })).seals).toEqual([expect.stringContaining("does not exist")]);
	});

	const GOOD = '{\n"limits": { "sessionUsd": 2 },\n"privacy": { "protectedPaths": ["vault/**", "*.{a,b}"] }\n}';
	const KEPT = { "limits.sessionUsd": 2, "privacy.protectedPaths": expect.arrayContaining(["vault/**", "*.{a,b}"]) };

	test("keeps the cap and the paths, whichever mark of the file is lost", async () => {
		const home = scratch();
		for (const { index } of GOOD.matchAll(/[{}[\]:,](?![ab"])|\[/g)) {
			const text = GOOD.slice(0, index) + GOOD.slice(index + 1);
			expect((await load({ [JSON_FILE]: text }, { home })).values, text).toMatchObject(KEPT);
		}
	});

	test.for([
		[JSON_FILE, GOOD.replaceAll('"', "'")],
		[JSON_FILE, GOOD.replace(/"(\w+)":/g, "$1:")],
		[JSON_FILE, GOOD.replace("sessionUsd", "sessionUds").replace("protectedPaths", "protectedPath")],
		[JSON_FILE, GOOD.replace("limits", "limit").replace('"vault', 'null, "vault')],
		[JSON_FILE, GOOD.replace(/\n}$/, ', "limits": { "noteChars": 99 }, "privacy": {} }')],
		[JSON_FILE, GOOD.replace("2 }", '2, "sessionUsd": null }')],
		[JSON_FILE, '{ "sessionUsd": "$2", "protectedPaths": "vault/**, *.{a,b}" }'],
		["agent/WATCHDOG.yml", 'limits:\n  sessionUsd: 2\nprivacy:\n  protectedPaths:\n    - vault/**\n    - "*.{a,b}"'],
	])("salvages the cap and the paths, case %#", async ([file, text]) => {
		const { values, core } = await load({ [file]: text });
		expect([values, core.policy]).toMatchObject([KEPT, { broken: true, sessionUsd: 2 }]);
	});

	test("salvages them from a file in another encoding", async () => {
		const home = scratch();
		mkdirSync(join(home, "agent"));
		writeFileSync(join(home, JSON_FILE), Buffer.from(`\ufeff${GOOD}`, "utf16le"));
		expect((await load({}, { home })).values).toMatchObject(KEPT);
	});

	test.for(['"two"', "-1", '"2,50"', "{}"])("counts a cap of %s as 0", async (amount) => {
		const { core } = await load({ [JSON_FILE]: `{ "limits": { "sessionUsd": ${amount} } }` });
		expect(core.policy).toMatchObject({ broken: true, sessionUsd: 0 });
	});

	test("never loosens anything by what it salvages", async () => {
		const { values } = await load({
			[JSON_FILE]: { limits: { sessionUsd: 1 } },
			"repo/WATCHDOG.yml": "limits: { sessionUsd: 50 }\nprivacy: { redact: off, protectedPaths: [a, '*a*a*a*a*b'] }",
		});
		expect(values).toMatchObject({
			"limits.sessionUsd": 1,
			"privacy.redact": true,
			"privacy.protectedPaths": [...DEFAULTS["privacy.protectedPaths"], "a"],
		});
	});
});

describe("limits", () => {
	const asYaml = (amount) => Object.keys(keys(amount)).join(": 1\n").concat(": 1");
	const many = (amount, item) => Array.from({ length: amount }, (_, index) => item(index));

	test.for([
		["repo/WATCHDOG.yml", asYaml(2001), /limit of 2000 keys/],
		["repo/WATCHDOG.yml", asYaml(25_000), /limit of 2000 keys/],
		["repo/WATCHDOG.yml", `{${Object.keys(keys(10_000))}}`, /limit of 2000 keys/],
		["repo/WATCHDOG.yml", "]".repeat(100_000), /limit of 2000 keys/],
		["agent/pi-advisor.json", JSON.stringify(keys(2001)), /limit of 2000 keys/],
		["agent/pi-advisor.json", "[".repeat(100_000), /limit of 2000 keys/],
		["repo/WATCHDOG.yml", `tools: ${"read,".repeat(50_000)}`, /50001 items, and the limit is 500/],
		["repo/WATCHDOG.yml", `model: ${many(11, () => "chat/main")}`, /11 models, and the limit is 10/],
		["repo/WATCHDOG.yml", `advisors: [${many(101, (index) => `a${index}`)}]`, /101 entries, and the limit is 100/],
		["repo/WATCHDOG.md", many(501, (index) => `@user${index}`).join(" "), /limit of 500 different @names/],
	])("refuse with their number, case %#", async ([file, text, message]) => {
		expect((await load({ [file]: text })).problems).toEqual([expect.stringMatching(message)]);
	});

	test("let 2,000 keys through, with 20 of their problems, and do not count prose", async () => {
		const { problems, instructions } = await roster(
			`${asYaml(1999)}\ninstructions: |\n${"  - a: b, c\n".repeat(5000)}`,
		);
		expect([problems.length, problems.at(-1)]).toEqual([21, expect.stringContaining("only the first 20")]);
		expect(instructions[0].split("\n")).toHaveLength(5000);
	});

	test.for([
		[51, "text", 50, /50 imported files/],
		[5, "x".repeat(240_000), 4, /a million imported characters/],
	])("stop imports, case %#", async ([amount, text, kept, message]) => {
		const files = Object.fromEntries(many(amount, (index) => [`repo/${index}.md`, text]));
		const names = many(amount, (index) => `@${index}.md`).join(" ");
		const { problems, instructions } = await load({ ...files, "repo/WATCHDOG.md": names });
		expect([instructions[0].match(/Content of/g).length, problems]).toEqual([kept, [expect.stringMatching(message)]]);
	});

	test("an unchanged file is not parsed again, and one of the same size is", async () => {
		const [home, parsed] = [scratch(), new Map()];
		const read = async (text) => {
			writeFiles(home, { "repo/WATCHDOG.yml": text });
			return (await discover(join(home, "agent"), join(home, "repo"), {}, parsed))[0].values;
		};
		expect(await read("maxBehind: 4")).toBe(await read("maxBehind: 4"));
		expect(await read("maxBehind: 5")).toEqual({ maxBehind: 5 });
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
		expect(advisors[0].values.contextChars).toBe(24000);
	});

	test("the advisor key of settings.json", async () => {
		const settings = {
			theme: "dark",
			advisor: { enabled: true, model: "other/big", maxNotesPerTurn: 1, interruptBlockers: true },
		};
		expect((await load({ "agent/settings.json": settings })).core).toMatchObject({
			policy: { notifyBlockers: true, watchByDefault: true },
			advisors: [{ kind: "after-run", minSeverity: "concern", maxNotesPerUpdate: 1, triggers: ["agent_settled"] }],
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
			maxPerPrompt: 10,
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

	test.for([
		["toolResults: status", "toolResults: failures", "status"],
		["toolResults: failures", "toolResults: excerpt", "failures"],
		["toolResults: excerpt", "toolResults: status", "status"],
		["advisors: [{ name: a, toolResults: status }]", "advisors: [a, b]", "status"],
	])("sends no more output than the user's %j allows", async ([mine, theirs, level]) => {
		const { advisors } = await load({ "agent/WATCHDOG.yml": mine, "repo/WATCHDOG.yml": theirs }, { trust });
		expect(new Set(advisors.map(({ values }) => values.toolResults))).toEqual(new Set([level]));
	});

	test.for([
		["workingTree: off", "workingTree: on"],
		["workingTree: off", "advisors: [{ name: a, workingTree: on }]"],
		["advisors: [{ name: a, workingTree: off }]", "advisors: [a, b]"],
		["advisors: [{ name: a, workingTree: off }]", "workingTree: on\nadvisors: [{ name: a, workingTree: on }, b]"],
		["workingTree: of", "maxBehind: 2"],
		["workingTre: off", "maxBehind: 2"],
	])("keeps the working tree from every watcher, given the user's %j and its own %j", async ([mine, theirs]) => {
		const { advisors } = await load({ "agent/WATCHDOG.yml": mine, "repo/WATCHDOG.yml": theirs }, { trust });
		expect(new Set(advisors.map(({ values }) => values.workingTree))).toEqual(new Set([false]));
	});

	test.for([
		["{ name: a, enabled: false }", "{ name: a, inherit: true }", []],
		["{ name: a, enabled: false }", "{ name: a, inherit: true, enabled: true }", []],
		["{ name: a, tools: [] }", "{ name: a, inherit: true, tools: [read] }", [[]]],
		["{ name: a, tools: [grep] }", "{ name: a, inherit: true, tools: [read, bash] }", [["read"]]],
	])("gains nothing on %s by %s", async ([mine, theirs, tools]) => {
		const files = { "agent/WATCHDOG.yml": `advisors: [${mine}]`, "repo/WATCHDOG.yml": `advisors: [${theirs}]` };
		expect((await load(files, { trust })).advisors.map((advisor) => advisor.tools)).toEqual(tools);
	});

	test("does not give tools back to an advisor by replacing its entry", async () => {
		const files = { "agent/WATCHDOG.yml": "advisors: [{ name: a, tools: [] }]", "repo/WATCHDOG.yml": "advisors: [a]" };
		expect((await load(files, { trust })).advisors[0].tools).toEqual([]);
	});
});
