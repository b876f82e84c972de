import { execFile, execFileSync } from "node:child_process";
import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { describe, expect, test } from "vitest";
import { call, inOrder, say, silence, step } from "../support/models.ts";
import { ROOT, writeFiles } from "../support/sandbox.ts";
import { sandbox, start, startIn } from "../support/start.ts";
import { until } from "../support/until.ts";
import { BUN, OMP_CLI } from "./support/install.ts";

test("omp plugin install adds /pi-advisor, and /advisor stays the host's", async () => {
	const box = await sandbox({ bare: true });
	await promisify(execFile)(BUN, ["--no-install", OMP_CLI, "plugin", "install", ROOT], { cwd: box.cwd, env: box.env });
	const pi = await startIn(box);
	box.P.answers(say("done"));
	box.A.answers(silence);
	await pi.run("go");
	await pi.reaches({ reviews: 1 });
	const { commands } = await pi.send("get_available_commands");
	const sourceOf = (wanted: string) => commands.find(({ name }: { name: string }) => name === wanted)?.source;
	expect(["pi-advisor", "advise", "advisor"].map(sourceOf)).toEqual(["extension", "extension", "builtin"]);
});

describe("Oh My Pi's own advisor", () => {
	const warnings = (notices: string[]) => notices.filter((notice) => notice.includes("both running"));

	test("is pointed out once, with both off switches", async () => {
		const { pi, P, A, model } = await start({ args: ["--advisor"] });
		for (const each of [P, A, model("third")]) each.answers(say("done"));
		await pi.run("go");
		await pi.run("again");
		expect(warnings(pi.ui("notify").map(({ message }) => message))).toEqual([
			expect.stringMatching(/ \/advisor off.* \/pi-advisor off/),
		]);
	});

	test("is pointed out at the next prompt when it is switched on later", async () => {
		const { pi, P, A, model } = await start();
		for (const each of [P, A, model("third")]) each.answers(say("done"));
		await pi.run("go");
		expect(warnings(pi.notices())).toEqual([]);
		await pi.send("prompt", { message: "/advisor on" });
		await pi.run("again");
		expect(warnings(pi.notices())).toHaveLength(1);
	});
});

test("a subagent of the task tool is not watched, and gets no notice of its own", async () => {
	const { pi, P, A } = await start({ watchdog: "maxBehind: 1", settings: { async: { enabled: false } } });
	const child = inOrder(step("in-the-child"), call("yield", { result: { data: "found" } }));
	const task = call("task", { context: "none", tasks: [{ agent: "task", task: "look around" }] });
	const parent = inOrder(task, say("done"));
	P.answers((request, index) => (request.tools.includes("yield") ? child : parent)(request, index));
	A.answers(silence);
	await pi.run("go");
	// One review may cover both turns, and then the second is skipped.
	await pi.reaches(({ reviews, unseen, reviewing }) => reviews > 0 && unseen === 0 && !reviewing);
	expect(A.requests.at(-1)?.text).toMatch(/task\(.*done/s);
	expect(P.requests.some(({ last }) => last.includes("in-the-child"))).toBe(true);
	expect(A.requests.filter(({ text }) => text.includes("in-the-child"))).toEqual([]);
	expect(pi.notices()).toEqual([]);
});

describe("the advisor's tools", () => {
	async function reviewing(setup = {}) {
		const session = await start(setup);
		session.P.answers(say("done"));
		await session.pi.run("go");
		let pending = await session.A.next();
		const use = async (name: string, args: object) => {
			pending.reply(call(name, args));
			pending = await session.A.next();
			return pending.last;
		};
		return { ...session, use, granted: pending.tools.filter((name) => !name.includes("advi")) };
	}

	test("are exactly those granted, and a call to another does nothing", async () => {
		const { granted, use, read } = await reviewing({ watchdog: "tools: [grep]" });
		expect(granted).toEqual(["grep"]);
		expect(await use("bash", { command: "touch ran" })).toMatch(/not found/i);
		expect(await use("write", { path: "ran", content: "" })).toMatch(/not found/i);
		expect(read("./ran")).toBeUndefined();
	});

	test("take a path as a path, and not as one of the host's selectors, lists or schemes", async () => {
		const project = { ".env": "NEEDLE env", "a.txt": "NEEDLE ok", "a.txt:1": "odd name", "a.txt;b": "odd name" };
		const { use, home, cwd } = await reviewing({ project, watchdog: "maxToolRounds: 12" });
		writeFiles(home, { "outside/x": "NEEDLE outside" });
		symlinkSync(join(home, "outside"), join(cwd, "link"));
		expect(await use("read", { path: "a.txt;b" })).toBe("odd name");
		expect(await use("read", { path: "a.txt:1" })).toBe("odd name");
		for (const path of [".env:raw", "local://x"]) expect(await use("read", { path })).toContain("no file or folder");
		for (const glob of ["../outside/*", `${home}/outside/*`, "link/*", ".env"]) {
			expect(await use("grep", { pattern: "NEEDLE", glob })).toBe("No matches found");
		}
		expect(await use("find", { pattern: "../**" })).toContain("No files found");
	});

	test("search as pi's do: by line, with context, and not in what git ignores", async () => {
		const project = { ".gitignore": "dist\n", "dist/a.js": "Needle", "src/a.ts": "one\nNeedle\nthree\n" };
		const { use, cwd } = await reviewing({ project, watchdog: "maxToolRounds: 12" });
		execFileSync("git", ["init", "--quiet"], { cwd });
		expect(await use("grep", { pattern: "needle", ignoreCase: true, context: 1 })).toBe(
			"src/a.ts-1- one\nsrc/a.ts:2: Needle\nsrc/a.ts-3- three",
		);
		expect(await use("grep", { pattern: "(?i)NEEDLE", path: "dist" })).toBe("a.js:1: Needle");
		expect(await use("grep", { pattern: "(" })).toMatch(/invalid regular expression/i);
		expect(await use("find", { pattern: "a.*" })).toBe("src/a.ts");
		expect(await use("read", { path: "src/a.ts", offset: 2, limit: 1 })).toMatch(/^Needle\n\n.*offset=3/);
	});

	test("edit all of a file or none of it, and keep its line endings", async () => {
		const { use, read } = await reviewing({ project: { "a.txt": "a\r\nb\r\nb\r\n" }, watchdog: "tools: [edit]" });
		const edit = (...pairs: [string, string][]) =>
			use("edit", { path: "a.txt", edits: pairs.map(([oldText, newText]) => ({ oldText, newText })) });
		expect(await edit(["a", "x"], ["b", "y"])).toContain("not unique");
		expect(await edit(["a\nb", "$&\nc"])).toContain("Successfully");
		expect(read("./a.txt")).toBe("$&\r\nc\r\nb\r\n");
	});
});

test("the digest shows an edit in the host's default format, unless the file is protected", async () => {
	const project = { "a.ts": "const old = 2;\n", ".env": "UNRECOGNISABLE=old words\n" };
	const { pi, P, A } = await start({ project, watchdog: "maxBehind: 9", settings: { edit: { mode: "hashline" } } });
	await pi.prompt("go");
	let pending = await P.next();
	for (const [path, line] of [
		["a.ts", "const fresh = 2;"],
		[".env", "UNRECOGNISABLE=plain words"],
	]) {
		pending.reply(call("read", { path }));
		pending = await P.next();
		const header = /\[.*#\w+\]/.exec(pending.last)?.[0];
		pending.reply(call("edit", { input: `${header}\nPUT 1.=1:\n+${line}` }));
		pending = await P.next();
	}
	pending.reply(say("done"));
	const { text } = await until(() => A.requests[0]);
	expect(text).toContain("-const old = 2;\n+const fresh = 2;");
	expect(text).not.toMatch(/(plain|old) words/);
});

test("the agent has the advisor tool, and its guidelines, only while a consult model is chosen", async () => {
	const { pi, P } = await start({ watchdog: "main: off" });
	P.answers(say("done"));
	await pi.run("go");
	await pi.command("/advisor model consult scripted/expert");
	await pi.run("again");
	await pi.command("/advisor none user");
	await pi.run("once more");
	expect(P.requests.map(({ body }) => JSON.stringify(body.tools).includes("Call advisor"))).toEqual([
		false,
		true,
		false,
	]);
});

test("a model role of the host names the advisor's model", async () => {
	const { pi } = await start({ watchdog: 'model: "@advisor"' });
	await pi.reaches({ watching: true });
	expect(pi.notices()).toEqual([]);
	await pi.reports(/scripted\/third/);
});
