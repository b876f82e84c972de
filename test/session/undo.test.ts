import { execFileSync } from "node:child_process";
import { existsSync, truncateSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { advise, call, say, silence } from "../support/models.ts";
import { type Setup, writeFiles } from "../support/sandbox.ts";
import { SECRETS } from "../support/secrets.ts";
import { start } from "../support/start.ts";

/** Every command here is aimed inside the scratch project. */
async function ran(command: string, setup: Setup = {}, before: (session) => unknown = () => {}) {
	const session = await start({ ...setup, project: { "data/rows.csv": "1\n", ...setup.project } });
	session.A.answers(silence);
	await before(session);
	await session.pi.prompt("Tidy up.");
	await session.P.replies(call("bash", { command }), say("Done."));
	await session.pi.settled();
	return session;
}

/** A sparse file, which is over the limit and takes no room. */
function addHuge({ cwd }, name: string) {
	writeFiles(cwd, { [name]: "" });
	truncateSync(join(cwd, name), 300 * 2 ** 20);
}

test.for([
	["the safe list", { json: { delivery: { safeCommands: ["rm -rf data"] } } }],
	["beforeRisky: off", { json: { delivery: { beforeRisky: "off" } } }],
	["a pause", {}, "/advisor pause"],
	["a project that switches the watchers off", { project: { "WATCHDOG.yml": "main: false\n" } }],
	["a project that names the setting", { project: { "WATCHDOG.yml": "rescue:\n  enabled: false\n" } }],
])("a copy is made in spite of %s", async ([, setup, typed]) => {
	const { pi } = await ran("rm -rf data", setup, ({ pi }) => typed && pi.command(typed));
	expect(await pi.command("/advisor undo list")).toMatch(/^\w{6} .* ago +1 file {2}rm -rf data$/m);
});

test.for([
	["rescue.enabled: false", { json: { rescue: { enabled: false } } }],
	["/advisor off", {}, "/advisor off"],
	["the user's main: false", { watchdog: "main: false\n", noJournal: true }],
	["--no-session", { args: ["--no-session"], noJournal: true }],
])("no copy is made with %s", async ([, setup, typed]) => {
	const { pi, read, agentDir } = await ran("rm -rf data", setup, ({ pi }) => typed && pi.command(typed));
	expect([read("./data/rows.csv"), existsSync(join(agentDir, "pi-advisor/rescue"))]).toEqual([undefined, false]);
	expect(await pi.command("/advisor undo")).toBe("This project has no rescue copy.");
});

test("what is too large is told to the review beforehand, and to the user in the same line", async () => {
	const { pi, A } = await ran("rm -rf data videos server.key $UNSET_NAME", {}, (session) => {
		for (const name of ["videos/a.mp4", "server.key"]) addHuge(session, name);
	});
	const [told] = /^No backup.*/m.exec(A.requests[0].last);
	expect(told).toContain("videos/ (over 256 MiB in all)");
	expect(told).toContain("a file (over 256 MiB in all)");
	expect(told).not.toMatch(/data|server\.key/);
	expect(await pi.says(/^Saved data\//)).toMatch(/back\. Not saved: .*videos\/ \(over 256.*the name is computed\)\.$/);
});

test("under ask, a copy that falls short is for the user to decide, and only a call that ran keeps its copy", async () => {
	const session = await start({ json: { delivery: { beforeRisky: "ask" } }, project: { "data/rows.csv": "1\n" } });
	const { pi, P, A, read } = session;
	const remove = call("bash", { command: "rm -rf data videos" });
	addHuge(session, "videos/a.mp4");
	A.answers(silence);
	await pi.prompt("Tidy up.");
	await P.replies(remove);
	expect((await pi.answer("No")).title).toContain("could not be saved first: videos/ (over 256 MiB in all).");
	await pi.says(/^Not run.*could not be saved first/s);
	await P.replies(remove);
	expect(read("./data/rows.csv")).toBe("1\n");
	await pi.answer("Yes");
	await P.replies(say("Done."));
	await pi.settled();
	expect((await pi.command("/advisor undo list")).match(/rm -rf/g)).toHaveLength(1);
	expect(await pi.command("/advisor report")).toContain("Risky calls stopped: 1. Rescue copies restored: 0.");
});

test("a call that has nothing to do with files gets no line", async () => {
	const { pi, A } = await ran("echo deploy now", { json: { delivery: { riskyCommands: ["echo deploy *"] } } });
	expect(A.requests[0].last).toContain("about to make this call");
	expect(pi.notices().filter((notice) => /saved/i.test(notice))).toEqual([]);
});

test("a deleted branch comes with the command that brings it back", async () => {
	const { pi } = await ran("git branch -D idea", {}, ({ cwd, env }) => {
		const steps = [
			"init -qb main",
			"add .",
			"commit -qm a",
			"switch -qc idea",
			"commit --allow-empty -qm b",
			"switch -q main",
		];
		for (const args of steps) execFileSync("git", `-c user.name=a -c user.email=a@b ${args}`.split(" "), { cwd, env });
	});
	const [wayBack] = /git branch idea \w+$/.exec(await pi.says(/^To get .*idea back/));
	expect(await pi.command("/advisor undo")).toContain(wayBack);
});

test("an undo is explained and counted, is no advice, and a secret in its command is not kept", async () => {
	const { pi } = await ran(`TOKEN=${SECRETS.github} rm -rf data`);
	const list = await pi.command("/advisor undo list");
	expect(list).not.toContain(SECRETS.github.slice(0, 12));
	const undone = pi.command("/advisor undo");
	await pi.answer("Yes");
	await undone;
	await pi.says(/^Restored/);
	const [, id] = /^(\w{6}) /m.exec(list.split("\n")[1]);
	expect(await pi.command("/advisor why c1")).toContain(`Its targets were saved as copy ${id}.`);
	expect(await pi.command("/advisor why u1")).toMatch(/1 file to bring back.*You agreed.*Files were restored/s);
	expect(await pi.command("/advisor why")).toMatch(/^n\d+, a notice from your undo: The user has restored/);
	expect(await pi.command("/advisor notes")).not.toContain("restored");
	const report = await pi.command("/advisor report");
	expect(report).toContain("Rescue copies restored: 1.");
	expect(report).not.toContain("nit");
	expect(await pi.command("/advisor undo")).toMatch(/^No file to restore.*1 file in it is unchanged/s);
	expect(await pi.command("/advisor undo ../x")).toContain('This project has no copy "../x".');
	expect(await pi.command("/advisor undo clear")).toBe("Deleted the rescue copies of 1 call.");
	expect(await pi.command("/advisor undo list")).toBe("This project has no rescue copy.");
});

test("a blocker that comes too late names the copy, and nothing is restored while the agent works", async () => {
	const { pi, P, A, read } = await start({ json: { delivery: { riskyWaitMs: 100 } }, project: { "data/a": "1\n" } });
	await pi.prompt("Tidy up.");
	await P.replies(call("bash", { command: "rm -rf data" }));
	await P.next();
	await pi.says(/runs without a review.*\nSaved data\//);
	await A.replies(advise("blocker", "That was the only copy."));
	await pi.says(/ran before this objection came.*rescue copy \w{6}/);
	expect(await pi.command("/advisor undo")).toContain("The agent is at work.");
	expect(read("./data/a")).toBeUndefined();
});
