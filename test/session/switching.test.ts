/** What someone meets who arrives with another advisor's files and habits. */
import { describe, expect, test } from "vitest";
import { call, say, silence } from "../support/models.ts";
import { openIn, start, startIn } from "../support/start.ts";

const LONG_ANSWER = say("The work is done, and here is how. ".repeat(10));

test("Oh My Pi's agent-end with an interval of 3 reviews every third run, and sees all three", async () => {
	const watchdog = "advisors:\n  - name: a\n    reviewMode: agent-end\n    reviewInterval: 3\n";
	const { pi, P, A } = await start({ watchdog });
	P.answers(say("done"));
	A.answers(silence);
	for (const round of [1, 2]) {
		for (const name of ["first", "second"]) await pi.run(`${name} of ${round}`);
		expect(await pi.command("/advisor why review")).toMatch(/2 turns unseen.*3 runs have settled/);
		await pi.run(`third of ${round}`);
		await pi.reaches({ reviews: round, reviewing: false });
		expect(A.requests).toHaveLength(round);
		expect(A.requests.at(-1)?.last).toMatch(
			new RegExp(`first of ${round}.*second of ${round}.*third of ${round}`, "s"),
		);
	}
});

describe("with an advisor listed in the user's WATCHDOG.yml", () => {
	const watchdog = "advisors:\n  - name: advisor\n    model: scripted/advisor\n    instructions: Mind the auth.\n";

	test("a project model is saved, and the user's instructions stay in force and out of the project", async () => {
		const { pi, P, model, read } = await start({ watchdog });
		P.answers(say("done"));
		await pi.command("/advisor model project scripted/second");
		await pi.run("go");
		expect((await model("second").replies(silence)).system).toContain("Mind the auth.");
		expect(read("./WATCHDOG.yml")).not.toContain("auth");
	});

	test("a setter names the entry that keeps it from applying", async () => {
		const { pi } = await start({ watchdog: `${watchdog}    maxBehind: 3\n    contextTokens: 9000\n` });
		await pi.command("/advisor model project scripted/second");
		expect(await pi.command("/advisor turns 5")).toContain('no effect on advisor "advisor", whose maxBehind is 3');
		expect(await pi.command("/advisor context 50k")).toContain(
			"whose contextTokens is 9000 (~/.pi/agent/WATCHDOG.yml)",
		);
		expect(await pi.command("/advisor rounds 1")).not.toContain("no effect");
	});

	test.for(["advisors: [{ name: advisor, model: absent/model }]", "advisors: [{ name: other, model: absent/model }]"])(
		"their model stands in for one that they lack in %j",
		async (theirs) => {
			const { pi, P, A } = await start({ watchdog, project: { "WATCHDOG.yml": theirs } });
			await pi.says(/"absent\/model" is unknown or has no credentials, so your own model, scripted\/advisor, is used/);
			P.answers(say("done"));
			await pi.run("go");
			expect((await A.replies(silence)).body.model).toBe("advisor");
		},
	);
});

test("a project's WATCHDOG.md is named when it is first used, and not in later sessions", async () => {
	const { pi, box } = await start({ project: { "WATCHDOG.md": "# Hardware timer\nKick it every second." } });
	await pi.says(/takes \.\/WATCHDOG\.md as instructions\. It begins: # Hardware timer/);
	await pi.quit();
	const later = await openIn(box);
	await later.reaches({ watching: true });
	expect(await later.command("/advisor status")).toContain("./WATCHDOG.md: instructions");
	expect(later.notices().join()).not.toContain("It begins");
});

describe("with the advisor key of settings.json", () => {
	test.for([
		[{ model: "scripted/advisor" }, /lacks "enabled": true\. \/advisor enable/, "/advisor enable"],
		[{ enabled: true }, /names no model\. \/advisor model user/, "/advisor model scripted/advisor"],
	] as const)("%j stays off, says once how to turn it on, and that works", async ([advisor, notice, remedy]) => {
		const { pi, P, A, box } = await start({ settings: { advisor } });
		await pi.says(notice);
		P.answers(LONG_ANSWER);
		await pi.run("private");
		await pi.reaches({ mode: "unwatched" });
		const later = await startIn(box);
		await later.reaches({ mode: "unwatched" });
		expect(later.notices()).toEqual([]);

		await pi.command(remedy);
		await pi.run("public");
		const request = await A.replies(say("[]"));
		expect([request.tools, A.requests.length]).toEqual([[], 1]);
		expect(request.text).not.toContain("private");
	});

	test("switching on without a model says that the chat model gets the session", async () => {
		const { pi } = await start({ settings: { advisor: { enabled: true } } });
		for (const word of ["on", "enable"])
			expect(await pi.command(`/advisor ${word}`)).toContain("with scripted/primary");
	});

	test("a default is that advisor's own", async () => {
		const { pi } = await start({
			settings: { advisor: { enabled: true, model: "scripted/advisor", minSeverity: "nit" } },
		});
		expect(await pi.command("/advisor severity default")).toContain("Now delivery.minSeverity is concern");
	});
});

describe("with extensions/pi-advisor.json", () => {
	const theirs = (more = {}) => ({ "extensions/pi-advisor.json": { advisorModel: "scripted/advisor", ...more } });

	test("every turn is reviewed with its tool results, also beside a large AGENTS.md", async () => {
		const { pi, P, A } = await start({
			agent: theirs({ contextChars: 24_000 }),
			project: { "AGENTS.md": "Keep the tests green.\n\n".repeat(1300) },
		});
		await pi.prompt("go");
		await P.replies(call("read", { path: "README.md" }));
		expect((await A.replies(silence)).last).toContain("# Scratch project");
		await pi.escape();
	});

	test("a failed call starts a review before the interval is over", async () => {
		const { pi, P, A } = await start({ agent: theirs({ turnInterval: 9 }) });
		await pi.prompt("go");
		await P.replies(call("read", { path: "absent.txt" }));
		expect((await A.replies(silence)).last).toContain("absent.txt");
		await pi.escape();
	});

	test("choosing a model leaves thinking off, and thinking turns it on", async () => {
		const { pi } = await start({ agent: theirs({ thinking: false }), settings: { defaultThinkingLevel: "high" } });
		expect(await pi.command("/advisor model scripted/expert")).toContain("scripted/expert:off");
		await pi.command("/advisor thinking low");
		expect(await pi.command("/advisor thinking")).toBe("default: low");
	});

	test("a trigger says whether it went on or off, and takes either", async () => {
		const { pi } = await start({ agent: theirs() });
		expect(await pi.command("/advisor triggers input")).toContain("input was off, and is now on.");
		expect(await pi.command("/advisor triggers input on")).toContain("input was already on.");
		expect(await pi.command("/advisor triggers tool_error off")).toContain("tool_error was on, and is now off.");
	});

	test("context speaks in characters, and its default overrides the file", async () => {
		const { pi } = await start({ agent: theirs({ contextChars: 50_000 }) });
		expect(await pi.command("/advisor context")).toContain("contextChars is 50000");
		expect(await pi.command("/advisor context default")).toMatch(/overrides .*pi-advisor.json.*contextChars is 24000/s);
	});

	test("a file that holds the default is no obstacle to restoring it", async () => {
		const { pi } = await start({ agent: theirs({ contextChars: 24_000 }) });
		await pi.command("/advisor context 50k");
		expect(await pi.command("/advisor context default")).toMatch(/^Removed from .*\nNow contextChars is 24000/);
	});

	test("instructions mode offers a choice, and clear names the file that still applies", async () => {
		const { pi, read } = await start({ agent: theirs(), project: { ".pi/advisor.md": "Mind the migrations." } });
		expect(await pi.command("/advisor instructions clear")).toContain("./.pi/advisor.md still apply");
		const chosen = pi.command("/advisor instructions mode");
		await pi.answer(/^none/);
		await chosen;
		expect(read("WATCHDOG.yml")).toBe("instructionsFrom: none\n");
	});
});

describe("with advisor.json", () => {
	const agent = { "advisor.json": { model: "scripted/expert" } };
	const project = { ".pi/advisor.json": { onDone: true } };

	test("on-done asks for a scope, and names the project's file that overrides the user's choice", async () => {
		const { pi } = await start({ agent, project, args: ["--approve"] });
		const saved = async (scope: RegExp) =>
			(await Promise.all([pi.command("/advisor on-done off"), pi.answer(scope)]))[0];
		expect(await saved(/User default/)).toContain("no effect here, because consult.onDone is on (./.pi/advisor.json)");
		expect(await saved(/This project/)).not.toContain("no effect");
		expect(await pi.command("/advisor status")).toContain("on done: off");
	});

	test("without consent, switching it off suggests no trust, and status credits the user's file", async () => {
		const { pi } = await start({ agent, project });
		await pi.command("/advisor on-done user off");
		const status = await pi.command("/advisor status");
		expect(status).toMatch(/on done: off.*agent\/WATCHDOG.yml: consult.onDone/s);
		expect(status).not.toContain("./.pi/advisor.json:");
		expect(pi.notices().join()).not.toContain("trust");
	});

	test("status does not credit a file with a consult model that the session replaced", async () => {
		const { pi } = await start({ agent });
		await pi.command("/advisor model consult session scripted/second");
		expect((await pi.command("/advisor status")).match(/^.*consult\.model=.*$/gm)).toEqual([
			"this session: consult.model=scripted/second",
		]);
	});

	test("default stops the old model from getting the session", async () => {
		const { pi, model } = await start({ agent });
		expect(await pi.command("/advisor default user")).toContain("overrides ~/.pi/agent/advisor.json");
		expect(await pi.command("/advise")).toContain("Nothing was sent: second opinions are turned off");
		expect(model("expert").requests).toEqual([]);
	});
});
