/** Installs the package as users do, outside the checkout. npm fetches its dependencies, from its cache where it can. */
import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { cpSync, globSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { createServer } from "node:net";
import { homedir } from "node:os";
import { join, relative } from "node:path";
import { promisify } from "node:util";
import { expect, onTestFinished, test, vi } from "vitest";
import { advise, inOrder, say, silence } from "../../support/models.ts";
import { linkDependencies } from "../../support/package-copy.ts";
import { onProvider, ROUTES } from "../../support/roles.ts";
import { PI_CLI, ROOT, type Sandbox, writeFiles } from "../../support/sandbox.ts";
import { sandbox, startIn } from "../../support/start.ts";
import { until } from "../../support/until.ts";

// Each test installs and builds the package, which takes minutes on a busy machine.
vi.setConfig({ testTimeout: 400_000 });

const run = promisify(execFile);
const watchdog = "model: scripted/advisor";

function npmEnv(box: Sandbox) {
	const npm = {
		npm_config_userconfig: join(homedir(), ".npmrc"),
		npm_config_cache: join(homedir(), ".npm"),
		npm_config_prefer_offline: "true",
		npm_config_audit: "false",
	};
	return { ...npm, ...process.env, ...box.env };
}

function install(box: Sandbox, source: string) {
	return run(process.execPath, [PI_CLI, "install", source], { cwd: box.cwd, env: npmEnv(box) });
}

async function expectReview(box: Sandbox) {
	const pi = await startIn(box);
	box.P.answers(say("done"));
	box.A.answers(inOrder(advise("nit", "installed"), silence));
	await pi.run("go");
	await pi.reaches({ inbox: 1 });
	return pi;
}

/** Only a session that ran the bundle leaves a code cache. */
function expectBundleRan(root: string) {
	expect(readdirSync(join(root, "dist"))).toContainEqual(expect.stringMatching(/\.cache$/));
}

/** The files of a fresh clone that an install needs. */
function checkOut(folder: string) {
	for (const name of ["src", "docs", "drawings", "scripts", ".gitignore", "package.json", "package-lock.json"])
		cpSync(join(ROOT, name), join(folder, name), { recursive: true });
	return folder;
}

async function pack(box: Sandbox) {
	// In a copy, since packing builds, which would take the code cache from under the other tests.
	const cwd = join(box.home, "packed");
	const isKept = (path: string) => !/^(node_modules|\.tools|\.git|dist)$/.test(relative(ROOT, path));
	cpSync(ROOT, cwd, { recursive: true, filter: isKept });
	linkDependencies(cwd);
	const [{ filename, files }] = JSON.parse(
		(await run("npm", ["pack", "--json", "--pack-destination", box.home], { cwd })).stdout,
	);
	return { tarball: join(box.home, filename), paths: files.map(({ path }: { path: string }) => path) as string[] };
}

test("from npm pack it runs a review, and the tarball holds only what users need", async () => {
	const box = await sandbox({ bare: true, watchdog });
	const { tarball, paths } = await pack(box);
	expect(new Set(paths.map((path) => path.split("/")[0]))).toEqual(
		new Set([
			"LICENSE",
			"README.md",
			"dist",
			"docs",
			"drawings",
			"examples",
			"package.json",
			"schemas",
			"scripts",
			"src",
		]),
	);
	expect(paths.filter((path) => /^(dist|scripts)\//.test(path)).sort()).toEqual([
		"dist/LICENSES.txt",
		"dist/extension.cjs",
		"scripts/build.mjs",
	]);
	await install(box, `npm:pi-advisor@file:${tarball}`);
	const pi = await expectReview(box);
	expect(await pi.command("/advisor set maxBehind 2")).toContain("Saved");
	expect(await pi.command("/advisor trace")).toContain(".html");
	expect(await pi.command("/mode")).toContain("modes.medium.search.model");
	await pi.quit();

	const modules = join(box.agentDir, "npm/node_modules");
	expectBundleRan(join(modules, "pi-advisor"));

	// Without the bundle, a missing yaml package costs only the YAML files.
	rmSync(join(modules, "pi-advisor/dist"), { recursive: true });
	expect(readdirSync(modules)).toContain("yaml");
	rmSync(join(modules, "yaml"), { recursive: true });
	rmSync(join(box.agentDir, "WATCHDOG.yml"));
	writeFiles(box.cwd, { "WATCHDOG.yml": "maxBehind: 1", "WATCHDOG.md": "Still read." });
	await (await expectReview(box)).says(/WATCHDOG.yml: the yaml package did not load/);
	expect(box.A.requests.at(-1)?.system).toContain("Still read.");
});

test("a runtime provider works as the copied example, and as a package that depends on ours", async () => {
	const json = { ...ROUTES, ...onProvider("advisor", "judge") };
	const box = await sandbox({ bare: true, watchdog: "main: off", json });
	const { tarball } = await pack(box);
	await install(box, `npm:pi-advisor@file:${tarball}`);
	const example = "npm/node_modules/pi-advisor/examples/pi-subprocess.ts";
	cpSync(join(box.agentDir, example), join(box.agentDir, "extensions/pi-subprocess.ts"));

	const cwd = join(box.home, "judge");
	const judge = readFileSync(join(ROOT, "test/support/extensions/judge-provider.ts"), "utf8");
	const names = "advisorReportSchema, createModelResolver, loadBuiltInAgent";
	writeFiles(cwd, {
		"package.json": { dependencies: { "pi-advisor": `file:${tarball}` }, pi: { extensions: ["judge.ts", "uses.ts"] } },
		"judge.ts": judge.replace("../../../src/index.ts", "pi-advisor"),
		"uses.ts": `import { ${names} } from "pi-advisor";
			const model = createModelResolver(() => [{ provider: "far", id: "big" }])("big");
			export default (pi) => pi.registerCommand("uses", { handler: async (_args, { ui }) =>
				ui.notify([advisorReportSchema.type, model.provider, (await loadBuiltInAgent("search")).name].join()) });`,
	});
	await run("npm", ["install", "--legacy-peer-deps"], { cwd, env: npmEnv(box) });
	await install(box, cwd);

	const pi = await startIn(box);
	expect(await pi.command("/uses")).toBe("object,far,search");
	const [documented = ""] = /\/advisor set [^`]+/.exec(box.read(example) ?? "") ?? [];
	expect(await pi.command(documented)).toContain("Saved");
	expect(await pi.command("/mode low")).toMatch(/advisor: on Judge.*search: .*on a pi subprocess/s);
	box.model("second").answers(say("It is in the README."));
	await pi.command("/subagent search where is the title?");
	await pi.says(/It is in the README/);
	await pi.command("/subagent advisor is it safe?");
	await pi.says(/You asked: is it safe/);
});

test("from a git URL it runs a review", async () => {
	const box = await sandbox({ bare: true, watchdog });
	const repo = checkOut(join(box.home, "owner/pi-advisor.git"));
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
	const pi = await expectReview(box);
	await pi.reports(/watching.*scripted\/advisor/);
	await pi.quit();
	const [clone = ""] = globSync("git/*/owner/pi-advisor", { cwd: box.agentDir });
	expectBundleRan(join(box.agentDir, clone));
});

test("from a checkout it runs a review, and an install that cannot build still succeeds", async () => {
	const box = await sandbox({ bare: true, watchdog });
	const cwd = checkOut(join(box.home, "pi-advisor"));
	// As on a platform that the bundler has no binary for.
	const { stderr } = await run("npm", ["ci", "--omit=dev", "--omit=peer", "--omit=optional"], {
		cwd,
		env: npmEnv(box),
	});
	expect(stderr).toContain("pi-advisor was not bundled");

	await run("npm", ["install", "--omit=dev", "--omit=peer"], { cwd, env: npmEnv(box) });
	await install(box, cwd);
	await (await expectReview(box)).quit();
	expectBundleRan(cwd);
});
