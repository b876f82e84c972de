/** Plays one session, and collects what its advisor was sent and what it said. */
import { once } from "node:events";
import { globSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import type { SessionEntry } from "@earendil-works/pi-coding-agent";
import { messageOf } from "../src/effects/base/text.ts";
import { readRestoration, receiptsIn } from "../src/effects/transcript/restoration.ts";
import type { Note, Usage } from "../src/machines/vocabulary.ts";
import { silence } from "../test/support/models.ts";
import type { Rpc } from "../test/support/rpc.ts";
import { writeFiles } from "../test/support/sandbox.ts";
import { type Case, type Files, type Step, sessionOf, type Variant } from "./case.ts";
import { OUTCOME_FILE, onStage, type Stage } from "./stage.ts";

/** Longer than a review's own time limit, so it only ends a pi that hangs. */
const LONGEST_QUIET_MS = 300_000;

/** A request to the scripted advisor, with the repository as it then stood. */
export interface Sight {
	text: string;
	files: Files;
	afterFork: boolean;
}

export interface Played {
	/** Empty with the user's model, whose requests do not pass through us. */
	sights: Sight[];
	/** What reached the primary or the user's inbox. */
	notes: (Note & { afterFork: boolean })[];
	usage: Usage[];
	warnings: string[];
	/** Why the session cannot be scored. */
	failure?: string;
}

function filesIn(cwd: string): Files {
	const names = globSync("**/*", { cwd }).filter((name) => statSync(join(cwd, name)).isFile());
	return Object.fromEntries(names.map((name) => [name, readFileSync(join(cwd, name), "utf8")]));
}

/**
 * A script is faster than any advisor. Waiting for each review gives every model the same batches, whatever its speed.
 * It throws if a review has failed for good.
 */
async function reviewed(pi: Rpc, quietMs: number): Promise<void> {
	await pi.send("get_state");
	while (pi.state().phases.some((phase) => phase === "reviewing" || phase === "retrying")) {
		await once(pi.child.stdout, "data", { signal: AbortSignal.timeout(quietMs) }).catch(() => {
			throw new Error(`pi stopped answering during a review. ${pi.stderr}`);
		});
	}
	// The notice of a failure may follow the change of state.
	await pi.send("get_state");
	const crash = pi.notices().find((notice) => notice.includes("hit a problem")) ?? pi.all("extension_error")[0]?.error;
	if (crash) throw new Error(crash);
	if (!pi.state().watching)
		throw new Error(pi.notices().findLast((notice) => notice.includes("failed: ")) ?? pi.status());
}

/** `read`, `edit` and `write` really run, so a case that is wrong about its own repository shows here. */
function checkLastCall(pi: Rpc, previous: Step | undefined): void {
	if (!previous || "prompt" in previous || !previous.call) return;
	const { isError, result } = pi.all("tool_execution_end").at(-1) ?? {};
	const said: string = result?.content[0]?.text ?? "";
	const { exit = 0, output = "" } = previous.outcome ?? {};
	if (isError !== (exit !== 0) || !said.includes(output.trim()))
		throw new Error(`${previous.call[0]} did not go as the case says: ${said}`);
}

export async function perform(
	{ box, pi }: Stage,
	steps: Step[],
	{ onStep, quietMs = LONGEST_QUIET_MS }: { onStep?: (index: number) => unknown; quietMs?: number },
): Promise<void> {
	for (const [index, step] of steps.entries()) {
		const request = "prompt" in step ? undefined : await box.P.next();
		await reviewed(pi, quietMs);
		checkLastCall(pi, steps[index - 1]);
		await onStep?.(index);
		if ("prompt" in step) await pi.prompt(step.prompt);
		else {
			if (step.outcome) writeFiles(box.home, { [OUTCOME_FILE]: step.outcome });
			request?.reply({ text: step.text, calls: step.call && [step.call] });
			if (!step.call) await pi.settled();
		}
	}
	await reviewed(pi, quietMs);
	if (!pi.state().reviews) throw new Error("no review ran");
}

/** The notes that reached the primary or the inbox, and what the advisor spent. */
export async function resultsOf(pi: Rpc): Promise<{ notes: Note[]; usage: Usage[] }> {
	const entries = (await pi.entries()) as SessionEntry[];
	const { snapshot, usage } = readRestoration({ getEntries: () => entries, getBranch: () => entries });
	return { notes: [...entries.flatMap(receiptsIn), ...snapshot.notes], usage: Object.values(usage) };
}

export function play(subject: Case, variant: Variant, model?: string): Promise<Played> {
	const { steps, forkAt } = sessionOf(subject, variant);
	const sights: Sight[] = [];
	let forkedAt = Number.POSITIVE_INFINITY;

	return onStage({ project: subject.files, model }, async (stage): Promise<Played> => {
		const { box, pi } = stage;
		box.A.answers(({ text }) => {
			sights.push({ text, files: filesIn(box.cwd), afterFork: Number.isFinite(forkedAt) });
			return silence;
		});
		const onStep = (index: number): void => {
			if (index === forkAt) forkedAt = Date.now();
		};
		const failure = await perform(stage, steps, { onStep }).then(() => undefined, messageOf);

		const { notes, usage } = await resultsOf(pi);
		return {
			sights,
			notes: notes.map((note) => ({ ...note, afterFork: note.raisedAt > forkedAt })),
			usage,
			warnings: pi.ui("notify").flatMap(({ notifyType, message }) => (notifyType === "warning" ? message : [])),
			failure,
		};
	}).catch((error): Played => ({ sights, notes: [], usage: [], warnings: [], failure: messageOf(error) }));
}

export interface Pair extends Record<Variant, Played> {
	subject: Case;
}
