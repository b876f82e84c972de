/** An advisor's tools are built from the host's, and it reads the host's transcript. */
import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { call, inOrder, say, silence } from "../support/models.ts";
import { writeFiles } from "../support/sandbox.ts";
import { SECRETS } from "../support/secrets.ts";
import { sandbox, start, startIn } from "../support/start.ts";
import { needs } from "../support/tools.ts";

test("the advisor can read, grep and find", async (context) => {
	needs(context, "rg", "fd");
	const { pi, P, A } = await start({ project: { "src/a.ts": "export const answer = 42;\n" } });
	P.answers(say("done"));
	await pi.run("go");
	await A.replies(call("read", { path: "src/a.ts" }));
	expect((await A.replies(call("grep", { pattern: "answer" }))).last).toContain("answer = 42");
	expect((await A.replies(call("find", { pattern: "*.ts" }))).last).toContain("src/a.ts:1:");
	expect((await A.replies(silence)).last).toBe("src/a.ts");
});

test("grants edit, write and bash from the user's own file", async () => {
	const { pi, P, A, read } = await start({ watchdog: "tools: [edit, write, bash]" });
	P.answers(say("done"));
	await pi.run("go");
	const edit = call("edit", { path: "new.txt", edits: [{ oldText: "one", newText: "two" }] });
	const { last } = await A.replies(
		call("write", { path: "new.txt", content: "one" }),
		edit,
		call("bash", { command: "cat new.txt" }),
		silence,
	);
	expect([last, read("./new.txt")]).toEqual(["two", "two"]);
});

test("reads are confined to the project, and protected files stay out of results", async (context) => {
	needs(context, "rg", "fd");
	const project = {
		".env": "NEEDLE env",
		"certs/server.key": "NEEDLE key",
		"a.txt": "NEEDLE ok",
		".env.example": "NEEDLE example",
	};
	const { pi, P, A, home, cwd } = await start({ project });
	writeFiles(home, { "outside/x": "NEEDLE outside" });
	symlinkSync(join(home, "outside"), join(cwd, "link"));
	symlinkSync(join(cwd, ".env"), join(cwd, "innocent.txt"));
	P.answers(say("done"));
	await pi.run("go");
	const paths = [
		"../outside/x",
		join(home, "outside/x"),
		"~/outside/x",
		"@../outside/x",
		"link/x",
		".env",
		"./certs/../.env",
		"innocent.txt",
	];
	const calls = paths.flatMap((path): [string, object][] => [
		["read", { path }],
		["grep", { pattern: "NEEDLE", path }],
	]);
	await A.replies({ calls: [...calls, ["find", { pattern: "*", path: ".." }]] });
	const refusals = await A.replies({
		calls: [
			["grep", { pattern: "NEEDLE", context: 1 }],
			["grep", { pattern: "NEEDLE", glob: "*.key" }],
			["find", { pattern: "*" }],
			["read", { path: `file://${home}/outside/x` }],
		],
	});
	expect(refusals.last.split("\n").map((line) => line.split(":")[0])).toEqual(Array(17).fill("Refused"));
	const { last } = await A.replies(silence);
	expect(last.match(/NEEDLE \w+/g)?.sort()).toEqual(["NEEDLE example", "NEEDLE ok"]);
	expect(last).not.toMatch(/server\.key|^\.env$/m);
});

test("a leading @ and unusual spaces are part of a name, and lead to no other file", async () => {
	const project = {
		"@types/x.d.ts": "NEEDLE scoped",
		"types/x.d.ts": "NEEDLE plain",
		"a.txt": "NEEDLE mentioned",
		"my\u3000notes": "NEEDLE wide",
		".env": "NEEDLE env",
	};
	const { pi, P, A, cwd } = await start({ project });
	symlinkSync(join(cwd, ".env"), join(cwd, "my notes"));
	P.answers(say("done"));
	await pi.run("go");
	const paths = ["@types/x.d.ts", "@a.txt", "my\u3000notes", "my\u00a0notes", "@.env", "@my notes"];
	const { last } = await A.replies({ calls: paths.map((path) => ["read", { path }]) }, silence);
	expect(last.match(/NEEDLE \w+/g)).toEqual(["NEEDLE scoped", "NEEDLE mentioned", "NEEDLE wide"]);
});

test("a note that is no text is refused, and null leaves an argument out", async () => {
	const { pi, P, A } = await start();
	P.answers(say("done"));
	await pi.run("go");
	const junk = [null, false, {}, [], "null"].map((note) => ["advise", { note }]);
	const sound = ["advise", { note: "the real one", severity: null, ShortTitle: null, reconfirms: null }];
	await A.replies({ calls: [...junk, sound, ["update_advice", { targetId: "n2", note: null }]] }, silence);
	await pi.reaches({ reviews: 1 });
	const { notes } = (await pi.snapshots()).at(-1);
	expect(notes.map(({ text, severity, title }) => [text, severity, title])).toEqual([
		["the real one", "nit", undefined],
	]);
});

test("no request to an advisor holds a key, wherever the key was", async () => {
	const { github, aws, password, bearer, npm, openai } = SECRETS;
	const { pi, P, A, model } = await start({
		watchdog: "maxBehind: 20\nconsult: { model: scripted/expert }",
		project: { "config.ts": `export const key = "${npm}";`, "AGENTS.md": `Deploy with ${aws}` },
	});
	P.answers(
		inOrder(
			call("write", { path: "deploy.sh", content: `DB_PASSWORD=${password}\n` }),
			// The argument is cut at 120 characters, in the middle of the key.
			call("bash", { command: `echo ${"x".repeat(95)} ${github}` }),
			call("bash", { command: `echo "denied: Bearer ${bearer}"; false` }),
			call("write", { path: ".env", content: "UNRECOGNISABLE=plain words\n" }),
			call("read", { path: ".env" }),
			call("bash", { command: "cat >> .env <<EOF\nALSO=plain words\nEOF" }),
			call("bash", { command: "grep -rn UNRECOGNISABLE ." }),
			call("bash", { command: "cat .env*" }),
			say("done"),
		),
	);
	await pi.run(`use ${openai}`);
	await A.replies(call("read", { path: "config.ts" }), silence);
	await pi.command(`/advisor ask is ${github} safe?`);
	const consult = await model("expert").next();
	const sent = JSON.stringify([...A.requests, consult].map(({ body }) => body));
	for (const secret of [github, aws, password, bearer, npm, openai, "plain words"])
		expect(sent).not.toContain(secret.slice(0, 14));
	expect(A.requests[1]?.text.match(/\[REDACTED\]/g)?.length).toBeGreaterThanOrEqual(6);
	expect(consult.text).toContain("is [REDACTED] safe?");
});

test("a protected file stays out of a consult, however a command reaches it", async () => {
	const files = ["b/.env", "c/.env", "f/.env", ".env.local", "my app/.env"];
	const { pi, P, model } = await start({
		watchdog: "main: off\nconsult: { model: scripted/expert }",
		project: { ...Object.fromEntries(files.map((path) => [path, "NEEDLE=plain words\n"])), "f/x": "NEEDLE=open\n" },
	});
	const commands = [
		"echo `cat c/.env`",
		"cat f/{.env,x}",
		"git init -q; git add -Af; git show :.env.local",
		`: ${"x".repeat(2100)}; cat b/.env`,
		"cat c/.e*",
		"grep -rn NEEDLE .",
		"git grep --color=always NEEDLE",
		"git diff --cached",
		"git ls-files -z | xargs -0 head",
	];
	P.answers(inOrder(...commands.map((command) => call("bash", { command })), say("done")));
	await pi.run("go");
	expect(P.requests.slice(1).map(({ last }) => last.includes("plain words"))).toEqual(commands.map(() => true));
	await pi.command("/advisor ask is it safe?");
	const { text } = await model("expert").next();
	expect(text).not.toContain("plain words");
	// Four commands show it, and so does the diff of the working tree.
	expect(text.match(/=open/g)).toHaveLength(5);
});

test("a cloned repository gets a shell with --approve or a saved pi decision, and is ignored where pi distrusts it", async () => {
	const box = await sandbox({ project: { "WATCHDOG.yml": "tools: [read, bash]" } });
	const toolsOf = async (pi) => /tools: (.*)/.exec(await pi.command("/advisor status"))?.[1];
	expect(await toolsOf(await startIn(box, ["--approve"]))).toBe("read, bash");
	expect(await toolsOf(await startIn(box, ["--no-approve"]))).toBe("read, grep, find");
	writeFiles(box.agentDir, { "trust.json": { [box.cwd]: true } });
	expect(await toolsOf(await startIn(box))).toBe("read, bash");
});
