/** The tools through which an advisor raises and manages notes. Each is an event, and its answer is the reducer's reply. */

import { Type } from "typebox";
import type { Answer, Place, Reply } from "../../../machines/effects.ts";
import type { AdvisorToolEvent } from "../../../machines/events.ts";
import { SEVERITIES, type Severity } from "../../../machines/vocabulary.ts";
import { count, cut, oneLine } from "../../base/text.ts";
import type { Tool } from "../../model/job.ts";
import { heard } from "../../runtime.ts";
import type { Run } from "../kind.ts";
import type { WatcherParts } from "../watcher.ts";
import { toDraft } from "../watcher.ts";

/** What the model needs to know of each place: whether it must do more, and when the agent gets the note. */
const PLACES: Record<Place, string> = {
	deferred: "pending",
	held: "pending; the next update will ask you whether it still applies",
	aside: "the agent gets it at its next step",
	steer: "the agent gets it at its next step",
	inbox: "the user sees it now, and may pass it on to the agent",
	hand: "the user is passing it on to the agent",
	sent: "the agent has it",
};

const VERDICTS: Partial<Record<Answer, string>> = {
	accepted: "Accepted",
	displaced: "Accepted",
	reconfirmed: "Reconfirmed",
	revised: "Revised",
	repeated: "Accepted as your earlier objection",
	withdrawn: "Withdrawn",
	closed: "Closed",
	notOpen: "Nothing changed: you have no open note with that id",
	stale: "Not accepted: this review is over",
	noise: "Not accepted: the note is missing or says nothing. To stay silent, call no tool",
	belowMinimum: "Not accepted: the user wants no notes of that severity",
	duplicate: "Not accepted: that has already been raised",
	dismissed: "Not accepted: the user dismissed that. Do not raise it again",
	allowanceSpent: "Not accepted: you may raise no more notes on this update",
	queueFull: "Not accepted: too many notes are waiting",
	notPending: "Nothing changed: you have no pending note with that id",
	stopRequested: "The abort is requested. That does not undo anything, nor prove that the call has ended",
	notGranted: "Refused: you may not stop the agent",
	notSoleCall: "Refused: a stop needs exactly one running call",
	wrongTarget: "Refused: that is not the running call's targetId",
	alreadyRequested: "Refused: a stop is already requested",
};

export function describeReply({ verdict = "stale", id, displaced, queue = [], allowance }: Reply, chars = 60): string {
	const place = queue.find((note) => note.id === id)?.place;
	const where =
		verdict === "reconfirmed" && place === "held" ? "the agent gets it once you have finished" : place && PLACES[place];
	const subject = id ? ` (${[id, where].filter(Boolean).join(", ")})` : "";
	const outcome =
		VERDICTS[verdict] &&
		`${VERDICTS[verdict]}${subject}.${displaced ? ` It displaced ${displaced}, which is dropped.` : ""}`;
	const notes = queue.map((note) => `\n${note.id} ${note.severity}: ${cut(oneLine(note.text), chars)}`);
	return [outcome, `Pending:${notes.join("") || " none"}`, allowance && nextStep(allowance)].filter(Boolean).join("\n");
}

function nextStep({ used, of }: { used: number; of: number }): string {
	const left =
		used < of
			? `You may raise ${count(of - used, "more note")} on this update. If you have none, answer`
			: "Now answer";
	return `[Review allowance: ${used} of ${of} used] ${left} "ok".`;
}

const REASON_CHARS = 200;
const CLOSINGS = ["fixed", "declined", "wrong"] as const;
type Closing = (typeof CLOSINGS)[number];

interface NoteArguments {
	note: string;
	targetId: string;
	severity?: Severity;
	ShortTitle?: string;
	reconfirms?: string;
}

export function adviceTools(parts: Pick<WatcherParts, "core" | "settings" | "branch" | "project">, run: Run): Tool[] {
	const note = Type.String();
	const targetId = Type.String();
	const severity = Type.Optional(Type.Unsafe<Severity>({ type: "string", enum: [...SEVERITIES] }));
	const ShortTitle = Type.Optional(Type.String());
	const answer = (event: AdvisorToolEvent, chars?: number): string =>
		describeReply(heard(parts.core.dispatch(event)), chars);
	const update = async (args: NoteArguments, mayFollowUp: boolean): Promise<string> => {
		const draft = {
			...(await toDraft(parts, run, args.note, args.ShortTitle)),
			severity: mayFollowUp ? args.severity : undefined,
		};
		return answer({ type: "advice.updated", run: run.id, target: args.targetId, draft, mayFollowUp });
	};
	return [
		{
			name: "advise",
			description:
				"Raise one new note (default severity nit). Or confirm a pending note as it stands: give only reconfirms, its id.",
			parameters: Type.Object({
				note: Type.Optional(note),
				severity,
				ShortTitle,
				reconfirms: Type.Optional(Type.String()),
			}),
			async run(args: Partial<NoteArguments>) {
				const draft = {
					...(await toDraft(parts, run, args.note ?? "", args.ShortTitle)),
					severity: args.severity ?? "nit",
				};
				return answer({ type: "advice.raised", run: run.id, draft, target: args.reconfirms });
			},
		},
		{
			name: "update_advice",
			description:
				"Replace the text of a pending note; it can also set the title or raise the severity. On a delivered note, it sends a follow-up.",
			parameters: Type.Object({ targetId, note, ShortTitle, severity }),
			run: (args: NoteArguments) => update(args, true),
		},
		{
			name: "revise_advice",
			description: "Replace the text of a pending note, and nothing else.",
			parameters: Type.Object({ targetId, note }),
			run: (args: NoteArguments) => update(args, false),
		},
		{
			name: "withdraw_advice",
			description: "Remove a pending note that no longer applies.",
			parameters: Type.Object({ targetId }),
			run: (args: NoteArguments) => answer({ type: "advice.withdrawn", run: run.id, target: args.targetId }),
		},
		{
			name: "close_advice",
			description: "Record how one of your open notes turned out.",
			parameters: Type.Object({
				targetId,
				outcome: Type.Unsafe<Closing>({ type: "string", enum: CLOSINGS }),
				reason: Type.Optional(Type.String()),
			}),
			run({ targetId: target, outcome, reason: given }: { targetId: string; outcome: Closing; reason?: string }) {
				const reason = given && outcome === "declined" ? cut(oneLine(given), REASON_CHARS) : undefined;
				return answer({ type: "advice.closed", run: run.id, target, outcome, reason });
			},
		},
		{
			name: "pending_advice",
			description: "List your pending notes in full.",
			parameters: Type.Object({}),
			run: () => answer({ type: "advice.listed", run: run.id }, Number.POSITIVE_INFINITY),
		},
	];
}
