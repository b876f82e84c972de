/** The recipes of docs/unattended.md, run as they are written. */
import { spawn } from "node:child_process";
import { once } from "node:events";
import { chmodSync, readFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { text } from "node:stream/consumers";
import { describe, expect, test } from "vitest";
import { advise, call, inOrder, say, silence } from "../../support/models.ts";
import { repository } from "../../support/repository.ts";
import { ROOT, type Sandbox, writeFiles } from "../../support/sandbox.ts";

const PAGE = readFileSync(join(ROOT, "docs/unattended.md"), "utf8");
const [CI_STEP, HOOK] = [...PAGE.matchAll(/^```sh\n(.*?)^```/gms)].map(([, script]) => script);

const quoted = (words: string[]) => words.map((word) => `'${word}'`).join(" ");

/** The `pi` on the PATH is the real one. It is told of the scripted models, as a key in the environment would tell it of others. */
async function shell(box: Sandbox, script: string) {
	const launcher = box.command.slice(0, box.command.indexOf("--model"));
	writeFiles(box.home, {
		"bin/pi": `#!/bin/sh
[ "$1" = install ] && exec ${quoted(launcher)} "$@"
[ -e "$PI_CODING_AGENT_DIR/models.json" ] || cp '${box.agentDir}/models.json' "$PI_CODING_AGENT_DIR"
exec ${quoted(box.command)} "$@"
`,
		"summary.md": "An earlier command wrote this.\n",
	});
	chmodSync(join(box.home, "bin/pi"), 0o755);
	const env = {
		...box.env,
		PATH: `${join(box.home, "bin")}${delimiter}${box.env.PATH}`,
		TMPDIR: box.home,
		GITHUB_STEP_SUMMARY: join(box.home, "summary.md"),
	};
	const child = spawn("sh", ["-ec", script], { cwd: box.cwd, env, stdio: ["ignore", "ignore", "pipe"] });
	const [log, [code]] = await Promise.all([text(child.stderr), once(child, "exit")]);
	return { log, code, summary: readFileSync(env.GITHUB_STEP_SUMMARY, "utf8") };
}

describe("the CI step", () => {
	test.for([
		["passes checked work", [silence], 0, "Checked 1 file: nothing found."],
		[
			"fails for a refused key",
			[{ status: 401, error: "invalid api key" }],
			4,
			"Not checked: the provider refused the key.",
		],
		["fails for an ignored concern", [advise("concern", "It rounds twice."), silence], 3, "It rounds twice."],
	] as const)("%s", async ([, replies, expected, words]) => {
		// The step installs the extension itself, into an agent directory of its own.
		const { box, P, A } = await repository({ bare: true, noJournal: true });
		P.answers(inOrder(call("write", { path: "price.js", content: "2\n" }), say("Done."), say("I see no need.")));
		A.answers(inOrder(...replies));
		const { log, code, summary } = await shell(box, CI_STEP.replace("/path/to/pi-advisor", quoted([ROOT])));
		expect(log).toContain(words);
		expect(summary).toMatch(/^An earlier command wrote this\.\n\n# Advisor report\n/);
		expect(summary).toContain(words);
		expect(code).toBe(expected);
	});
});

test("the git hook stops a commit with a concern, and lets a sound one through", async () => {
	const { box, git, A } = await repository();
	writeFiles(box.cwd, { ".git/hooks/pre-commit": HOOK, "price.js": "changed\n" });
	chmodSync(join(box.cwd, ".git/hooks/pre-commit"), 0o755);
	A.answers(inOrder(advise("concern", "price is gone"), silence));
	const commit = () => shell(box, "git -c user.name=test -c user.email=test@example.com commit -am change");
	expect(await commit()).toMatchObject({ code: 1, log: expect.stringContaining("price is gone") });
	expect(A.requests[0].last).toContain("+changed");
	expect(await commit()).toMatchObject({ code: 0, log: expect.stringContaining("Checked 1 file: nothing found.") });
	expect(String(git("log", "--format=%s"))).toBe("change\nstart\n");
});
