/** The reducer with a notebook: it remembers what the effects layer would have started, and everything that happened. */
import { reduce } from "../../src/machines/reducer.ts";
import { EMPTY_SNAPSHOT } from "../../src/machines/snapshot.ts";
import { initialState } from "../../src/machines/state.ts";
import { survey } from "../../src/machines/survey.ts";

export const POLICY = {
	watchByDefault: true,
	headless: false,
	hold: "all",
	catchUp: { enabled: false, baseMs: 15_000, capMs: 120_000 },
	interruptFrom: "concern",
	notifyBlockers: false,
	reviewTimeoutMs: 120_000,
	maxRetries: 1,
	wakesPerPrompt: 2,
	sessionUsd: null,
	concurrentRuns: 1,
	consult: { model: null, onDone: false, whenStuck: 0, timeoutMs: 120_000 },
};

export const SPEC = {
	id: "a",
	name: "a",
	build: "1",
	models: ["m"],
	triggers: ["turn_end", "agent_settled"],
	maxBehind: 3,
	reviewReads: false,
	flushTimeoutMs: 240_000,
	midPauseMs: 4000,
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

const AFTER_RUN = { kind: "after-run", interrupts: false, usesTools: false, leastAgentChars: 200 };

export const isWatchers = ({ purpose }) => purpose === "review" || purpose === "after-run";

export class Session {
	state = initialState();
	world = survey(this.state);
	/** Each event, with the state and situation before it and all that came of it. */
	log = [];
	timers = new Map();
	/** Runs that were started and not finished, and the ids of all that ever were. */
	running = new Map();
	started = [];
	/** Notes that were handed to the host and are not stored yet, and notes on the branch. */
	posted = [];
	branch = [];
	snapshot = EMPTY_SNAPSHOT;
	waiting = false;
	/** The ids of the risky calls that have not been settled yet, and of those among them that are being weighed. */
	unsettled = new Set();
	weighing = new Set();
	saving = new Set();
	/** What the undo chart has last asked for. */
	undoStep;

	constructor(policy = {}, advisors = [{}]) {
		this.send({ type: "session.restored", snapshot: EMPTY_SNAPSHOT, delivered: [], usage: {} });
		this.configure(policy, advisors);
	}

	configure(policy, advisors) {
		return this.send({
			type: "config.loaded",
			policy: { ...POLICY, ...policy },
			advisors: advisors.map(({ afterRun, ...spec }) => ({ ...SPEC, ...(afterRun && AFTER_RUN), ...spec })),
		});
	}

	send(event) {
		if (event.type === "call.proposed") this.unsettled.add(event.call.id);
		if (event.type === "call.weighed") this.weighing.delete(event.call);
		if (event.type === "call.saved") this.saving.delete(event.call);
		const result = reduce(this.state, event);
		const deliveries = [result.reply.delivery, ...result.effects.map((effect) => effect.delivery)].filter(Boolean);
		const record = { event, before: this.state, was: this.world, ...result, world: survey(result.state), deliveries };
		this.state = result.state;
		this.world = record.world;
		this.log.push(record);
		if (event.type === "timer.fired") this.timers.delete(`${event.owner} ${event.delay}`);
		for (const effect of result.effects) this.note(effect);
		this.posted.push(...deliveries.flatMap(({ notes, news = [] }) => [...notes, ...news]));
		record.timers = [...this.timers.keys()];
		return record;
	}

	/** The risky call whose turn it is. */
	get call() {
		return [...this.unsettled][0];
	}

	weigh(isHarmless = false) {
		for (const call of this.weighing) this.send({ type: "call.weighed", call, isHarmless });
	}

	save(fellShort = false, copy = "k1") {
		for (const call of [...this.saving]) this.send({ type: "call.saved", call, fellShort, ...(copy && { copy }) });
	}

	note(effect) {
		if (effect.type === "startTimer") this.timers.set(`${effect.owner} ${effect.delay}`, effect);
		if (effect.type === "cancelTimer") this.timers.delete(`${effect.owner} ${effect.delay}`);
		if (effect.type === "startRun") this.started.push(effect.run) && this.running.set(effect.run, effect.plan);
		if (effect.type === "finishRun" || effect.type === "endAttempt") this.running.delete(effect.run);
		if (effect.type === "weighCall") this.weighing.add(effect.call.id);
		if (effect.type === "saveCall") this.saving.add(effect.call.id);
		if (effect.type === "askAboutCall") this.saving.delete(effect.call.id);
		if (["previewCopy", "askAboutCopy", "restoreCopy", "endUndo"].includes(effect.type)) this.undoStep = effect.type;
		if (effect.type === "settleCall") {
			for (const calls of [this.unsettled, this.weighing, this.saving]) calls.delete(effect.call.id);
			if (effect.told === "now") this.posted.push(effect.note);
		}
		if (effect.type === "saveSnapshot") {
			const tasks = new Map([...this.snapshot.tasks, ...effect.snapshot.tasks].map((task) => [task.id, task]));
			this.snapshot = { ...effect.snapshot, tasks: [...tasks.values()].slice(-30) };
		}
		if (effect.type === "holdPrimary" || effect.type === "releasePrimary") this.waiting = effect.type === "holdPrimary";
	}

	/** News has a role, and a note has none. */
	keep(items) {
		this.branch.push(...items.filter(({ role }) => !role));
		const told = (task) => items.some(({ id }) => id === task.id);
		const tasks = this.snapshot.tasks.map((task) => (told(task) ? { ...task, awaited: undefined } : task));
		this.snapshot = { ...this.snapshot, tasks };
	}

	/** The host stores what it was handed, unless it loses it, and is asked for receipts. */
	store({ conclusive = false, lose = false } = {}) {
		if (this.posted.length === 0 || (lose && !conclusive)) return;
		const stored = lose ? [] : this.posted;
		this.keep(stored);
		this.posted = [];
		this.send({ type: "receipts.checked", found: stored.map(({ id }) => id), conclusive });
	}
}
