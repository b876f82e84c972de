import { expect, test } from "vitest";
import { sandbox, startIn } from "../../support/start.ts";

test("a user who has not logged in is welcomed only once there is a model", async () => {
	const box = await sandbox({ firstUse: true, agent: { "models.json": { providers: {} } }, extensions: ["probe"] });
	box.command.splice(box.command.indexOf("--model"), 2);
	const pi = await startIn(box);
	await pi.reaches({ phases: ["no_model"] });
	expect(pi.notices()).toEqual([]);
	expect(await pi.command("/advisor status")).toMatch(/waiting for a model · chat ·.*0 messages, 0 tokens/s);

	// A move in the tree opens the session again, which must not lead to a second welcome.
	await pi.send("bash", { command: "true" });
	const entries = await pi.entries();
	await pi.prompt(`/probe-tree ${entries[0].id}`);

	await pi.prompt(`/probe-provider ${box.server.url}`);
	await pi.send("set_model", { provider: "plugin", modelId: "late" });
	await pi.reaches({ phases: ["idle"] });
	const welcomes = pi.notices().filter((notice) => notice.includes("on your bill"));
	expect(welcomes).toEqual([expect.stringContaining("The advisor is on: plugin/late reviews")]);
});
