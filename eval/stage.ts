/** One real pi with the real extension, in a scratch repository that is gone afterwards. */
import { execFileSync } from "node:child_process";
import { rmSync } from "node:fs";
import { join } from "node:path";
import { stringify } from "yaml";
import { splitLevel } from "../src/effects/config/routes.ts";
import { Rpc } from "../test/support/rpc.ts";
import { createSandbox, ROOT, type Sandbox } from "../test/support/sandbox.ts";
import type { Files } from "./case.ts";
import { borrow, UsageError, userAgentDir } from "./credentials.ts";

export const OUTCOME_FILE = "outcome.json";

/** None of these changes what a review is sent. */
const SETTINGS = {
	// A script cannot answer advice, so advice may add no turn. Such a note goes to the inbox, and counts there.
	limits: { wakesPerPrompt: 0 },
	// The player reads the row, which must therefore hold no note's text.
	statusRow: { fields: ["state", "activity"] },
	notices: { autonomous: "notify" },
};

export interface Stage {
	box: Sandbox;
	pi: Rpc;
}

/** Without `model`, the advisor is the sandbox's scripted one. */
export async function onStage<T>(
	files: Files,
	model: string | undefined,
	act: (stage: Stage) => Promise<T>,
): Promise<T> {
	const box = await createSandbox({
		project: files,
		watchdog: stringify({ model: model ?? "scripted/advisor" }),
		json: SETTINGS,
		// Should the stand-in ever fail to replace bash, the real tool finds no shell to run a case's command in.
		settings: { shellPath: join(ROOT, "eval", "no-such-shell") },
		args: ["--model", "eval/primary", "--no-skills", "-e", join(ROOT, "eval", "stand-ins.ts")],
		...(model && borrow(model)),
	});
	if (!files["README.md"]) rmSync(join(box.cwd, "README.md"));
	// Changes that a command makes are found through git.
	execFileSync("git", ["init", "--quiet"], { cwd: box.cwd, env: box.env });
	Object.assign(box.env, { EVAL_PRIMARY_URL: box.server.url, EVAL_OUTCOME: join(box.home, OUTCOME_FILE) });
	const pi = new Rpc(box);
	// The folder may hold a copy of a key, so it goes on Ctrl+C too.
	const abandon = (): void => {
		pi.child.kill("SIGKILL");
		box.remove();
	};
	process.once("exit", abandon);
	try {
		const died = pi.exited.then(([code, signal]) => {
			throw new Error(`pi ended early (${signal ?? code}). ${pi.stderr.trim()}`);
		});
		return await Promise.race([died, pi.send("get_state").then(() => act({ box, pi }))]);
	} finally {
		process.off("exit", abandon);
		await pi.kill();
		box.remove();
	}
}

/** pi also takes parts of names, but a figure is worth little unless it is clear which model earned it. */
export async function checkModel(model: string): Promise<void> {
	const { name } = splitLevel(model);
	const { models } = await onStage({}, model, ({ pi }) => pi.send("get_available_models"));
	const names = (models as { provider: string; id: string }[])
		.filter(({ provider }) => provider !== "eval")
		.map(({ provider, id }) => `${provider}/${id}`);
	if (names.includes(name)) return;
	const siblings = names.filter((other) => other.startsWith(`${name.split("/")[0]}/`));
	const offer = siblings.length > 0 ? `That provider has ${siblings.slice(0, 8).join(", ")}. ` : "";
	throw new UsageError(
		`Model "${name}" is unknown, or has no credentials in ${userAgentDir()} or the environment. ${offer}` +
			'"pi --list-models" lists yours.',
	);
}
