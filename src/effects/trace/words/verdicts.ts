/** Words for the check of a change, and for the verdict that it ends in. */
import { describeVerdict } from "../../../machines/verdict-view.ts";
import { count } from "../../base/text.ts";
import { because, failureOf, type Phrases, type Scene } from "./scene.ts";

function given({ line: { event }, run }: Scene): string {
	const { files = 0, isWhole = true } = (event.type === "run.prepared" && event.change) || {};
	if (files === 0) return `Review ${run} had no changed file to check.`;
	return `Review ${run} was given ${isWhole ? "the" : "part of the"} change to ${count(files, "file")}.`;
}

/** The very line that the user was shown. */
function announced({ verdict }: Scene): string {
	return verdict ? describeVerdict(verdict) : "";
}

export const VERDICT: Phrases = {
	"[asked]": "You asked for the change to be checked.",
	"[notWatching]": ({ leave = "the watchers were off" }) => `No verdict was due, because ${leave}.`,
	"verdict.wanted": "",
	"[wrote]": "",
	"[lastTurn]": "The agent's last turn ended, so its work was due for a check.",
	"[finishedByItself]": "The agent's run ended without a final answer, so its work was due for a check.",
	"primary.settled": ({ stop }) => `The run ended early${because(stop)}.`,
	"[givenIt]": given,
	"run.prepared [ownReview]": ({ run }) => `Review ${run} started again, without this change.`,
	"[answered]": ({ run }) => `Review ${run} answered.`,
	"run.completed [ownReview]": ({ run }) => `Review ${run} ended without an answer.`,
	"attempt.failed [ownReview]": ({ setback }) => `${failureOf(setback)}.`,
	"turn.started [goesOn]": "The agent went on working, so the check was put off until it finished again.",
	"user.prompted [goesOn]": "You sent the next prompt, so it waited only for a review that already had the change.",
	"[allIsQuiet]": "",
	"[ownReviewsEnded]": "",
	"session.closed": "The session closed.",
	"session.left": "No verdict was given, because the session moved to another branch.",
	"[nothingChanged]": "No verdict was needed, because no change to a file had been seen.",
	"[isChecked]": announced,
	ended: announced,
};
