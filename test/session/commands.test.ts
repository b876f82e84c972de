import { lstatSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { say } from "../support/models.ts";
import { writeFiles } from "../support/sandbox.ts";
import { openIn, sandbox, start, startIn } from "../support/start.ts";

test("the other advisors' setters are short for set", async () => {
	const { pi, read } = await start();
	const lines = [
		"severity concern",
		"maxnotes 2",
		"interrupt on",
		"interrupting never",
		"interrupting on",
		"sync 2",
		"context 50k",
		"rounds 1",
		"turns every",
		"cache long",
		"on-done user on",
		"when-stuck 3 user",
		"main off",
		"triggers tool_error",
		"thinking low",
		"instructions mode global",
		"set limits.sessionUsd 2.50",
	];
	for (const line of lines) expect(await pi.command(`/advisor ${line}`)).toContain("Saved");
	expect(read("WATCHDOG.yml")).toMatchInlineSnapshot(`
		"maxNotesPerUpdate: 2
		syncBacklog: {pauseAt: 2, resumeAt: 1}
		contextChars: 50000
		maxToolRounds: 1
		maxBehind: 1
		cacheRetention: long
		consult:
		  onDone: true
		  whenStuck: 3
		main: false
		triggers: [turn_end, agent_settled, tool_error]
		thinkingLevel: low
		instructionsFrom: global
		"
	`);
	expect(JSON.parse(read("pi-advisor.json") ?? "")).toEqual({
		delivery: { minSeverity: "concern", notifyBlockers: true, interruptFrom: "nit" },
		limits: { sessionUsd: 2.5 },
	});
	expect(await pi.command("/advisor context default")).toContain("contextTokens is 32000 (default)");
	expect(await pi.command("/advisor rounds")).toContain("maxToolRounds is 1 (~/.pi/agent/WATCHDOG.yml)");
});

test("a mistake gets an answer that names it, and saves and sends nothing", async () => {
	const { pi, read, model } = await start({ env: { PI_ADVISOR_MODEL: "scripted/expert" } });
	const answers = {
		stauts: "Did you mean /advisor status?",
		"modle scripted/second": "Did you mean /advisor model?",
		banana: "There is no /advisor banana",
		"clear up": "clear takes no arguments",
		"frobnicate n6": "To ask it as a question: /advisor ask frobnicate n6",
		"show status": "Did you mean /advisor status?",
		nose: "Did you mean /advisor none? Turn second opinions off.",
		nines: "See /advisor help",
		"why n2 and n3": "why takes [id]",
		"triggers input tool_error": "triggers takes [name]",
		"sett maxBehind 2": "Did you mean /advisor set?",
		"modle project scripted/second": "Did you mean /advisor model?",
		"advise shwo": 'Did you mean "show"?',
		"pause for 5 minutes": "pause takes no duration",
		"pause 4s": "/advisor set midPauseMs 4s",
		"set maxBehnid 2": 'Did you mean "maxBehind"?',
		"set maxBehind many": "a whole number from 1 to 1000",
		"set inboxWidget project off": "no project scope",
		"model scripted/secnod": 'Did you mean "scripted/second"?',
		"stream nobody": 'No advisor is called "nobody"',
	};
	for (const [line, answer] of Object.entries(answers)) expect(await pi.command(`/advisor ${line}`)).toContain(answer);
	expect([read("WATCHDOG.yml"), read("pi-advisor.json"), model("expert").requests]).toEqual([undefined, undefined, []]);
	expect(await pi.command("/advisor help all")).toMatch(/status.*trust.*ctrl\+shift\+a or alt\+n/s);
});

test("a sentence is a question, even if it begins with a command", async () => {
	const { pi, read, model } = await start({ env: { PI_ADVISOR_MODEL: "scripted/expert" } });
	const questions = [
		"why does the build fail",
		"review the diff",
		"clear up this confusion",
		"set up a better test?",
		"model the data differently?",
		"trace the failing call",
		"cache keys look wrong",
		"task seems too large",
		"instructions were ignored, right?",
		"为什么构建失败了？",
	];
	const lines = [
		...questions.map((text) => ["/advisor", text]),
		["/advise", "is this approach right?"],
		["/advise show", "and now?"],
	];
	for (const [command, question] of lines) {
		expect(await pi.command(`${command} ${question}`)).toContain("Asking");
		expect((await model("expert").replies(say("An answer."))).text).toContain(`<task>\n${question}\n</task>`);
		await pi.reaches({ consulting: false });
	}
	expect([read("WATCHDOG.yml"), await pi.delivered()]).toEqual([undefined, []]);
});

describe("saving", () => {
	test("keeps comments, unknown keys, spelling and line ends, and follows a symlink", async () => {
		const box = await sandbox({
			agent: { "pi-advisor.json": '{\n  // mine\n  "future": 1,\n  "Limits": { "noteChars": 500 }\n}\n' },
		});
		writeFiles(box.home, { "dotfiles/w.yml": "# top\r\nMaxBehind: 2 # why\r\nfuture: kept\r\n" });
		symlinkSync(join(box.home, "dotfiles/w.yml"), join(box.agentDir, "WATCHDOG.yml"));
		const pi = await openIn(box);
		await pi.command("/advisor set maxBehind 4");
		await pi.command("/advisor set limits.noteChars 600");
		expect(lstatSync(join(box.agentDir, "WATCHDOG.yml")).isSymbolicLink()).toBe(true);
		expect(readFileSync(join(box.home, "dotfiles/w.yml"), "utf8")).toBe(
			"# top\r\nMaxBehind: 4 # why\r\nfuture: kept\r\n",
		);
		expect(box.read("pi-advisor.json")).toBe('{\n  // mine\n  "future": 1,\n  "Limits": { "noteChars": 600 }\n}\n');
	});

	test("keeps the comments of a list, writes out an advisor's `off`, and copies no instructions into the project", async () => {
		const watchdog =
			"tools:\n  # the safe one\n  - read\n  - grep\nsyncBacklog: strict\nadvisors:\n  - name: mine\n    instructions: private\n";
		const { pi, read } = await start({ watchdog });
		await pi.command("/advisor set tools read, find");
		const edited = pi.command("/advisor config");
		for (const answer of [/User default/, /^mine/, /^Agent waits when/, /^off/, undefined, undefined])
			await pi.answer(answer);
		await edited;
		expect(read("WATCHDOG.yml")).toBe(`${watchdog.replace("grep", "find")}    syncBacklog: off\n`);
		expect(await pi.command("/advisor model project scripted/second")).toContain("Saved in ./WATCHDOG.yml");
		expect(read("./WATCHDOG.yml")).toBe("advisors:\n  - name: mine\n    inherit: true\n    model: scripted/second\n");
	});

	test("keeps a file's comments when it has no keys, or loses its last one", async () => {
		const { pi, read } = await start({ watchdog: "# only a comment\n" });
		await pi.command("/advisor turns 2");
		expect(read("WATCHDOG.yml")).toMatch(/^# only a comment\n+maxBehind: 2\n$/);
		await pi.command("/advisor turns default");
		await pi.command("/advisor turns 4");
		expect(read("WATCHDOG.yml")).toMatch(/^# only a comment\n+maxBehind: 4\n$/);
	});

	test("shows the line of a syntax error and leaves the file untouched, and watchers wait for /advisor on", async () => {
		const [watchdog, json] = ["main: true\nadvisors: [\n", '{\n  "inboxWidget": off\n}'];
		const { pi, read } = await start({ watchdog, agent: { "pi-advisor.json": json } });
		await pi.says(/pi-advisor.json: line 2.*WATCHDOG.yml: line 3.*sends nothing by itself/s);
		await pi.reaches({ mode: "off" });
		expect(await pi.command("/advisor turns 2")).toMatch(/WATCHDOG.yml was not changed: line 3/);
		expect(await pi.command("/advisor severity concern")).toMatch(/pi-advisor.json was not changed: line 2/);
		expect([read("WATCHDOG.yml"), read("pi-advisor.json")]).toEqual([watchdog, json]);
		await pi.command("/advisor on");
		await pi.reaches({ watching: true });
	});

	test("loses nothing when two processes save at once", async () => {
		const box = await sandbox();
		const keys = [
			["maxBehind", "maxRetries", "maxToolRounds"],
			["immuneTurns", "maxNotesPerUpdate", "consult.whenStuck"],
		];
		const processes = await Promise.all(keys.map(() => startIn(box)));
		await Promise.all(processes.flatMap((pi, index) => keys[index]?.map((key) => pi.prompt(`/advisor set ${key} 7`))));
		expect(box.read("WATCHDOG.yml")?.match(/: 7/g)).toHaveLength(6);
	});
});

test("disable lasts into later sessions, and enable undoes both it and off", async () => {
	const { pi, box } = await start();
	await pi.command("/advisor on");
	await pi.command("/advisor disable");
	expect(pi.state().mode).toBe("off");
	await pi.quit();
	const later = await openIn(box);
	await later.reaches({ mode: "unwatched" });
	await later.command("/advisor off");
	await later.command("/advisor enable");
	expect(later.state().watching).toBe(true);
});

test("instructions are set, shown, edited and cleared at both scopes, and subagents persists in the project", async () => {
	const { pi, read } = await start();
	await pi.command("/advisor instructions set Mind the Migrations.");
	await pi.command("/advisor instructions global set Prefer tests.");
	expect([read("./WATCHDOG.md"), await pi.command("/advisor instructions global show")]).toEqual([
		"Mind the Migrations.\n",
		"Prefer tests.",
	]);
	const edited = pi.command("/advisor instructions");
	expect((await pi.answer("Edited.")).prefill).toBe("Mind the Migrations.");
	await edited;
	await pi.command("/advisor instructions global clear");
	expect([read("./WATCHDOG.md"), read("WATCHDOG.md")]).toEqual(["Edited.\n", ""]);
	await pi.command("/advisor subagents on");
	expect(read("./WATCHDOG.yml")).toBeUndefined();
	expect(await pi.command("/advisor subagents on persist")).toContain("./WATCHDOG.yml");
	expect((await pi.send("bash", { command: "echo $PI_ADVISOR_SUBAGENTS" })).output.trim()).toBe("1");
});

describe("without overlays", () => {
	test("the roster editor adds an advisor beside the implicit one", async () => {
		const { pi, read } = await start();
		const done = pi.command("/advisor config");
		for (const answer of [/This project/, /Add an advisor/, "安全", /^Tools/, "read, bash", undefined, undefined])
			await pi.answer(answer);
		await done;
		expect(read("./WATCHDOG.yml")).toBe("advisors:\n  - name: default\n  - name: 安全\n    tools: [read, bash]\n");
		expect(await pi.command("/advisor status")).toMatch(/default: watching.*安全: watching.*tools: read, bash/s);
	});

	test("config has the default advisor, those that a project inherits, and subagents", async () => {
		const { pi, read } = await start();
		const visit = async (...answers) => {
			const done = pi.command("/advisor config");
			const dialogs = [];
			for (const answer of answers) dialogs.push((await pi.answer(answer)).options?.join("\n"));
			await done;
			return dialogs;
		};
		const [, , unlisted] = await visit(
			/User default/,
			/^default/,
			/^Turns per review/,
			"5",
			undefined,
			/^In subagents: off/,
			undefined,
		);
		expect(unlisted).not.toContain("Remove this advisor");
		expect(read("WATCHDOG.yml")).toBe("advisors:\n  - name: default\n    maxBehind: 5\nsubagents: true\n");
		await visit(/This project/, /^default/, /^Turns per review: 5/, "2", undefined, /^In subagents: on/, undefined);
		expect(read("./WATCHDOG.yml")).toBe(
			"advisors:\n  - name: default\n    inherit: true\n    maxBehind: 2\nsubagents: false\n",
		);
		expect((await visit(/User default/, undefined))[1]).toContain("In subagents: on");
	});

	test("ui has the severities, the hold, the catch-up block and self-compaction", async () => {
		const { pi, read } = await start();
		const done = pi.command("/advisor ui");
		const { options } = await pi.answer(/^Hold ›/);
		for (const answer of [/^off/, undefined]) await pi.answer(answer);
		await done;
		expect(options.join()).toMatch(/Status row.*Severity definitions.*Catch-up block.*Self-compaction/);
		expect(JSON.parse(read("pi-advisor.json") ?? "")).toEqual({ delivery: { holdHighSeverity: "off" } });
	});

	test("the settings are pages of plain dialogs", async () => {
		const { pi, read } = await start();
		const done = pi.command("/advisor");
		for (const answer of [/Display/, /^Waiting notes by the editor: auto/, /above editor/, undefined])
			await pi.answer(answer);
		await done;
		expect(JSON.parse(read("pi-advisor.json") ?? "")).toEqual({ inboxWidget: "aboveEditor" });
	});
});
