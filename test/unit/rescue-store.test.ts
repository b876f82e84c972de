import { execFileSync } from "node:child_process";
import {
	chmodSync,
	cpSync,
	existsSync,
	mkdirSync,
	mkdtempSync,
	readdirSync,
	readFileSync,
	rmSync,
	statSync,
	symlinkSync,
	truncateSync,
	writeFileSync,
} from "node:fs";
import { homedir, tmpdir } from "node:os";
import { join } from "node:path";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { DAY_MS } from "../../src/effects/base/prune.ts";
import { openRescueStore } from "../../src/effects/tree/rescue/store.ts";
import { MIB, within } from "../../src/effects/tree/rescue/work.ts";
import { never, scratchProject, snapshot } from "../support/rescue.ts";
import { ROOT } from "../support/sandbox.ts";

const DATA = { "data/a": "one", "data/b": "two" };
const NONE = { overwrite: [] };
const COMMIT = { name: "topic", id: "abc", restore: "git branch topic abc" };
const isPosix = process.platform !== "win32";

function setDate(at: number) {
	vi.useFakeTimers({ toFake: ["Date"], now: at });
	onTestFinished(() => void vi.useRealTimers());
}

function rewrite(path: string, change) {
	writeFileSync(path, JSON.stringify(change(JSON.parse(readFileSync(path, "utf8")))));
}

describe("saving", () => {
	test("a copy says what it holds, and another session of the same project finds it", async () => {
		const { save, options, scratch } = scratchProject({ ...DATA, top: "x" });
		const saved = await save("data", "data/a", "top", "absent");
		const id = expect.stringMatching(/^[0-9a-f]{6}$/);
		const copy = {
			id,
			at: expect.any(Number),
			command: "rm",
			targets: ["data/", "top"],
			files: 3,
			bytes: 7,
			commits: [],
		};
		expect(saved).toEqual({ copy, unsaved: [], fellShort: false });
		const storeOf = (root) => openRescueStore({ ...options, root, isProtected: () => false });
		expect(await storeOf(options.root).list()).toEqual([saved.copy]);
		expect([await storeOf(scratch).list(), await storeOf(scratch).clear()]).toEqual([[], 0]);
	});

	test("commits alone make a copy, and nothing at all makes none", async () => {
		const { store, save } = scratchProject();
		expect(await save("absent")).toEqual({ unsaved: [], fellShort: false });
		await store.save({ command: "git branch -D topic", paths: [], commits: [COMMIT] }, never);
		expect(await store.list()).toMatchObject([{ files: 0, commits: [COMMIT] }]);
	});

	test.for([
		[{ files: 1 }, "data/ (over 1 files in all)"],
		[{ bytes: MIB }, "data/ (over 1 MiB in all)"],
	] as const)(
		"over %j a target is left out whole, as measured beforehand, and the next is kept",
		async ([limits, why]) => {
			const { store, save, at } = scratchProject({ ...DATA, "data/a": "x".repeat(MIB), top: "x" }, limits);
			expect(await store.measure([at("data"), at("top")], never)).toEqual([why]);
			expect(await save("data", "top")).toMatchObject({ copy: { targets: ["top"] }, unsaved: [why], fellShort: true });
		},
	);

	test("the limits are 5,000 files and 256 MiB, and nothing is written to find that out", async () => {
		const { save, at, shelf } = scratchProject({
			huge: "",
			...Object.fromEntries(Array.from({ length: 5001 }, (_, n) => [`many/${n}`, ""])),
		});
		truncateSync(at("huge"), 256 * MIB + 1);
		expect((await save("many", "huge")).unsaved).toEqual([
			"many/ (over 5,000 files in all)",
			"huge (over 256 MiB in all)",
		]);
		expect(existsSync(shelf)).toBe(false);
	});

	test("it leaves room on the disk", async () => {
		const { store, save, at } = scratchProject(DATA, { freeBytes: 2 ** 60 });
		const unsaved = [`data/ (it would leave under ${2 ** 30} GiB of the disk free)`];
		expect(await store.measure([at("data")], never)).toEqual(unsaved);
		expect(await save("data")).toEqual({ unsaved, fellShort: true });
	});

	test("when time runs out in mid-copy, the finished targets are kept and no part of the others", async () => {
		const files = Object.fromEntries(Array.from({ length: 100 }, (_, n) => [`data/${n}`, "x"]));
		const { save, shelf, folderOf } = scratchProject({ top: "x", ...files });
		const copied = () => (existsSync(shelf) ? readdirSync(shelf, { recursive: true }).length : 0);
		const clock = vi.spyOn(performance, "now").mockImplementation(() => (copied() > 20 ? 90_000 : 0));
		onTestFinished(() => clock.mockRestore());
		const saved = await save("top", "data");
		expect(saved).toMatchObject({ copy: { targets: ["top"] }, unsaved: ["data/ (there was not enough time)"] });
		expect(readdirSync(join(folderOf(saved.copy.id), "files"))).toHaveLength(1);
	});

	test("a disk that never answers is given up on", async () => {
		let signal: AbortSignal;
		const stuck = within(1, (late) => new Promise(() => (signal = late)));
		await expect(stuck).rejects.toThrow("there was not enough time");
		expect(signal.aborted).toBe(true);
	});

	test.for([0, 1, 10])("aborted with %i things in the store, it leaves nothing", async (things) => {
		const files = Object.fromEntries(Array.from({ length: 100 }, (_, n) => [`data/${n}`, "x"]));
		const { store, at, shelf } = scratchProject(files);
		mkdirSync(shelf, { recursive: true });
		const stop = new AbortController();
		const saving = store.save({ command: "rm", paths: [at("data")], commits: [] }, stop.signal);
		while (readdirSync(shelf, { recursive: true }).length < things) await new Promise(setImmediate);
		stop.abort();
		expect(await saving).toEqual({ unsaved: ["data (it was cancelled)"], fellShort: true });
		expect(readdirSync(shelf)).toEqual([]);
	});

	test("a store that cannot be made is a phrase, which still tells how to get a commit back", async () => {
		const { store, at } = scratchProject({ ...DATA, file: "" }, {}, "project/file");
		const saved = await store.save({ command: "rm", paths: [at("data")], commits: [COMMIT] }, never);
		const unsaved = [expect.stringMatching(/^data \(ENOTDIR/), "topic (to get it back: git branch topic abc)"];
		expect(saved).toEqual({ unsaved, fellShort: true });
	});

	test.runIf(isPosix)("it walks nothing outside the project, opens no FIFO, and keeps a link as a link", async () => {
		const { store, scratch, at, root, remove } = scratchProject({ ...DATA, "../outside/x": "x" });
		symlinkSync("../../outside", at("data/out"));
		execFileSync("mkfifo", [at("data/pipe")]);
		symlinkSync("../outside", at("door"));
		const paths = ["/", homedir(), at("door/x"), at("data")];
		const { copy, unsaved, fellShort } = await store.save({ command: "rm", paths, commits: [] }, never);
		expect([copy.files, fellShort]).toEqual([3, false]);
		expect(unsaved.sort()).toEqual(
			[
				"/ (the whole file system)",
				`${homedir()} (the home folder)`,
				`${scratch}/outside/x (outside the project)`,
				"data/pipe (a FIFO, not a file)",
			].sort(),
		);
		remove("data");
		await store.restore(copy.id, NONE);
		expect(snapshot(root)["data/out"]).toBe("link ../../outside");
	});

	test("it never copies the store itself", async () => {
		const { save } = scratchProject(DATA, {}, "project/agent");
		await save("data");
		expect(await save(".")).toMatchObject({
			copy: { targets: ["./"], files: 2 },
			unsaved: ["agent/pi-advisor/rescue/ (the store itself: if it goes, so does this copy)"],
			fellShort: true,
		});
		expect((await save("agent/pi-advisor/rescue")).copy).toBeUndefined();
	});
});

describe("restoring", () => {
	test("it overwrites only what was agreed, deletes nothing, and can be undone", async () => {
		const { store, save, root, write, remove } = scratchProject({ ...DATA, "data/c": "three", "data/d": "four" });
		const { copy } = await save("data");
		remove("data/a");
		write({ "data/b": "TWO", "data/new": "new" });
		expect(await store.preview(copy.id)).toEqual({ missing: ["data/a"], changed: ["data/b"], same: 2, refused: [] });
		write({ "data/c": "changed after the preview" });
		const { restored, left, undoCopy } = await store.restore(copy.id, { overwrite: ["data/b"] });
		expect([restored, left]).toEqual([["data/a", "data/b"], ["data/c (it has changed since)"]]);
		const read = () => ["a", "b", "c", "new"].map((name) => readFileSync(join(root, "data", name), "utf8"));
		expect(read()).toEqual(["one", "two", "changed after the preview", "new"]);
		await store.restore(undoCopy.id, { overwrite: ["data/b"] });
		expect(read()).toEqual(["one", "TWO", "changed after the preview", "new"]);
	});

	test("if one file cannot be saved first, none is overwritten", async () => {
		const { store, save, root, write } = scratchProject(DATA, { bytes: MIB });
		const { copy } = await save("data");
		write({ "data/a": "new", "data/b": "x".repeat(MIB) });
		const before = snapshot(root);
		const { restored, left } = await store.restore(copy.id, { overwrite: ["data/a", "data/b"] });
		expect([restored, left[0]]).toEqual([[], "data/a (nothing is overwritten unsaved: data/b (over 1 MiB in all))"]);
		expect([snapshot(root), await store.list()]).toEqual([before, [copy]]);
	});

	test.runIf(isPosix)("it writes through no link, and removes no folder", async () => {
		const { store, save, at, scratch, write, remove } = scratchProject({
			...DATA,
			top: "x",
			linked: "mine",
			"../outside/x": "x",
		});
		const { copy } = await save("data/a", "top", "linked");
		for (const name of ["data", "top", "linked"]) remove(name);
		symlinkSync("../outside", at("data"));
		symlinkSync("../outside/x", at("linked"));
		write({ "top/inner": "x" });
		const outside = snapshot(join(scratch, "outside"));
		const refused = ["data/a (data has become a link)", "top (a folder is in its place)"];
		expect((await store.preview(copy.id)).refused).toEqual(refused);
		const result = await store.restore(copy.id, { overwrite: ["data/a", "top", "linked"] });
		expect(result).toMatchObject({ restored: ["linked"], left: refused });
		expect(snapshot(join(scratch, "outside"))).toEqual(outside);
	});

	test("a .git is saved whole, and comes back only where there is none", async () => {
		const { store, save, root, at, remove } = scratchProject({
			".git/HEAD": "x",
			".git/objects/a": "y",
			".git/index.lock": "",
		});
		mkdirSync(at(".git/refs"));
		const before = snapshot(root);
		expect((await save(".git/index.lock")).copy).toBeUndefined();
		const { copy } = await save(".git/objects");
		remove(".git/objects");
		expect(await store.restore(copy.id, { overwrite: [".git/"] })).toEqual({
			restored: [],
			left: [".git/ (there is one already, and two repositories must not be mixed)"],
		});
		remove(".git");
		expect((await store.restore(copy.id, NONE)).restored).toEqual([".git/"]);
		expect(snapshot(root)).toEqual(before);
	});

	test("the whole project comes back", async () => {
		const { store, save, root, remove } = scratchProject(DATA);
		const before = snapshot(root);
		const { copy } = await save(".");
		remove(".");
		await store.restore(copy.id, NONE);
		expect(snapshot(root)).toEqual(before);
	});

	const hasOtherDisk = existsSync("/dev/shm") && statSync("/dev/shm").dev !== statSync(tmpdir()).dev;
	test.runIf(hasOtherDisk)("the store may be on another disk", async () => {
		const { options, root, at, remove } = scratchProject({ ...DATA, "data/.git/HEAD": "x" });
		const agentDir = mkdtempSync("/dev/shm/rescue-");
		onTestFinished(() => rmSync(agentDir, { recursive: true }));
		const store = openRescueStore({ ...options, agentDir, isProtected: () => false });
		const before = snapshot(root);
		const { copy } = await store.save({ command: "rm", paths: [at("data")], commits: [] }, never);
		remove("data");
		await store.restore(copy.id, NONE);
		expect(snapshot(root)).toEqual(before);
	});

	const file = (name: string) => (entries) =>
		entries.map((each) => (each.name === "data/a" ? { ...each, name } : each));
	test.for([
		["climbs out", file("../escaped")],
		["is absolute", file("/escaped")],
		[
			"goes through its own link",
			(entries) => [{ kind: "link", name: "up", to: ".." }, ...file("up/escaped")(entries)],
		],
		["hides dots in wide characters", file("\u012e\u012e/escaped")],
		["names a content elsewhere", (entries) => entries.map((each) => ({ ...each, number: "../../x" }))],
		["is no list", () => ({})],
	])("a manifest that %s restores nothing", async ([, change]) => {
		const { store, save, scratch, root, folderOf, remove } = scratchProject(DATA);
		const { copy } = await save("data");
		remove("data");
		rewrite(join(folderOf(copy.id), "entries.json"), change);
		await expect(store.restore(copy.id, NONE)).rejects.toThrow(`The copy ${copy.id} is damaged`);
		expect([readdirSync(scratch), readdirSync(root)]).toEqual([["agent", "project"], []]);
	});

	test("a copy that has lost content is not offered, and a content that is cut short is not restored", async () => {
		const { store, save, folderOf, remove } = scratchProject(DATA);
		const { copy } = await save("data");
		remove("data");
		truncateSync(join(folderOf(copy.id), "files/1"), 1);
		expect(await store.restore(copy.id, NONE)).toEqual({
			restored: ["data/b"],
			left: ["data/a (its copy is damaged)"],
		});
		rmSync(join(folderOf(copy.id), "files/1"));
		expect(await store.list()).toEqual([]);
	});

	test("an id that is none is a clear error", async () => {
		const { store } = scratchProject();
		await expect(store.preview("../..")).rejects.toThrow('This project has no copy "../..".');
		expect([await store.remove("../.."), await store.remove("abcdef")]).toEqual([false, false]);
	});
});

describe("keeping", () => {
	test.runIf(isPosix)("protected files are the user's alone, and go after a day without the rest", async () => {
		const { store, save, root, at, shelf, remove } = scratchProject({
			".env": "hidden",
			".git/config": "hidden",
			".git/HEAD": "x",
		});
		chmodSync(at(".env"), 0o664);
		const before = snapshot(root);
		const { copy } = await save(".env", ".git");
		const modes = Object.values(snapshot(join(shelf, ".."))).map((each) => each.split(" ", 2).join(" "));
		expect(new Set(modes)).toEqual(new Set(["folder 700", "file 600"]));
		for (const name of [".env", ".git"]) remove(name);
		await store.restore(copy.id, NONE);
		expect(snapshot(root)).toEqual(before);

		for (const name of [".env", ".git"]) remove(name);
		setDate(copy.at + DAY_MS + 1);
		expect(await store.list()).toEqual([copy]);
		expect(JSON.stringify(snapshot(shelf))).not.toContain("hidden");
		expect(await store.restore(copy.id, NONE)).toEqual({
			restored: [".git/"],
			left: [".env", ".git/config"].map((name) => `${name} (a protected file is kept for one day only)`),
		});
	});

	test("a project keeps its 20 newest copies, for 7 days", async () => {
		const { store, save } = scratchProject(DATA);
		const ids = [];
		setDate(0);
		for (let at = 0; at < 21; at++) {
			vi.setSystemTime(at);
			ids.unshift((await save("data/a")).copy.id);
		}
		const listed = async () => (await store.list()).map(({ id }) => id);
		expect(await listed()).toEqual(ids.slice(0, 20));
		vi.setSystemTime(7 * DAY_MS + 18);
		expect(await listed()).toEqual(ids.slice(0, 3));
		expect([await store.remove(ids[0]), await store.clear(), await listed()]).toEqual([true, 2, []]);
	});

	test("the limit on bytes is for all projects together", async () => {
		const { store, save, options, at } = scratchProject(DATA, { bytesInAll: 8 });
		const other = openRescueStore({ ...options, root: at("data"), isProtected: () => false });
		setDate(0);
		await other.save({ command: "rm", paths: [at("data/a")], commits: [] }, never);
		vi.setSystemTime(1);
		const { copy } = await save("data");
		expect([await other.list(), await store.list()]).toEqual([[], [copy]]);
	});

	test("a copy of a newer format is left alone", async () => {
		const { store, save, shelf, folderOf } = scratchProject({ ".env": "x" });
		const { copy } = await save(".env");
		rewrite(join(folderOf(copy.id), "copy.json"), (header) => ({ ...header, version: 2 }));
		const before = snapshot(shelf);
		setDate(copy.at + 30 * DAY_MS);
		expect([await store.list(), await store.clear(), await store.remove(copy.id)]).toEqual([[], 0, false]);
		await expect(store.restore(copy.id, NONE)).rejects.toThrow("was made by a newer pi-advisor");
		expect(snapshot(shelf)).toEqual(before);
	});

	test.runIf(isPosix)("a copy of format 1 is restored", async () => {
		const { store, save, root, folderOf, remove } = scratchProject({ x: "" });
		// A copy's folder is named after its project, so the fixture takes the place of a fresh one.
		const { id } = (await save("x")).copy;
		const folder = folderOf(id);
		remove("x");
		rmSync(folder, { recursive: true });
		cpSync(join(ROOT, "test/fixtures/rescue-v1"), folder, { recursive: true });
		setDate(JSON.parse(readFileSync(join(folder, "copy.json"), "utf8")).at);
		expect(await store.list()).toMatchObject([
			{ command: "rm -rf data/", targets: ["data/"], files: 3, commits: [COMMIT] },
		]);
		await store.restore(id, NONE);
		expect(snapshot(root)).toEqual({
			data: "folder 755",
			"data/.env": "file 640 COLOUR=blue",
			"data/empty": "folder 700",
			"data/link": "link run.sh",
			"data/run.sh": "file 755 echo hello",
		});
	});
});
