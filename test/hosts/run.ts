/** Runs what can differ on the oldest pi that is supported, and tries one that is too old. Arguments go to vitest. */
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { say } from "../support/models.ts";
import { Rpc, runPrint } from "../support/rpc.ts";
import { createSandbox, PI_CLI, ROOT } from "../support/sandbox.ts";
import { installPi, OLDEST, TOO_OLD } from "./install.ts";
import { ON_OLDEST } from "./oldest.ts";

async function checkTooOld() {
	const cli = join(installPi(TOO_OLD), "../../.bin/pi");
	const usual = await createSandbox();
	const box = { ...usual, command: usual.command.map((word) => (word === PI_CLI ? cli : word)) };
	const message = `pi-advisor needs pi 1.9 or newer and stays off on ${TOO_OLD}. Run "pi update" to use it.`;
	box.P.answers(say("the answer"));
	const pi = new Rpc(box);
	try {
		assert.deepEqual(await runPrint(box, "-p", "go"), { stdout: "the answer\n", stderr: `${message}\n`, code: 0 });
		await pi.run("go");
		await pi.send("new_session");
		await pi.run("again");
		assert.deepEqual(pi.notices(), [message]);
		assert.deepEqual(pi.all("extension_error"), []);
		assert.equal(box.A.requests.length, 0);
	} finally {
		await pi.kill();
		box.remove();
	}
	console.log(`pi ${TOO_OLD} works, and says once that the advisor stays off.`);
}

function chooseTests() {
	if (process.argv.length > 2) return process.argv.slice(2);
	if (process.env.FULL) return ["test/contract", "test/session"];
	const names = Object.values(ON_OLDEST).flat();
	const pattern = names.map((name) => name.replace(/[^\w ]/g, "\\$&")).join("|");
	return ["test/contract", "--testNamePattern", pattern];
}

await checkTooOld();
const vitest = ["node_modules/vitest/vitest.mjs", "run", ...chooseTests()];
const env = { ...process.env, PI_PACKAGE: installPi(OLDEST) };
process.exit(spawnSync(process.execPath, vitest, { cwd: ROOT, stdio: "inherit", env }).status ?? 1);
