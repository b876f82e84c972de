/** Makes journals from the reducer alone, one second an event. */
import { chartsHash } from "../../src/effects/journal/charts-hash.ts";
import { checkpointLine, eventLine, readJournal, SEGMENT_EVENTS, toText } from "../../src/effects/journal/format.ts";
import { answer } from "../../src/effects/trace/why.ts";
import type { Event } from "../../src/machines/events.ts";
import { EMPTY_LEDGER, NO_USAGE } from "../../src/machines/ledger.ts";
import { reduce } from "../../src/machines/reducer.ts";
import { EMPTY_SNAPSHOT } from "../../src/machines/snapshot.ts";
import { initialState } from "../../src/machines/state.ts";
import { viewOf } from "../../src/machines/views.ts";
import type { AdvisorSpec, Policy, Severity } from "../../src/machines/vocabulary.ts";

const SPEC: AdvisorSpec = {
	id: "default",
	name: "default",
	build: "b1",
	models: ["scripted/advisor"],
	maxBehind: 1,
	reviewReads: false,
	flushTimeoutMs: 60_000,
	midPauseMs: 30_000,
	triggers: ["turn_end", "agent_settled"],
	maxToolRounds: 3,
	maxNotesPerUpdate: 3,
	maxRetries: 3,
	immuneTurns: 3,
	minSeverity: "nit",
	syncBacklog: null,
	mayStop: false,
	kind: "review",
	interrupts: true,
	usesTools: true,
	leastAgentChars: 0,
};
const POLICY: Policy = {
	...EMPTY_LEDGER.policy,
	watchByDefault: true,
	interruptFrom: "concern",
	reviewTimeoutMs: 120_000,
	wakesPerPrompt: 2,
};

export class Recorder {
	state = initialState();
	text = "";
	events = 0;
	private inSegment = SEGMENT_EVENTS;
	private readonly charts = chartsHash();
	private readonly config: Event;

	constructor(policy: Partial<Policy> = {}, ...specs: Partial<AdvisorSpec>[]) {
		const advisors = (specs.length > 0 ? specs : [{}]).map((spec) => ({ ...SPEC, ...spec }));
		this.config = { type: "config.loaded", policy: { ...POLICY, ...policy }, advisors };
		this.restart(EMPTY_SNAPSHOT);
		this.send({ type: "user.prompted" });
	}

	/** A new process on the same session. */
	restart(snapshot = { ...EMPTY_SNAPSHOT, ...JSON.parse(this.state.ledger.saved), seq: this.state.ledger.seq }) {
		this.state = initialState();
		this.newSegment();
		this.send({ type: "session.restored", snapshot, delivered: [], usage: {} });
		this.send(this.config);
	}

	newSegment() {
		this.inSegment = SEGMENT_EVENTS;
	}

	send(event: Event) {
		const commit = { ...reduce(this.state, event), event, before: this.state };
		if (commit.state === this.state) return commit.reply;
		const at = new Date(2025, 2, 4, 9, 0, this.events++).getTime();
		if (this.inSegment >= SEGMENT_EVENTS) {
			this.text += toText([checkpointLine(this.state, at, this.charts)]);
			this.inSegment = 0;
		}
		this.inSegment++;
		this.text += toText([eventLine(commit, at)]);
		this.state = commit.state;
		return commit.reply;
	}

	turn(final = false) {
		const call = `call_${this.events}`;
		this.send({ type: "message.seen", from: "primary" });
		if (!final) this.send({ type: "tool.started", call, tool: "bash" });
		if (!final) this.send({ type: "tool.ended", call, failed: false });
		this.send({ type: "turn.ended", outcome: "completed", final, toolFailed: false });
		const found = this.send({ type: "boundary.reached", final }).delivery?.notes.map(({ id }) => id) ?? [];
		this.send({ type: "receipts.checked", found, conclusive: true });
		if (final) this.send({ type: "primary.settled" });
	}

	runOf(advisor = "default") {
		return viewOf(this.state).runs.find(({ plan }) => plan.advisor === advisor)?.id ?? "";
	}

	/** Completes the review in flight with these notes, each as `severity: text`. */
	review(notes: string[] = [], advisor = "default", usage = NO_USAGE) {
		const run = this.runOf(advisor);
		this.send({ type: "run.requesting", run });
		this.send({ type: "run.responded", run, advisor, usage, toolCalls: notes.length, investigates: false });
		for (const note of notes) this.raise(note, run);
		this.send({ type: "run.ended", run, proseChars: 0 });
	}

	raise(note: string, run = this.runOf()) {
		const [severity, text = ""] = note.split(/: (.*)/s);
		const draft = { severity: severity as Severity, text, model: "scripted/advisor", raisedAt: 0 };
		this.send({ type: "advice.raised", run, draft });
	}

	/** A risky call that could lose something. Nothing is run. */
	propose(target = "data") {
		const id = `call_${this.events}`;
		this.send({ type: "call.proposed", call: { id, risk: `deletes ${target}`, fingerprint: target } });
		this.send({ type: "call.weighed", call: id, isHarmless: false });
	}

	why(asked = "") {
		return answer(readJournal(this.text), viewOf(this.state), "advisor", asked);
	}
}

/** n2 is held, reconfirmed and steers. n6 is then an aside, because of the immunity that n2 started. */
export function steerThenAside(first = "no migration", second = "no rollback") {
	const session = new Recorder();
	for (const notes of [[`concern: ${first}`], [`concern: ${first}`], [], [`concern: ${second}`]]) {
		session.turn();
		session.review(notes);
	}
	session.turn();
	return session;
}

/** v1 is checked. The review for v2 is refused its key. */
export function checkedThenNot() {
	const session = new Recorder();
	const change = { isAsked: false, files: 2 };
	session.turn(true);
	session.send({ type: "run.prepared", run: "r1", observations: 1, agentChars: 900, change });
	session.review();
	session.send({ type: "user.prompted" });
	session.turn(true);
	session.send({ type: "run.prepared", run: "r2", observations: 1, agentChars: 900, change });
	session.send({ type: "run.errored", run: "r2", failure: { cause: "401 bad key", transient: false } });
	return session;
}

export function longSession(events: number) {
	const session = new Recorder({ hold: "off" });
	for (let turn = 0; session.events < events; turn++) {
		session.turn();
		session.review(turn % 4 === 0 ? [`${turn % 8 ? "nit" : "concern"}: finding number ${turn}`] : []);
	}
	return session;
}
