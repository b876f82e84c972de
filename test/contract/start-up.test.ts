/** The host runs the bundle, or else the source. test/unit/bundle.test.ts has each reason to refuse a bundle. */
import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { advise, inOrder, say, silence } from "../support/models.ts";
import { copyPackage, linkDependencies } from "../support/package-copy.ts";
import type { Sandbox } from "../support/sandbox.ts";
import { sandbox, startIn } from "../support/start.ts";

async function withCopy() {
	const box = await sandbox({ bare: true, watchdog: "model: scripted/advisor" });
	return { box, root: copyPackage(join(box.home, "pi-advisor")) };
}

async function expectReview(box: Sandbox, extension: string) {
	const pi = await startIn(box, ["-e", extension]);
	box.P.answers(say("done"));
	box.A.answers(inOrder(advise("nit", "a typo"), silence));
	await pi.run("go");
	await pi.reaches({ inbox: 1 });
	return pi;
}

test("the bundle reviews with no dependency installed, and finds the files beside the source", async () => {
	const { box, root } = await withCopy();
	const pi = await expectReview(box, root);
	expect(await pi.command("/advisor trace")).toContain(".html");
	expect(await pi.command("/mode")).toContain("modes.medium.search.model");
});

test("after an edit the source runs, and not the stale bundle", async () => {
	const { box, root } = await withCopy();
	linkDependencies(root);
	const path = join(root, "src/extension.ts");
	const marker = 'pi.registerCommand("edited", { handler: async (_args, ctx) => ctx.ui.notify("the edit ran") });';
	const edited = readFileSync(path, "utf8").replace(/^export default .*\{$/m, `$&\n${marker}`);
	writeFileSync(path, edited);
	const pi = await expectReview(box, root);
	expect(await pi.command("/edited")).toContain("the edit ran");
	expect(await pi.command("/advisor trace")).toContain(".html");
});

test("src/extension.ts can be loaded by its path", async () => {
	const { box, root } = await withCopy();
	linkDependencies(root);
	rmSync(join(root, "dist"), { recursive: true });
	await expectReview(box, join(root, "src/extension.ts"));
});
