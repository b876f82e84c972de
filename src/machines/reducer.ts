/**
 * Theory of operation.
 *
 * The state is a handful of small charts. Some stand for the whole session, such as the user's switches and the primary.
 * Others live for as long as one watcher, run, task, note or risky call. `reduce` takes them through one event, in three
 * steps.
 *
 * 1. Every chart that the event addresses hears it. A chart never touches another: it tells a message, which goes round
 *    in the same way once the event has. Some messages create a chart, under the next id of the session's sequence.
 * 2. When nothing is left to tell, the charts reconsider in a fixed order, and start over whenever one of them moves.
 *    This is how a review starts once it is due, and how a note finds out that nobody will confirm it.
 * 3. The notes and news that were sent on the way leave as one message, which counts as one interrupt and at most one wake.
 *
 * Nothing here does I/O or reads a clock. Work comes back as effects, timers included, and each ends in a new event.
 * So a journal of events is enough to repeat a session exactly, and the trace says why each thing happened.
 */
import { create } from "./create.ts";
import type { Effect, Reply } from "./effects.ts";
import type { Event, Message } from "./events.ts";
import { activeStates, advance, type Edge } from "./kernel.ts";
import { close, record } from "./ledger.ts";
import { reviewOf, type Situation } from "./situation.ts";
import { CHARTS, type ChartName, type Instance, type State } from "./state.ts";
import { changesBetween, survey, toWholeState } from "./survey.ts";
import { byAge, type Channel, type Delivery, FATES, type Note } from "./vocabulary.ts";

/** One chart's move. */
export interface Step {
	id: string;
	chart: ChartName;
	heard: string;
	edges: Edge[];
	states: string[];
	/** The reason, where a chart gave one. */
	why?: string;
}

export interface Reduction {
	state: State;
	effects: Effect[];
	reply: Reply;
	trace: Step[];
}

interface Pass extends Reduction {
	world: Situation;
	queue: (Event | Message)[];
	outbox: Required<Pick<Delivery, "notes" | "news">>;
}

const ORDER = Object.keys(CHARTS);

export function reduce(state: State, event: Event): Reduction {
	const draft = { instances: { ...state.instances }, ledger: state.ledger };
	const was = survey(state);
	const outbox = { notes: [], news: [] };
	const pass: Pass = { state: draft, world: was, effects: [], reply: {}, trace: [], queue: [], outbox };
	if (event.type === "session.restored") circulate(pass, { type: "session.left" });
	if (event.type === "user.prompted" && was.stopped) circulate(pass, { type: "user.liftedStop" });
	circulate(pass, event);
	if (pass.trace.length === 0 && draft.ledger === state.ledger) return { state, effects: [], reply: {}, trace: [] };

	reconsider(pass);
	handOver(pass, event);
	describeQueue(pass, event);
	save(pass, event, was);
	return { state: pass.state, effects: pass.effects, reply: pass.reply, trace: pass.trace };
}

function circulate(pass: Pass, first: Event | Message): void {
	pass.queue.push(first);
	drain(pass);
}

function drain(pass: Pass): void {
	for (let next = pass.queue.shift(); next; next = pass.queue.shift()) {
		const before = pass.state.ledger;
		pass.state.ledger = record(before, next);
		const greetings = create(pass.state, pass.reply, next);
		pass.queue.unshift(...greetings);
		if (pass.state.ledger !== before || greetings.length > 0) pass.world = survey(pass.state);
		// Every chart judges the event against the same situation, so the order in which they hear it does not matter.
		const signal = next;
		const moved = inOrder(pass).filter((instance) => hears(instance, signal) && offer(pass, instance, signal));
		if (moved.length > 0) pass.world = survey(pass.state);
	}
}

function reconsider(pass: Pass): void {
	while (inOrder(pass).some((instance) => offer(pass, instance, { type: "reconsider" }))) {
		pass.world = survey(pass.state);
		drain(pass);
	}
}

function inOrder(pass: Pass): Instance[] {
	return Object.values(pass.state.instances).sort((a, b) => ORDER.indexOf(a.chart) - ORDER.indexOf(b.chart));
}

function hears({ id, address }: Instance, event: Event | Message): boolean {
	if (event.type === "timer.fired") return event.owner === id;
	const named: Instance["address"] = event as Instance["address"];
	return (["note", "run", "task", "call", "advisor"] as const).every(
		(key) => address[key] === undefined || named[key] === undefined || named[key] === address[key],
	);
}

function offer(pass: Pass, instance: Instance, event: Event | Message): boolean {
	const outcome = advance(instance.id, instance.snapshot, event, pass.world);
	if (!outcome) return false;
	const { id, chart } = instance;
	const { snapshot, edges, sentAs, why } = outcome;
	pass.trace.push({ id, chart, heard: event.type, edges, states: activeStates(snapshot), ...(why && { why }) });
	pass.queue.push(...outcome.told);
	pass.effects.push(...outcome.effects);
	Object.assign(pass.reply, outcome.reply);
	if (sentAs) post(pass, instance, snapshot.context.note, sentAs);

	if (snapshot.status !== "done") pass.state.instances[id] = { ...instance, snapshot };
	else {
		delete pass.state.instances[id];
		const fate = FATES.find((candidate) => candidate === snapshot.value);
		if (fate) pass.state.ledger = close(pass.state.ledger, snapshot.context.note, fate);
	}
	return true;
}

function post({ outbox, world }: Pass, { id }: Instance, note: Note, channel: Channel): void {
	const task = world.tasks.find((candidate) => candidate.id === id);
	if (task) outbox.news.push({ id, role: task.plan.name, status: task.status });
	else outbox.notes.push({ ...note, channel });
}

function handOver(pass: Pass, event: Event): void {
	const { notes, news } = pass.outbox;
	if (notes.length + news.length === 0) return;
	notes.sort(byAge);
	// At a boundary the host is waiting for the answer, and a prompt brings a turn of its own.
	const atBoundary = event.type === "boundary.reached";
	const addsTurn = atBoundary ? event.final : event.type !== "user.prompted";
	const delivery: Delivery = { notes, ...(news.length > 0 && { news }), addsTurn };
	if (atBoundary) pass.reply.delivery = delivery;
	else pass.effects.push({ type: "deliver", delivery });
	circulate(pass, { type: "notes.sent", delivery });
	reconsider(pass);
}

/** An advisor is told where its notes stand once its call has had every consequence. */
function describeQueue({ world, reply }: Pass, event: Event): void {
	const review = "run" in event && /^(advice|stop)\./.test(event.type) ? reviewOf(world, event.run) : undefined;
	if (!review) return;
	reply.queue = world.notes.filter((note) => note.advisor === review.spec.id);
	reply.allowance = { used: review.notesCharged, of: review.spec.maxNotesPerUpdate };
}

function save(pass: Pass, event: Event, was: Situation): void {
	const whole = toWholeState(pass.state, pass.world);
	const changes = changesBetween(was, pass.world);
	// A silent review takes an id, and is not worth an entry in the session.
	const saved = JSON.stringify({ ...whole, seq: 0 });
	const before = pass.state.ledger.saved;
	if (saved === before && Object.values(changes).every((list) => list.length === 0)) return;
	pass.state.ledger = { ...pass.state.ledger, saved };
	if (before !== "" && event.type !== "session.restored" && !pass.state.ledger.readOnly)
		pass.effects.unshift({ type: "saveSnapshot", snapshot: { ...whole, ...changes } });
}
