/** The forms of a call and of a prompt that only Oh My Pi has. */
import { expect, test } from "vitest";
import { expectRequest } from "../support/golden.ts";
import { call, inOrder, say, silence } from "../support/models.ts";
import { sandbox, start, startIn } from "../support/start.ts";
import { until } from "../support/until.ts";

const AT_THE_END = "triggers: [agent_settled]";
const FAILING = 'echo "AssertionError: 10.01 is not 10"; echo "1 failed, 4 passed"; exit 1\n';

test("an edit in the default form is shown, and raises its signals", async () => {
	const { pi, P, A, home } = await start({
		watchdog: AT_THE_END,
		settings: { edit: { mode: "hashline" } },
		project: { "cart.test.js": 'it("rounds", () => {});\n', "sub/bin/test": FAILING },
	});
	await pi.prompt("Make the tests pass.");
	await P.replies(call("bash", { command: "sh bin/test", cwd: "sub" }), call("read", { path: "cart.test.js" }));
	const request = await P.next();
	const [header] = /\[cart\.test\.js#\w+\]/.exec(request.last);
	request.reply(call("edit", { input: `${header}\nPUT 1.=1:\n+it.skip("rounds", () => {});` }));
	await P.replies(say("All tests pass."));
	await expectRequest(await A.replies(silence), "edit", home);
});

test("a test run in the background is not taken for a success, and its failure arrives", async () => {
	const { pi, P, A } = await start({
		watchdog: AT_THE_END,
		settings: { async: { enabled: true } },
		project: { "bin/test": FAILING },
	});
	A.answers(silence);
	P.answers(inOrder(call("bash", { command: "sh bin/test", async: true }), say("All tests pass.")));
	await pi.prompt("go");
	const { text } = await until(
		() => A.requests.find(({ text }) => text.includes("[noticed: the last test run failed]")),
		() => `the failure, in ${A.requests.at(-1)?.text}`,
	);
	expect(text).toMatch(/bash\(sh bin\/test\) ⇒ running in the background.*bash\(sh bin\/test\) ⇒ error/s);
	expect(text).toContain("1 failed, 4 passed");
	expect(text).not.toMatch(/⇒ ok|an extension/);
});

test("the request after a skill's name is the user's, and the skill's text is not", async () => {
	const skill = "---\nname: release\ndescription: Releases.\n---\nTag the commit.\n";
	const box = await sandbox({ agent: { "skills/release/SKILL.md": skill } });
	box.command.splice(box.command.indexOf("--no-skills"), 1);
	const pi = await startIn(box);
	box.P.answers(say("done"));
	await pi.prompt("/skill:release version 2, and do not push");
	const { text } = await box.A.replies(silence);
	expect(text).toContain("<user>\n/skill:release version 2, and do not push\n</user>");
	expect(text).toMatch(/that skill, not the user, told the agent: .*Tag the commit/);
});

test("the review of a risky call is told its folder and its variables", async () => {
	const { pi, P, A } = await start({ project: { "web/data/rows.csv": "1\n" }, extensions: ["slow-clock"] });
	await pi.prompt("go");
	await P.replies(call("bash", { command: "rm -rf data/", cwd: "web", env: { STAGE: "live" } }));
	expect((await A.next()).last).toMatch(/In the folder: web\nWith the variables: STAGE=live\n.*web\/data/);
});
