/** Tests the oldest pi that is supported, and one that is too old. Each is installed into a folder of its own. */
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { existsSync, mkdirSync } from "node:fs";
import { join, resolve } from "node:path";
import { say } from "../support/models.ts";
import { Rpc, runPrint } from "../support/rpc.ts";
import { createSandbox, PI_CLI, ROOT } from "../support/sandbox.ts";

const PACKAGE = "@earendil-works/pi-coding-agent";
const OLDEST = "1.9.1";
const TOO_OLD = "0.84.2";
const HOSTS_DIR = resolve(process.env.HOSTS_DIR ?? join(ROOT, ".tools/hosts"));

function run(program: string, args: string[], env = {}) {
	const { status } = spawnSync(program, args, { cwd: ROOT, stdio: "inherit", env: { ...process.env, ...env } });
	if (status !== 0) process.exit(status ?? 1);
}

/** Returns the package's folder. */
function install(version: string) {
	const prefix = join(HOSTS_DIR, `pi-${version}`);
	if (!existsSync(join(prefix, "node_modules/.package-lock.json"))) {
		mkdirSync(prefix, { recursive: true });
		run("npm", ["install", "--prefix", prefix, "--ignore-scripts", "--no-audit", "--no-fund", `${PACKAGE}@${version}`]);
	}
	return join(prefix, "node_modules", PACKAGE);
}

async function checkTooOld() {
	const cli = join(install(TOO_OLD), "../../.bin/pi");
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

await checkTooOld();
run(process.execPath, ["node_modules/vitest/vitest.mjs", "run", "test/pi"], { PI_PACKAGE: install(OLDEST) });
