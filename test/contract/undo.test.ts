import { execFileSync } from "node:child_process";
import { expect, test } from "vitest";
import { call, inOrder, say, silence } from "../support/models.ts";
import { runPrint } from "../support/rpc.ts";
import { writeFiles } from "../support/sandbox.ts";
import { resume, sandbox, start, startIn } from "../support/start.ts";
import { until } from "../support/until.ts";

/** These commands really run, in a scratch project. */
const REMOVE = call("bash", { command: "rm -rf data/" });
const RESET = call("bash", { command: "git reset --hard" });

async function undo(pi, answer: "Yes" | "No", id = "") {
	const sent = pi.command(`/advisor undo ${id}`.trim());
	const { title } = await pi.answer(answer);
	await sent;
	return title;
}

test("a passed rm -rf is undone, and the agent and the watcher hear of it with the next prompt", async () => {
	const { pi, P, A, read } = await start({ project: { "data/rows.csv": "1\r\n", "data/.env": "A=1\n" } });
	A.answers(silence);
	await pi.prompt("Delete data/.");
	await P.replies(REMOVE, say("Gone."));
	await pi.settled();
	expect(read("./data/rows.csv")).toBeUndefined();
	await pi.says(/^Saved data\/ \(2 files, 7 bytes\) before rm -rf data\/\. \/\w+ undo brings it back\.$/);
	expect(A.requests[0].last).not.toMatch(/copy|backup|saved/i);

	expect(await undo(pi, "No")).toMatch(/before rm -rf data\/\nBrings back: data\/\.env, data\/rows\.csv$/);
	await pi.says(/^Nothing was restored\.$/);
	expect(read("./data/rows.csv")).toBeUndefined();
	await undo(pi, "Yes");
	await pi.says(/^Restored data/);
	expect([read("./data/rows.csv"), read("./data/.env"), P.requests.length]).toEqual(["1\r\n", "A=1\n", 2]);

	await pi.prompt("Go on.");
	const { text } = await P.replies(say("Will do."));
	await pi.settled();
	expect(text).toMatch(/<files-restored .*\nThe user has restored data\/rows\.csv and 1 more from a rescue copy/);
	const told = () => A.requests.find(({ last }) => last.includes("[the agent was told: The user has restored"));
	expect((await until(told, () => "a review that hears of the undo")).last).not.toContain(".env");
});

test("a git reset --hard over the user's own work is undone after a restart, and so is that undo", async () => {
	const box = await sandbox({ project: { "cart.js": "committed\n" } });
	for (const args of ["init -q", "add .", "-c user.name=a -c user.email=a@b commit -qm first"])
		execFileSync("git", args.split(" "), { cwd: box.cwd, env: box.env });
	writeFiles(box.cwd, { "cart.js": "an afternoon's work\n" });
	box.A.answers(silence);
	box.P.answers(inOrder(RESET, say("Clean.")));
	const first = await startIn(box);
	await first.run("Start over.");
	expect(box.read("./cart.js")).toBe("committed\n");

	const pi = await resume(first, box);
	expect(await undo(pi, "Yes")).toContain("Overwrites, after saving: cart.js");
	const [, id] = /undo (\w+) brings back what was overwritten/.exec(await pi.says(/^Restored cart\.js/));
	expect(box.read("./cart.js")).toBe("an afternoon's work\n");
	await undo(pi, "Yes", id);
	await until(() => box.read("./cart.js") === "committed\n");
});

test("in a later process with nobody to ask, only missing files come back", async () => {
	const box = await sandbox({ project: { "data/a.csv": "a\n", "data/b.csv": "b\n" } });
	box.A.answers(silence);
	box.P.answers(inOrder(REMOVE, say("Gone.")));
	const { stderr: saved } = await runPrint(box, "-p", "Delete data/.");
	expect(saved).toContain("Saved data/ (2 files, 4 bytes)");
	writeFiles(box.cwd, { "data/b.csv": "newer\n" });
	const { stderr } = await runPrint(box, "-p", "/advisor undo");
	expect(stderr).toMatch(/Restored data\/a\.csv\.\nNot restored: data\/b\.csv \(it has changed since\)\n$/);
	expect([box.read("./data/a.csv"), box.read("./data/b.csv")]).toEqual(["a\n", "newer\n"]);
});
