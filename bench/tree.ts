/** How long a review takes to start in a repository of 100,000 files, of which a command has changed some. */
import { execFileSync } from "node:child_process";
import { call, inOrder, say, silence } from "../test/support/models.ts";
import { Rpc } from "../test/support/rpc.ts";
import { createSandbox, type Sandbox, writeFiles } from "../test/support/sandbox.ts";

const FOLDERS = 1000;
const FILES_EACH = 100;
const TEXT = "export const value = 1;\n".repeat(40);

/** From the agent's last reply to the arrival of the review's request. Each round changes a file in `changed` folders. */
async function delays(box: Sandbox, rounds: number, changed: number, inGit: boolean): Promise<number[]> {
	const pi = new Rpc(box, []);
	const times: number[] = [];
	try {
		// The first round loads the code, and waits for the first scan.
		for (let round = 0; round <= rounds; round++) {
			const line = `round ${round} of ${changed}`;
			const command = `for n in $(seq 0 ${changed - 1}); do echo ${line} >> d$n/f${round}.js; done`;
			let stopped = 0;
			const replies = inOrder(call("bash", { command }), say("done"));
			box.P.answers((request, index) => {
				stopped = performance.now();
				return replies(request, index);
			});
			box.A.answers(({ last }) => {
				if (round > 0) times.push(last.includes(`+${line}`) === inGit ? performance.now() - stopped : Number.NaN);
				return silence;
			});
			await pi.run("go");
			await pi.reaches({ reviews: round + 1 });
		}
	} finally {
		await pi.kill();
	}
	if (times.some(Number.isNaN)) throw new Error("A review came without its diff.");
	return times;
}

export async function* reviewDelays(rounds: number): AsyncGenerator<[name: string, ms: number[]]> {
	const box = await createSandbox();
	const git = (...args: string[]): unknown =>
		execFileSync("git", ["-c", "user.name=bench", "-c", "user.email=bench@example.com", ...args], box);
	try {
		for (let folder = 0; folder < FOLDERS; folder++) {
			const names = Array.from({ length: FILES_EACH }, (_, file) => `d${folder}/f${file}.js`);
			writeFiles(box.cwd, Object.fromEntries(names.map((name) => [name, TEXT])));
		}
		yield ["Review starts: outside git", await delays(box, rounds, 1, false)];
		for (const args of ["init -q", "add .", "commit -qm first"]) git(...args.split(" "));
		for (const changed of [1, 30, 400])
			yield [`  in git, ${changed} of 100,000 changed`, await delays(box, rounds, changed, true)];
	} finally {
		box.remove();
	}
}
