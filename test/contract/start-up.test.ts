/** The host runs the bundle, or else the source. test/unit/bundle.test.ts has each reason to refuse a bundle. */
import { join } from "node:path";
import { expect, test } from "vitest";
import { advise, inOrder, say, silence } from "../support/models.ts";
import { copyPackage } from "../support/package-copy.ts";
import { ROOT, type Sandbox, writeFiles } from "../support/sandbox.ts";
import { sandbox, startIn } from "../support/start.ts";

const SOURCE = join(ROOT, "src/extension.ts");
const BARE = { bare: true, watchdog: "model: scripted/advisor" };

async function withCopy() {
	const box = await sandbox(BARE);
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
	// It leads back to the checkout, whose files pi has compiled before. A copy's would take many seconds.
	const edited = `
		import piAdvisor from ${JSON.stringify(SOURCE)};
		export default function edited(pi) {
			pi.registerCommand("edited", { handler: async (_args, ctx) => ctx.ui.notify("the edit ran") });
			return piAdvisor(pi);
		}`;
	writeFiles(root, { "src/extension.ts": edited });
	const pi = await expectReview(box, root);
	expect(await pi.command("/edited")).toContain("the edit ran");
});

test("src/extension.ts can be loaded by its path", async () => {
	await expectReview(await sandbox(BARE), SOURCE);
});
