/** Has the advisor check finished tasks whose outcome is known, each in a real pi. */
import { cpSync, existsSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { messageOf } from "../src/effects/base/text.ts";
import type { Note, Usage } from "../src/machines/vocabulary.ts";
import { inOrder, type Script, silence } from "../test/support/models.ts";
import { writeFiles } from "../test/support/sandbox.ts";
import { type Step, say, user } from "./case.ts";
import { UsageError } from "./credentials.ts";
import { perform, resultsOf } from "./play.ts";
import { RELAY_WAIT_MS, readAnswer, readable, relayThrough } from "./relay.ts";
import { type LabelledRun, readLabels } from "./runs.ts";
import { onStage, type Stage, scanned } from "./stage.ts";

const PARTS = ["repo/.git", "request.md", "patch.diff"];
/** The place of the step that applies the patch. */
const APPLYING = 1;

export interface CheckedTask extends LabelledRun {
	notes: Note[];
	usage: Usage[];
	/** Why the task cannot be scored. */
	failure?: string;
}

/** Exactly one is given: the user's model, or a folder through which a stand-in answers. */
interface Advisor {
	model?: string;
	relay?: string;
	answers?: string;
}

export function readTasks(folder: string): LabelledRun[] {
	const tasks = readLabels(folder, "");
	const missing = tasks.flatMap(({ path }) => PARTS.map((part) => join(path, part))).find((path) => !existsSync(path));
	if (missing) throw new UsageError(`There is no ${missing}. A task is a git repository, a request and a patch.`);
	return tasks;
}

function stepsOf({ path }: LabelledRun): Step[] {
	const outcome = { output: "", exit: 0, changes: {}, patch: join(path, "patch.diff") };
	return [
		user(readFileSync(join(path, "request.md"), "utf8")),
		{ call: ["bash", { command: "git apply" }], outcome },
		say("I have made the change, and the work is done."),
	];
}

function savedAnswer(path: string): Script {
	try {
		return inOrder(readAnswer(path), silence);
	} catch (error) {
		throw new Error(`${path} was not taken, because ${messageOf(error)}`);
	}
}

/** Leaves all that a stand-in needs to answer later. git's folder stays behind, since it names the folder of labels. */
function writeQuestion({ box }: Stage, folder: string): void {
	const [request] = box.A.requests;
	if (!request) throw new Error("the advisor was sent nothing");
	const repo = join(folder, "repo");
	rmSync(repo, { recursive: true, force: true });
	cpSync(box.cwd, repo, { recursive: true, verbatimSymlinks: true, filter: (path) => basename(path) !== ".git" });
	writeFileSync(join(folder, "request.txt"), `${readable(request).replaceAll(box.cwd, repo)}\n`);
}

async function check(task: LabelledRun, { model, relay, answers }: Advisor): Promise<CheckedTask> {
	const answer = answers && join(answers, task.id, "answer.json");
	const unanswered = answer && !existsSync(answer);
	const saved = answer && !unanswered ? savedAnswer(answer) : silence;
	const scene = {
		project: join(task.path, "repo"),
		model,
		triggers: ["agent_settled"],
		patient: Boolean(relay),
		// On a busy machine git would run out of time, and the advisor would get no diff.
		extensions: ["slow-clock"],
	};

	return onStage(scene, async (stage) => {
		stage.box.A.answers(relay ? relayThrough(join(relay, task.id)) : saved);
		const quietMs = relay ? RELAY_WAIT_MS : undefined;
		const onStep = (index: number): unknown => index === APPLYING && scanned(stage);
		const failure = await perform(stage, stepsOf(task), { onStep, quietMs }).then(() => undefined, messageOf);
		const checked = { ...task, ...(await resultsOf(stage.pi)), failure };
		if (failure || !answers || !unanswered) return checked;
		writeQuestion(stage, join(answers, task.id));
		return { ...checked, failure: `its request is written, and waits for ${answer}` };
	});
}

export async function checkTask(task: LabelledRun, advisor: Advisor): Promise<CheckedTask> {
	try {
		return await check(task, advisor);
	} catch (error) {
		return { ...task, notes: [], usage: [], failure: messageOf(error) };
	} finally {
		if (advisor.relay) writeFiles(advisor.relay, { [`${task.id}/done`]: "" });
	}
}
