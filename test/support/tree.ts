/** A watcher on a real repository in a scratch folder. The transcript only records calls: the test changes the files. */
import { execFileSync, spawnSync } from "node:child_process";
import { onTestFinished } from "vitest";
import { redactAll } from "../../src/effects/model/redact.ts";
import { slowClock } from "./extensions/slow-clock.ts";
import { assembled, says } from "./ports.ts";
import { writeFiles } from "./sandbox.ts";
import { textOfBlocks } from "./transcript.ts";

export async function watched(committed?: Record<string, string>, options = {}) {
	onTestFinished(slowClock());
	const parts = await assembled(options);
	const { core, work, project } = parts;
	const cwd = project.cwd();
	const git = (...args) =>
		execFileSync("git", ["-c", "user.name=a", "-c", "user.email=a@b", ...args], { cwd, stdio: "pipe" });
	const write = (files) => writeFiles(cwd, files);
	const ran: string[][] = [];
	const hooks = { onStatus() {} };
	if (committed) {
		write(committed);
		git("init", "-qb", "main");
		if (Object.keys(committed).length > 0) for (const args of ["add .", "commit -qm first"]) git(...args.split(" "));
		project.exec = async (program, args, { cwd }) => {
			ran.push(args);
			if (args.includes("status")) hooks.onStatus();
			const { status, stdout, stderr } = spawnSync(program, args, { cwd, encoding: "utf8" });
			return { code: status, stdout, stderr };
		};
	}
	/** One prompt, in which `act` is the agent's work. Returns what the review was sent. */
	async function reviewOf(act: () => unknown, reply = says("ok"), tool = "bash") {
		parts.replies(reply);
		work.user("go");
		core.dispatch({ type: "user.prompted" });
		core.dispatch({ type: "turn.started" });
		await parts.trees.ready("default");
		act();
		work.called(tool, { command: "./script" }).agent("done");
		const ending = parts.nextEnding();
		core.dispatch({ type: "message.seen", from: "primary" });
		core.dispatch({ type: "turn.ended", outcome: "completed", final: true, toolFailed: false });
		core.dispatch({ type: "primary.settled" });
		await ending;
		return parts.requests.at(-1).at(-1);
	}
	/** Runs a command of the test's own in the scratch project, and records it as the agent's. */
	function shell(command: string) {
		spawnSync("sh", ["-c", command], { cwd });
		work.called("bash", { command });
	}
	/** What a consult would be sent. */
	async function consultDiff() {
		const asking = { redact: redactAll, signal: new AbortController().signal };
		return textOfBlocks([await parts.trees.diff(cwd, 100_000, asking)]);
	}
	return { ...parts, shell, consultDiff, cwd, git, write, ran, hooks, reviewOf };
}
