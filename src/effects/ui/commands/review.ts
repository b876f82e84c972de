/** `/advisor review`: the final check, for a change that the user points at. */
import { count, cut } from "../../base/text.ts";
import { heard } from "../../runtime.ts";
import { backwards } from "../../transcript/branch.ts";
import type { Parts } from "../parts.ts";
import { command, isOneWord, isSentence } from "./command.ts";
import { notAsked } from "./consult.ts";
import { withModels } from "./session.ts";

const USES = ["branch", "core", "notices", "platform", "settings", "trees"] as const;
type Needs = Parts<(typeof USES)[number]>;

function isAwaited({ core }: Needs): boolean {
	return core.view().check?.isAsked === true;
}

function verdictReached(parts: Needs): Promise<void> {
	return new Promise((resolve) => {
		const stop = parts.core.subscribe(() => {
			if (isAwaited(parts)) return;
			stop();
			resolve();
		});
	});
}

async function baseOf(parts: Needs, revision: string): Promise<string> {
	const base = await parts.trees.forkPoint(revision);
	if (base) return base;
	throw new Error(
		`"${cut(revision, 40)}" is no revision that shares history with HEAD.\n${notAsked(parts, `review ${revision}`)}`,
	);
}

function reviewLastTurn({ branch, core, platform }: Needs, whyNoChange: string): string {
	const hasTurn = backwards(branch).some((entry) => entry.type === "message" && entry.message.role === "assistant");
	if (!hasTurn) return `${whyNoChange}, and the agent has done nothing yet. Nothing was sent.`;
	heard(core.dispatch({ type: "user.askedForReview" }));
	if (core.view().watchers.some(({ phase }) => phase === "reviewing" || phase === "retrying"))
		return `${whyNoChange}. Reviewing the agent's latest turn instead.`;
	throw new Error(`${whyNoChange}, and no advisor can review now. See /${platform.command} status.`);
}

async function review(parts: Needs, revision: string): Promise<string | undefined> {
	await parts.settings.reload();
	if (isAwaited(parts)) return "Your change is being checked already.";
	const base = revision ? await baseOf(parts, revision) : undefined;
	const changed = await parts.trees.countChanged(base);
	if (typeof changed === "string") return reviewLastTurn(parts, `No change can be checked, because ${changed}`);
	if (changed === 0) parts.core.dispatch({ type: "change.absent" });
	if (changed === 0)
		return reviewLastTurn(
			parts,
			`There is no ${revision ? `change since ${revision}` : "uncommitted change"} to check`,
		);

	heard(parts.core.dispatch({ type: "user.askedForReview", change: { base } }));
	if (!isAwaited(parts)) return undefined;
	// The editor stays free. From a shell there is nothing else to do, and the process would end without the verdict.
	const reached = parts.platform.isHeadless() ? verdictReached(parts) : undefined;
	parts.notices.answer(`Checking ${count(changed, "changed file")}${withModels(parts)}…`);
	await reached;
	return undefined;
}

export const REVIEW_COMMAND = command({
	name: "review",
	usage: "[base]",
	about: "Check your uncommitted change, or all since base",
	uses: USES,
	// "review the login code" is a question.
	fits: (args) => isOneWord(args) && !isSentence(`review ${args}`),
	run: ({ parts }, revision) => review(parts, revision),
});
