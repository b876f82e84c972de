/** One real pi with the real extension, in a scratch repository that is gone afterwards. */
import { execFileSync } from "node:child_process";
import { rmSync } from "node:fs";
import { join } from "node:path";
import { stringify } from "yaml";
import { splitLevel } from "../src/effects/config/routes.ts";
import { Rpc } from "../test/support/rpc.ts";
import { createSandbox, ROOT, type Sandbox, writeFiles } from "../test/support/sandbox.ts";
import { until } from "../test/support/until.ts";
import type { Files } from "./case.ts";
import { borrow, UsageError, userAgentDir } from "./credentials.ts";
import { PATIENT, RELAY_WAIT_MS } from "./relay.ts";

export const OUTCOME_FILE = "outcome.json";
/** Git logs here each command that pi has it run, as lines of JSON. */
const GIT_LOG = "git.jsonl";
const TURNS_AFTER_GIT = 100;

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

export interface Scene {
	/** The project's files, or the path of a git repository to clone. */
	project: Files | string;
	/** Without it, the advisor is the sandbox's scripted one. */
	model?: string;
	triggers?: string[];
	/** Reviews may take as long as a relay needs. */
	patient?: boolean;
	/** From test/support/extensions. */
	extensions?: string[];
}

/** Changes that a command makes are found through git, so every project is a repository. */
function layOut({ cwd, home, env }: Sandbox, project: Scene["project"]): void {
	rmSync(join(cwd, "README.md"));
	if (typeof project !== "string") writeFiles(cwd, project);
	const command = typeof project === "string" ? ["clone", "--quiet", project] : ["init", "--quiet"];
	execFileSync("git", [...command, cwd], { cwd: home, env, stdio: "pipe" });
}

export async function onStage<T>(
	{ project, model, triggers, patient, extensions }: Scene,
	act: (stage: Stage) => Promise<T>,
): Promise<T> {
	const box = await createSandbox({
		watchdog: stringify({ model: model ?? "scripted/advisor", triggers }),
		json: patient ? { ...SETTINGS, limits: { ...SETTINGS.limits, reviewTimeoutMs: RELAY_WAIT_MS } } : SETTINGS,
		// Should the stand-in ever fail to replace bash, the real tool finds no shell to run a case's command in.
		settings: { shellPath: join(ROOT, "eval", "no-such-shell"), ...(patient && PATIENT) },
		args: ["--model", "eval/primary", "--no-skills", "-e", join(ROOT, "eval", "stand-ins.ts")],
		extensions,
		...(model && borrow(model)),
	});
	try {
		layOut(box, project);
	} catch (error) {
		box.remove();
		throw error;
	}
	Object.assign(box.env, { EVAL_PRIMARY_URL: box.server.url, EVAL_OUTCOME: join(box.home, OUTCOME_FILE) });
	Object.assign(box.env, { GIT_TRACE2_EVENT: join(box.agentDir, GIT_LOG) });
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

/** The extension scans the tree at a prompt, and holds no agent back for that. Only a script is quick enough to get ahead. */
export async function scanned({ box, pi }: Stage): Promise<void> {
	const hasEnded = (): boolean => {
		const lines = (box.read(GIT_LOG) ?? "").split("\n").slice(0, -1);
		const events: { event: string; sid: string; name?: string }[] = lines.map((line) => JSON.parse(line));
		const status = events.find(({ event, name }) => event === "cmd_name" && name === "status");
		return events.some(({ event, sid }) => event === "exit" && sid === status?.sid);
	};
	await until(hasEnded, () => "the extension to scan the repository");
	// The rest of the scan gives no sign. It takes some turns of pi's event loop, and each question gives it one.
	for (let turn = 0; turn < TURNS_AFTER_GIT; turn++) await pi.send("get_state");
}

/** pi also takes parts of names, but a figure is worth little unless it is clear which model earned it. */
export async function checkModel(model: string): Promise<void> {
	const { name } = splitLevel(model);
	const { models } = await onStage({ project: {}, model }, ({ pi }) => pi.send("get_available_models"));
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
