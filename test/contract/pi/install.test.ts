/** Installs the package as users do, outside the checkout. npm fetches its dependencies, from its cache where it can. */
import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { cpSync, mkdirSync, readdirSync, rmSync } from "node:fs";
import { createServer } from "node:net";
import { homedir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import { expect, onTestFinished, test } from "vitest";
import { advise, inOrder, say, silence } from "../../support/models.ts";
import { PI_CLI, ROOT, type Sandbox, writeFiles } from "../../support/sandbox.ts";
import { sandbox, startIn } from "../../support/start.ts";
import { until } from "../../support/until.ts";

const run = promisify(execFile);
const watchdog = "model: scripted/advisor";

function install(box: Sandbox, source: string) {
	const npm = {
		npm_config_userconfig: join(homedir(), ".npmrc"),
		npm_config_cache: join(homedir(), ".npm"),
		npm_config_prefer_offline: "true",
		npm_config_audit: "false",
	};
	return run(process.execPath, [PI_CLI, "install", source], {
		cwd: box.cwd,
		env: { ...npm, ...process.env, ...box.env },
	});
}

async function expectReview(box: Sandbox) {
	const pi = await startIn(box);
	box.P.answers(say("done"));
	box.A.answers(inOrder(advise("nit", "installed"), silence));
	await pi.run("go");
	await pi.reaches({ inbox: 1 });
	return pi;
}

async function pack(box: Sandbox) {
	const [{ filename, files }] = JSON.parse(
		(await run("npm", ["pack", "--json", "--pack-destination", box.home], { cwd: ROOT })).stdout,
	);
	return { tarball: join(box.home, filename), paths: files.map(({ path }: { path: string }) => path) as string[] };
}

test("from npm pack it runs a review, and the tarball holds only what users need", async () => {
	const box = await sandbox({ bare: true, watchdog });
	const { tarball, paths } = await pack(box);
	expect(new Set(paths.map((path) => path.split("/")[0]))).toEqual(
		new Set(["LICENSE", "README.md", "docs", "examples", "package.json", "schemas", "src"]),
	);
	await install(box, `npm:pi-advisor@file:${tarball}`);
	const pi = await expectReview(box);
	expect(await pi.command("/advisor set maxBehind 2")).toContain("Saved");
	expect(await pi.command("/advisor trace")).toContain(".html");
	expect(await pi.command("/mode")).toContain("modes.medium.search.model");
	await pi.quit();

	// A missing yaml package costs only the YAML files.
	const modules = join(box.agentDir, "npm/node_modules");
	expect(readdirSync(modules)).toContain("yaml");
	rmSync(join(modules, "yaml"), { recursive: true });
	rmSync(join(box.agentDir, "WATCHDOG.yml"));
	writeFiles(box.cwd, { "WATCHDOG.yml": "maxBehind: 1", "WATCHDOG.md": "Still read." });
	await (await expectReview(box)).says(/WATCHDOG.yml: the yaml package did not load/);
	expect(box.A.requests.at(-1)?.system).toContain("Still read.");
});

test("from a git URL it runs a review", async () => {
	const box = await sandbox({ bare: true, watchdog });
	const repo = join(box.home, "owner/pi-advisor.git");
	mkdirSync(repo, { recursive: true });
	for (const name of ["src", "docs", "package.json", "package-lock.json"])
		cpSync(join(ROOT, name), join(repo, name), { recursive: true });
	for (const args of [["init"], ["add", "."], ["commit", "-m", "release"]]) {
		await run("git", ["-c", "user.name=test", "-c", "user.email=test@example.invalid", ...args], { cwd: repo });
	}
	const probe = createServer().listen(0, "127.0.0.1");
	await once(probe, "listening");
	const { port } = probe.address() as { port: number };
	await once(probe.close(), "close");
	const daemon = spawn(
		"git",
		["daemon", "--listen=127.0.0.1", `--port=${port}`, "--export-all", `--base-path=${box.home}`],
		{ detached: true },
	);
	onTestFinished(() => void process.kill(-(daemon.pid as number)));
	const url = `git://127.0.0.1:${port}/owner/pi-advisor.git`;
	await until(() => run("git", ["ls-remote", url]).catch(() => undefined));
	await install(box, `git:${url}`);
	await (await expectReview(box)).reports(/watching.*scripted\/advisor/);
});
