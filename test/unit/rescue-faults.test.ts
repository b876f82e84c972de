/** The store in real processes, which are killed, run side by side, or kept from reading and writing. */
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { chmodSync, existsSync, readdirSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { setImmediate as nextTurn } from "node:timers/promises";
import { describe, expect, onTestFinished, test } from "vitest";
import { scratchProject, snapshot } from "../support/rescue.ts";
import { ROOT } from "../support/sandbox.ts";

const NOBODY = 65534;

/** `setUp` is a shell's command that limits the process. */
function start(task, setUp = ":") {
	const program = [process.execPath, join(ROOT, "test/support/rescue-child.ts"), JSON.stringify(task)];
	const child = spawn("bash", ["-c", `${setUp}; exec "$@"`, "bash", ...program], {
		stdio: ["ignore", "pipe", "inherit"],
	});
	onTestFinished(() => void child.kill("SIGKILL"));
	return child;
}

const run = async (task, setUp?) => JSON.parse(await text(start(task, setUp).stdout));

async function killWhen(child, isMidway: () => boolean) {
	const exited = once(child, "exit");
	while (child.exitCode === null && !isMidway()) await nextTurn();
	child.kill("SIGKILL");
	expect(await exited).toEqual([null, "SIGKILL"]);
}

const namesIn = (folder: string) => (existsSync(folder) ? readdirSync(folder) : []);
const many = (folder: string, count: number) =>
	Object.fromEntries(Array.from({ length: count }, (_, at) => [`${folder}/${at}`, `${at}\n`.repeat(2000)]));

describe.skipIf(process.platform === "win32")("in a process of its own", () => {
	test("a copy that is killed midway is never offered, and is pruned once it is abandoned", async () => {
		const { options, at, shelf, store } = scratchProject(many("data", 1000));
		const isMidway = () => namesIn(shelf).some((name) => namesIn(join(shelf, name, "files")).length > 0);
		await killWhen(start({ options, paths: [at("data")] }), isMidway);
		expect(await store.list()).toEqual([]);
		// It could still be another process's work.
		const [unfinished] = namesIn(shelf);
		expect(unfinished).toMatch(/\.part$/);
		utimesSync(join(shelf, unfinished), new Date(0), new Date(0));
		await store.tidy();
		expect(namesIn(shelf)).toEqual([]);
	});

	test("a restore that is killed midway leaves only whole files, and a second one finishes it", async () => {
		const { options, at, root, store, save, remove } = scratchProject(many("data", 600));
		const before = snapshot(root);
		const { copy } = await save("data");
		remove("data");
		await killWhen(start({ options, id: copy.id }), () => namesIn(at("data")).length > 0);
		const midway = snapshot(root);
		expect(Object.keys(midway).length).toBeLessThan(601);
		expect(before).toMatchObject(midway);
		await store.restore(copy.id, { overwrite: [] });
		expect(snapshot(root)).toEqual(before);
	});

	test("a restore that is killed midway leaves no part of a .git", async () => {
		const { options, root, shelf, save, remove } = scratchProject(many(".git", 600));
		const { copy } = await save(".git");
		remove(".git");
		const isMidway = () => namesIn(shelf).some((name) => namesIn(join(shelf, name, "0")).length > 0);
		await killWhen(start({ options, id: copy.id }), isMidway);
		expect(snapshot(root)).toEqual({});
	});

	test("two processes save and restore side by side", async () => {
		const { options, at, root, store, remove } = scratchProject(many("data", 200));
		const before = snapshot(root);
		const saved = await Promise.all([1, 2].map(() => run({ options, paths: [at("data")] })));
		expect((await store.list()).map(({ files }) => files)).toEqual([200, 200]);
		remove("data");
		await Promise.all(saved.map(({ copy }) => run({ options, id: copy.id })));
		expect(snapshot(root)).toEqual(before);
	});

	test("a file that the disk will not take is left out, with no part of it in the store", async () => {
		const { options, at, folderOf } = scratchProject({ large: "x".repeat(100_000), small: "x" });
		const saved = await run({ options, paths: [at("large"), at("small")] }, "ulimit -f 8");
		expect(saved).toMatchObject({ unsaved: ["large (the disk takes no file of that size)"], fellShort: true });
		expect(saved.copy.targets).toEqual(["small"]);
		expect(namesIn(join(folderOf(saved.copy.id), "files"))).toHaveLength(1);
	});

	test("a file that cannot be written whole keeps what it has", async () => {
		const { options, root, save, write } = scratchProject({ large: "x".repeat(100_000) });
		const { copy } = await save("large");
		write({ large: "new" });
		const before = snapshot(root);
		const { left } = await run({ options, id: copy.id, overwrite: ["large"] }, "ulimit -f 8");
		expect(left).toEqual(["large (the disk takes no file of that size)"]);
		expect(snapshot(root)).toEqual(before);
	});

	test("what cannot be read is named, and the rest is saved", async () => {
		const { options, at, scratch } = scratchProject({ "data/open": "a", "data/shut": "b", "data/dark/x": "c" });
		// Nothing is unreadable to root.
		const uid = process.getuid() === 0 ? NOBODY : undefined;
		if (uid) execFileSync("chown", ["-R", String(uid), scratch]);
		for (const name of ["data/shut", "data/dark"]) chmodSync(at(name), 0);
		const saved = await run({ options, uid, paths: [at("data")] });
		chmodSync(at("data/dark"), 0o700);
		expect(saved).toMatchObject({
			copy: { files: 1 },
			unsaved: ["data/dark/ (permission denied)", "data/shut (permission denied)"],
			fellShort: true,
		});
	});
});
