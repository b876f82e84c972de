import { execFileSync } from "node:child_process";
import { expect, test } from "vitest";
import { call, inOrder, say, silence } from "../support/models.ts";
import { start } from "../support/start.ts";

const TOKEN = `ghp_${"a1B2".repeat(9)}`;

test.for([
	["", true],
	["toolResults: status", false],
] as const)("with %j, the cause of a failure behind a pipe is sent: %s", async ([watchdog, sent]) => {
	const project = { "check.sh": `echo starting; echo "KeyError: no row for ${TOKEN}"; exit 1` };
	const { pi, P, A } = await start({ watchdog, project });
	P.answers(inOrder(call("bash", { command: "sh check.sh | tail" }), say("All is well.")));
	await pi.run("go");
	const { text } = await A.replies(silence);
	expect(text.includes("<result>\nKeyError: no row for ")).toBe(sent);
	expect(text).not.toMatch(/starting|ghp_a1B2/);
});

test("a change by a script recalls what the user said about the file", async () => {
	const { pi, P, A, box } = await start({
		project: { "api.js": "old\n", "gen.sh": "echo new > api.js" },
		extensions: ["slow-clock"],
	});
	execFileSync("git", ["init", "--quiet"], { cwd: box.cwd });
	A.answers(silence);
	P.answers(
		inOrder(call("bash", { command: "true" }), say("Noted."), call("bash", { command: "sh gen.sh" }), say("Done.")),
	);
	await pi.run("Hallo. Lass api.js in Ruhe.");
	await pi.reaches({ reviews: 1 });
	await pi.run("Weiter.");
	await pi.reaches({ reviews: 2 });
	expect(A.requests.at(-1).last).toMatch(/\+new.*said earlier.*<user>\nLass api.js in Ruhe.\n<\/user>/s);
});
