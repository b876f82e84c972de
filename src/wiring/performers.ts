import type { RiskyCalls } from "../effects/advisors/risky/calls.ts";
import type { Undo } from "../effects/advisors/risky/undo.ts";
import type { Roles } from "../effects/advisors/role/roles.ts";
import type { Runs } from "../effects/advisors/runs.ts";
import { messageOf } from "../effects/base/text.ts";
import { appendFailure } from "../effects/journal/error-log.ts";
import type { Ports } from "../effects/ports.ts";
import type { Performers } from "../effects/runtime.ts";
import { howToSend } from "../effects/ui/inbox-widget.ts";
import { describeOutcome, describeVerdict } from "../machines/verdict-view.ts";

type Needs = Pick<Ports, "core" | "branch" | "primary" | "platform" | "notices"> & {
	showsVerdicts: () => boolean;
	runs: Runs;
	calls: () => Promise<RiskyCalls>;
	undo: () => Promise<Undo>;
	roles: () => Promise<Roles>;
};

export function createPerformers({
	core,
	branch,
	primary,
	platform,
	notices,
	showsVerdicts,
	runs,
	calls,
	undo,
	roles,
}: Needs): Performers {
	const withCalls = (work: (loaded: RiskyCalls) => unknown): void => void calls().then(work).catch(notices.crashed);
	const withUndo = (work: (loaded: Undo) => unknown): void => void undo().then(work).catch(notices.crashed);
	return {
		saveSnapshot: ({ snapshot }) => branch.saveSnapshot(snapshot),
		startRun: runs.start,
		endAttempt: runs.endAttempt,
		finishRun: runs.finish,
		moveCursor: runs.moveCursor,
		deliver: ({ delivery }) => primary.deliver(delivery),
		switchMode: ({ choice, keepsSavedTier }) =>
			void roles()
				.then(({ placer }) => placer.switchTo(choice, keepsSavedTier))
				.then(
					() => core.dispatch({ type: "mode.switched", choice }),
					(error) => core.dispatch({ type: "mode.switchFailed", cause: messageOf(error) }),
				),
		weighCall: (effect) => withCalls(({ weigh }) => weigh(effect)),
		askAboutCall: (effect) => withCalls(({ ask }) => ask(effect)),
		settleCall: (effect) => withCalls(({ settle }) => settle(effect)),
		saveCall: (effect) => withCalls(({ save }) => save(effect)),
		previewCopy: () => withUndo(({ preview }) => preview()),
		askAboutCopy: () => withUndo(({ ask }) => ask()),
		restoreCopy: (effect) => withUndo(({ restore }) => restore(effect)),
		endUndo: (effect) => withUndo(({ end }) => end(effect)),
		holdPrimary: primary.hold,
		releasePrimary: primary.release,
		abortPrimary: () => primary.abort(),
		showStopReceipt: ({ receipt }) => primary.showStopReceipt(receipt),
		showVerdict({ verdict }) {
			const hint = verdict.isAsked && verdict.waiting.length > 0 ? howToSend(core.view()) : undefined;
			if (verdict.isAsked || showsVerdicts()) notices.card({ level: "line", text: describeVerdict(verdict), hint });
		},
		showOutcome({ gist, mark }) {
			if (showsVerdicts()) notices.card({ level: "line", text: describeOutcome(mark, gist) });
		},
		showReport: ({ text, model }) => notices.card({ level: "report", text, model }),
		notify: ({ notice }) => notices.autonomous(notice),
		logFailure: (failure) => void appendFailure(platform.agentDir, failure).catch(notices.crashed),
	};
}
