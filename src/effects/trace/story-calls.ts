/** The part of the story that belongs to no advisor: risky calls and commits, undos, and verdicts. */
import type { Edge } from "../../machines/kernel.ts";
import type { Step } from "../../machines/reducer.ts";
import type { Note, RiskyCall, Verdict } from "../../machines/vocabulary.ts";
import { introduce, type Narration, nextId, type Position, sceneOf, sentencesFor, tell } from "./narration.ts";
import type { Subject } from "./subjects.ts";
import { concernsCall } from "./words/calls.ts";
import type { Scene } from "./words/scene.ts";

/** `key` is the id of its chart. */
export function introduceCall(narration: Narration, key: string, call?: RiskyCall, partial = false): Subject {
	const subject = introduce(narration, nextId(narration, "c"), "call", partial);
	Object.assign(subject, { label: call?.commits === "only" ? "commit" : "call", text: call?.risk ?? "" });
	narration.latest.set(key, subject);
	if (call) narration.callIds.set(subject, call.id);
	return subject;
}

/** One event can decide several calls, so each looks for the decision that names it. */
function objectionTo(
	narration: Narration,
	subject: Subject,
	{ line }: Position,
): Pick<Scene, "objector" | "wasQueued"> {
	const id = narration.callIds.get(subject);
	const decision = line.effects.find(({ call, note }) => note && (call as RiskyCall | undefined)?.id === id);
	const objector = (decision?.note as Note | undefined)?.id ?? line.reply.id;
	return { objector, wasQueued: decision !== undefined && !("draft" in line.event) };
}

function tellOfCall(
	narration: Narration,
	call: Subject | undefined,
	edges: Edge[],
	states: string[],
	position: Position,
): void {
	if (!call || edges.length === 0) return;
	const scene = { ...sceneOf(narration, position), ...objectionTo(narration, call, position) };
	tell(call, position, sentencesFor("call", edges, scene), states);
	const isRefused = position.line.effects.some(({ outcome }) => outcome === "refused" || outcome === "unanswered");
	const isOver = states[0] === "refused" || states[0] === "unanswered" || states[0] === "flowing";
	// A refusal for the sake of a note on the work is neither counted nor offered to `/advisor allow`.
	const wasCommit = edges.some(({ from }) => from === "waiting.settling");
	if (isRefused && isOver && !wasCommit) narration.refusedCall = call;
}

function callOf(narration: Narration, key: string): Subject {
	return narration.latest.get(key) ?? introduceCall(narration, key, narration.adoptedCalls.get(key), true);
}

export function followCall(narration: Narration, { id, edges, states }: Step, position: Position): void {
	if (states.includes("waiting.settling")) narration.commit = id;
	tellOfCall(narration, callOf(narration, id), edges, states, position);
}

export function followGate(narration: Narration, { edges }: Step, position: Position): void {
	const sentences = sentencesFor("gate", edges, sceneOf(narration, position));
	if (narration.commit && sentences.some(Boolean)) tell(callOf(narration, narration.commit), position, sentences);
}

export function followRefusals(narration: Narration, { edges }: Step, position: Position): void {
	tellOfCall(narration, narration.refusedCall, edges.filter(concernsCall), [], position);
}

/** In older journals, `catch-up-backoff` decided on risky calls. */
export function followEarlierCall(narration: Narration, { heard, edges, states }: Step, position: Position): void {
	const { event } = position.line;
	if (heard === "call.proposed" && event.type === "call.proposed") introduceCall(narration, "call", event.call);
	const isAftermath = heard === "user.allowedCall" || heard === "turn.ended";
	const call = isAftermath ? narration.refusedCall : narration.latest.get("call");
	tellOfCall(narration, call, edges.filter(concernsCall), states, position);
}

/** Undos are listed with the risky calls. One that was refused has no story. */
export function followUndo(narration: Narration, { edges, states }: Step, position: Position): void {
	const { event, reply } = position.line;
	if (reply.verdict === "refused" && event.type === "user.askedToUndo") return;
	if (event.type === "user.askedToUndo") {
		const undo = introduce(narration, nextId(narration, "u"), "call");
		narration.latest.set("undo", Object.assign(undo, { label: "undo", text: `rescue copy ${event.copy}` }));
	}
	tell(narration.latest.get("undo"), position, sentencesFor("undo", edges, sceneOf(narration, position)), states);
}

function announces({ chart, states }: Step): boolean {
	return chart === "verdict" && (states[0] === "checked" || states[0] === "notChecked");
}

/** One event can end several checks, whose effects come in the order of their moves. */
function verdictAt({ line, step }: Position): Verdict | undefined {
	const earlier = line.trace.slice(0, step).filter(announces).length;
	return line.effects.filter(({ type }) => type === "showVerdict")[earlier]?.verdict as Verdict | undefined;
}

/** Every prompt starts this chart, so a verdict becomes a subject only once there is something to say of it. */
export function followVerdict(narration: Narration, { id, edges, states }: Step, position: Position): void {
	const { latest } = narration;
	const { event } = position.line;
	if (edges[0]?.from === "new") latest.delete(id);
	const sentences = sentencesFor("verdict", edges, { ...sceneOf(narration, position), verdict: verdictAt(position) });
	if (!sentences.some(Boolean)) return;

	const isAsked = id.startsWith("verdict:asked");
	let verdict = latest.get(id);
	if (!verdict) {
		const isUnderway = edges[0]?.from.startsWith("checking");
		verdict = introduce(narration, nextId(narration, "v"), "verdict", isUnderway);
		verdict.text = isAsked ? "the change that you asked about" : "the work for a prompt";
		latest.set(id, verdict);
	}
	const review = event.type === "run.prepared" && edges[0]?.guard === "givenIt" && latest.get(event.run);
	if (review && isAsked) narration.requested.add(review);
	tell(verdict, position, sentences, states);
}
