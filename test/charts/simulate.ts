/** Generates sessions: random moves of the host, the advisors, the user and the clock, each made only where it can be. */
import * as fc from "fast-check";
import { consultPlan } from "../../src/machines/auto-consult.ts";
import { toClosed } from "../../src/machines/ledger.ts";
import { unattended } from "../../src/machines/situation.ts";
import { only } from "../../src/machines/state.ts";
import { viewOf } from "../../src/machines/views.ts";
import { SEVERITIES, TRIGGERS } from "../../src/machines/vocabulary.ts";
import { isWatchers, Session } from "./session.ts";

const mostly = (usual, ...others) =>
	fc.oneof({ arbitrary: fc.constant(usual), weight: 2 }, { arbitrary: fc.constantFrom(...others), weight: 1 });

const policy = fc.record({
	watchByDefault: fc.nat(9).map((roll) => roll !== 5),
	headless: fc.nat(9).map((roll) => roll === 5 || roll === 6),
	broken: fc.nat(9).map((roll) => roll === 5),
	hold: mostly("all", "concerns", "off"),
	catchUp: fc.record({ enabled: mostly(false, true), baseMs: fc.constant(15_000), capMs: fc.constant(120_000) }),
	interruptFrom: mostly("concern", "nit", "blocker", "never"),
	risky: fc.record({
		mode: fc.constantFrom("review", "review", "ask", "ask", "off"),
		waitMs: fc.constant(20_000),
		askMs: fc.constant(60_000),
	}),
	beforeCommit: fc.constantFrom("pending", "review", "review", "off"),
	rescue: fc.boolean(),
	offByProject: mostly(false, true),
	notifyBlockers: mostly(false, true),
	wakesPerPrompt: mostly(1, 0, 2),
	sessionUsd: mostly(null, 1, 4),
	consult: fc.record({
		model: mostly("c", null),
		fallbacks: mostly([], ["d"]),
		onDone: fc.boolean(),
		whenStuck: fc.nat(2),
		timeoutMs: mostly(1000, 0),
		maxPerPrompt: mostly(1, 2),
	}),
});

const spec = (id) =>
	fc.record({
		id: fc.constant(id),
		build: fc.constantFrom("1", "2"),
		models: mostly(["m"], ["m", "n"], ["m", "n"], []),
		triggers: fc.oneof(fc.constant(["turn_end", "agent_settled"]), fc.subarray([...TRIGGERS], { minLength: 1 })),
		maxBehind: mostly(1, 2, 3),
		runsPerReview: mostly(1, 1, 2),
		maxToolRounds: fc.nat(1),
		maxNotesPerUpdate: mostly(3, 1, 1, 50),
		maxRetries: fc.nat(2),
		immuneTurns: mostly(2, 0),
		minSeverity: mostly("nit", "nit", "concern"),
		syncBacklog: mostly(null, { pauseAt: 1, resumeAt: 0 }, { pauseAt: 2, resumeAt: 1 }),
		mayStop: mostly(true, false),
		afterRun: fc.nat(9).map((roll) => roll === 5),
	});

const config = fc.tuple(policy, fc.oneof(fc.tuple(spec("a")), fc.tuple(spec("a"), spec("b")), fc.tuple(spec("b"))));

/** Takes choices from one random number, so that a move shrinks as a single integer. */
function dice(seed) {
	let left = seed;
	const roll = (sides) => {
		left = (Math.imul(left, 1103515245) + 12345) >>> 0;
		return (left >>> 12) % sides;
	};
	return { roll, pick: (items) => items[roll(items.length || 1)], one: (sides) => roll(sides) === 0 };
}

class Simulation extends Session {
	/** Where the host is: idle, starting, turn, boundary or ending. */
	phase = "idle";
	final = false;
	calls = [];
	ids = 0;

	send(event) {
		const record = super.send(event);
		if (record.deliveries.some(({ addsTurn }) => addsTurn)) this.phase = "starting";
		return record;
	}

	/** A run in flight, or now and then one that is over. */
	someRun({ pick, one }, wanted = () => true) {
		const live = [...this.running].filter(([, plan]) => wanted(plan)).map(([id]) => id);
		return one(12) ? pick(this.started) : pick(live);
	}

	someReview(luck) {
		return this.someRun(luck, isWatchers);
	}

	someNote({ pick, one }) {
		return pick(one(5) ? this.world.closed : this.world.notes);
	}

	draft(luck) {
		const { pick, one } = luck;
		const known = one(4) && this.someNote(luck);
		const text = known ? (known.text ?? known.gist) : one(15) ? "lgtm" : `point ${this.ids++}`;
		return { text, severity: pick(SEVERITIES), model: "m", raisedAt: 0, ...(one(15) && { hazard: "rm -rf /" }) };
	}

	endTurn(outcome, final, toolFailed = false, assessment = {}) {
		for (const call of outcome === "aborted" ? [] : this.calls.splice(0))
			this.send({ type: "tool.ended", call, failed: toolFailed });
		this.send({ type: "turn.ended", outcome, final, toolFailed, ...assessment });
		this.final = final;
		this.phase = outcome === "completed" ? "boundary" : "ending";
	}
}

function prompt(session) {
	session.store({ conclusive: true });
	session.send({ type: "user.prompted" });
	session.send({ type: "turn.started" });
	session.send({ type: "message.seen", from: "user" });
	session.phase = "turn";
}

/** The agent answers, and the review that it then waits for finds a fault. */
function answerWithFault(session) {
	session.endTurn("completed", true);
	for (const [run, plan] of [...session.running]) {
		if (!isWatchers(plan)) continue;
		const draft = { text: `point ${session.ids++}`, severity: "concern", model: "m", raisedAt: 0 };
		session.send({ type: "advice.raised", run, draft });
		session.send({ type: "run.ended", run, proseChars: 0 });
	}
}

/** The host's next step, whatever phase it is in. */
function host(session, { one, pick }) {
	const { phase } = session;
	if (session.call && phase === "turn") {
		// A tool that made the call itself may give up on it, and end the run.
		if (one(10)) session.phase = "ending";
		return;
	}
	if (phase === "idle") {
		if (one(12)) session.phase = "starting";
		else if (one(2)) prompt(session);
	} else if (phase === "starting") {
		session.store({ lose: one(10) });
		session.phase = "turn";
		session.send({ type: "turn.started" });
	} else if (phase === "turn") {
		if (one(3)) session.send({ type: "message.seen", from: "primary" });
		if (one(25)) session.phase = "ending";
		else if (unattended(session.world) && one(2)) answerWithFault(session);
		else
			session.endTurn(one(15) ? "error" : "completed", one(5), one(3), {
				onlyRead: one(5),
				wrote: !one(3),
				signals: one(12) ? ["loop"] : [],
				repeats: pick([1, 1, 2, 4]),
			});
		if (session.phase === "boundary" && !session.waiting) host(session, { one, pick });
	} else if (phase === "boundary" && !session.waiting) {
		session.phase = session.final ? "ending" : "starting";
		session.send({ type: "boundary.reached", final: session.final });
	} else if (phase === "ending") {
		if (one(6)) session.phase = "starting";
		else if (one(3) && session.world.primary === "finishing") session.send({ type: "boundary.reached", final: true });
		else {
			session.store({ conclusive: true, lose: one(6) });
			session.phase = "idle";
			session.calls = [];
			session.send({ type: "primary.settled" });
		}
	}
}

function toRun(session, run, event) {
	if (run) session.send({ ...event, run });
}

function request(session, run, { one }) {
	const plan = session.running.get(run);
	if (!plan || session.send({ type: "run.requesting", run }).reply.verdict !== "go") return;
	const usage = { input: 1, output: 1, cacheRead: 3, cacheWrite: 2, usd: 0.25 };
	session.send({
		type: "run.responded",
		run,
		advisor: plan.advisor,
		usage,
		toolCalls: one(2) ? 1 : 0,
		investigates: one(2),
	});
	session.send({ type: "run.investigating", run });
}

function startTool(session) {
	if (session.phase !== "turn") return;
	session.calls.push(`c${session.ids++}`);
	session.send({ type: "tool.started", call: session.calls.at(-1), tool: "bash" });
}

function followUp(session, luck, run) {
	const target = luck.pick(session.world.closed.filter(({ fate }) => fate === "delivered"))?.id ?? "n0";
	toRun(session, run, { type: "advice.updated", draft: session.draft(luck), target, mayFollowUp: true });
}

function proposeCall(session, { pick, one }) {
	const call = { id: `c${session.ids++}`, risk: "harm", fingerprint: pick(["p", "p", "q"]) };
	session.send({ type: "call.proposed", call: { ...call, isNested: one(5), isSafe: one(15) } });
}

/** The review passes the call, fails, or objects, in time or too late. */
function answerAboutCall(session, luck) {
	const run = session.someReview(luck);
	const timer = [...session.timers.values()].find(({ delay }) => delay === "risky");
	const timeOut = () => timer && session.send({ type: "timer.fired", owner: timer.owner, delay: "risky" });
	const roll = luck.roll(8);
	if (roll < 2) {
		toRun(session, run, { type: "run.ended", proseChars: 0 });
		if (luck.one(2) && [...session.timers.values()].includes(timer)) timeOut();
	} else if (roll === 2) toRun(session, run, { type: "run.errored", failure: { cause: "x", transient: luck.one(2) } });
	else {
		if (roll === 3) timeOut();
		const draft = { ...session.draft(luck), severity: "blocker" };
		toRun(session, run, { type: luck.pick(["advice.raised", "advice.raised", "advice.updated"]), draft });
	}
}

function decideCall(session, { one }) {
	if (session.call) session.send({ type: "user.decidedCall", call: session.call, allow: one(2) });
}

/** The copy ends, whole or not. Now and then it takes too long, or a late review speaks first. */
function saveCall(session, luck) {
	if (session.saving.size === 0) return;
	const timer = [...session.timers.values()].find(({ delay }) => delay === "saving");
	if (timer && luck.one(8)) session.send({ type: "timer.fired", owner: timer.owner, delay: "saving" });
	else if (luck.one(5)) answerAboutCall(session, luck);
	session.save(luck.one(2), luck.pick(["k1", "k2", ""]));
}

/** The user asks for an undo, or the one under way takes its next step. */
function undo(session, { one, roll }) {
	const steps = {
		previewCopy: { type: "copy.previewed", missing: roll(3), changed: roll(2) },
		askAboutCopy: { type: "user.decidedUndo", restore: !one(4) },
		restoreCopy: { type: "copy.restored", at: 0, ...(!one(4) && { summary: `restored ${session.ids++}` }) },
	};
	session.send(steps[session.undoStep] ?? { type: "user.askedToUndo", copy: "k1" });
}

/** A review takes on the change that waits for its check, and mostly answers. */
function checkChange(session, luck) {
	const { check } = viewOf(session.state);
	const run = [...session.running].find(([, plan]) => isWatchers(plan))?.[0];
	if (!check || !run) return;
	const change = { isAsked: check.isAsked, files: luck.roll(4) };
	session.send({ type: "run.prepared", run, observations: 1, agentChars: 900, change });
	if (!luck.one(3)) session.send({ type: "run.ended", run, proseChars: 2, isEmpty: luck.one(5) });
}

const MOVES = [
	[3, saveCall],
	[
		3,
		(session, luck) => {
			for (let steps = luck.pick([1, 2, 4, 4]); steps > 0; steps--) undo(session, luck);
		},
	],
	[3, (session, luck) => followUp(session, luck, session.someReview(luck))],
	[
		4,
		(session, luck) => {
			const note = luck.pick(session.world.notes.filter(({ place }) => place === "aside" || place === "steer"));
			if (!note) return;
			session.send({ type: "user.askedForReview" });
			const draft = { ...session.draft(luck), hazard: luck.one(4) ? "rm -rf /" : undefined };
			toRun(session, session.someReview(luck), { type: "advice.updated", draft, target: note.id, mayFollowUp: true });
		},
	],
	[30, host],
	[
		4,
		(session, luck) => {
			for (let tries = luck.pick([1, 2, 3]); tries > 0 && session.phase === "turn" && !session.call; tries--) {
				proposeCall(session, luck);
				if (luck.one(6)) proposeCall(session, luck);
				if (luck.one(8)) return;
				session.weigh(luck.one(10));
				if (luck.one(3) && tries === 1) return;
				answerAboutCall(session, luck);
				if (luck.one(2)) decideCall(session, luck);
				if (!luck.one(4)) saveCall(session, luck);
				if (luck.one(6)) session.send({ type: "user.allowedCall" });
			}
		},
	],
	[3, (session) => session.weigh()],
	[3, decideCall],
	[1, (session) => session.send({ type: "user.allowedCall" })],
	[1, (session) => session.phase === "turn" && session.send({ type: "consult.proposed" })],
	[
		2,
		(session, luck) => {
			const run = session.someReview(luck);
			const { check } = viewOf(session.state);
			const change = check && { isAsked: check.isAsked, files: luck.roll(3) };
			const event = { type: "run.prepared", observations: luck.roll(3), agentChars: luck.pick([0, 0, 900]), change };
			// Only a watcher's run reports this.
			if (!session.running.has(run) || isWatchers(session.running.get(run))) toRun(session, run, event);
		},
	],
	[0.3, (session) => session.send({ type: "history.expired", advisor: "a", reason: "ceiling" })],
	[0.5, (session) => session.send({ type: "user.pressedEnter", hostIdle: session.phase === "idle" })],
	[
		0.5,
		(session, { pick }) =>
			session.send({
				type: "user.askedForConsult",
				model: "c",
				destination: pick(["show", "pipe", "steer", undefined]),
				hostIdle: session.phase === "idle",
			}),
	],
	[
		0.3,
		(session, { pick }) =>
			session.send({
				type: "user.sentOpinion",
				draft: { text: pick(["shown first", "shown next"]), severity: "concern", model: "c", raisedAt: 0 },
			}),
	],
	[4, startTool],
	[
		2,
		(session, { one }) => {
			if (session.phase === "idle" || session.phase === "starting") return;
			if (session.phase === "turn" && one(2)) session.endTurn("aborted", true);
			else session.send({ type: "primary.aborted" });
			session.phase = "ending";
		},
	],
	[1, (session) => session.phase === "idle" && session.send({ type: "compaction.started" })],
	[
		4,
		(session) => {
			if (session.phase !== "starting" || !session.log.at(-1).effects.some(({ delivery }) => delivery?.addsTurn))
				return;
			session.phase = "idle";
			session.send({ type: "delivery.refused" });
			session.store({ conclusive: true, lose: true });
		},
	],
	[
		14,
		(session, luck) => toRun(session, session.someReview(luck), { type: "advice.raised", draft: session.draft(luck) }),
	],
	[
		6,
		(session, luck) => {
			const held = luck.pick(session.world.notes.filter((note) => note.awaitsReconfirm));
			const run = session.someRun(luck, (plan) => plan.advisor === held?.advisor);
			if (held)
				toRun(session, run, {
					type: luck.pick(["advice.raised", "advice.updated"]),
					draft: session.draft(luck),
					target: held.id,
					mayFollowUp: true,
				});
		},
	],
	[
		6,
		(session, luck) =>
			toRun(session, session.someReview(luck), {
				type: "advice.updated",
				draft: session.draft(luck),
				target: session.someNote(luck)?.id ?? "n0",
				mayFollowUp: !luck.one(4),
			}),
	],
	[
		1,
		(session, luck) =>
			toRun(session, session.someReview(luck), {
				type: "advice.withdrawn",
				target: session.someNote(luck)?.id ?? "n0",
			}),
	],
	[1, (session, luck) => toRun(session, session.someReview(luck), { type: "advice.listed" })],
	[
		2,
		(session, luck) =>
			toRun(session, session.someReview(luck), {
				type: "advice.closed",
				target: (luck.one(4) ? session.someNote(luck) : luck.pick(session.world.open))?.id ?? "n0",
				outcome: luck.pick(["fixed", "declined", "wrong"]),
			}),
	],
	[
		1,
		(session, luck) =>
			session.send({
				type: "user.marked",
				note: (luck.one(2) ? session.someNote(luck) : luck.pick(session.world.closed))?.id ?? "n0",
				outcome: luck.pick(["useful", "wrong"]),
			}),
	],
	[
		1,
		(session, { pick }) => {
			const id = pick(session.world.closed)?.id;
			const stored = session.log.findLast(({ world }) => world.notes.some((note) => note.id === id));
			const { place, run, awaitsReconfirm, ...content } = stored?.world.notes.find((note) => note.id === id) ?? {};
			if (stored) session.send({ type: "user.restored", content });
		},
	],
	[
		0.6,
		(session, luck) => {
			const run = session.someReview(luck);
			for (let note = 0; note < 64; note++) {
				toRun(session, run, { type: "advice.raised", draft: session.draft(luck) });
				if (!["accepted", "duplicate", "noise", "revised"].includes(session.log.at(-1).reply.verdict)) break;
			}
			followUp(session, luck, run);
		},
	],
	[
		3,
		(session, luck) => {
			for (const wanted of luck.pick([[], [1], [1], [1, 2]])) if (session.calls.length < wanted) startTool(session);
			const run = session.someReview(luck);
			const calls = run ? session.send({ type: "stop.inspected", run }).reply.calls : [];
			const stop = { type: "stop.requested", target: luck.one(4) ? "t0" : (calls[0]?.target ?? "t0"), reason: "harm" };
			for (let times = luck.roll(2); times >= 0; times--) toRun(session, run, stop);
		},
	],
	[
		4,
		(session, luck) => {
			const run = session.someRun(luck);
			for (let requests = luck.one(3) ? 8 : 1; requests > 0; requests--) request(session, run, luck);
		},
	],
	[
		14,
		(session, luck) => {
			const run = session.someRun(luck);
			const report = session.running.get(run)?.report && { ...session.draft(luck), text: `report ${session.ids++}` };
			const unshown = session.world.notes.filter((note) => note.awaitsReconfirm && luck.one(4)).map(({ id }) => id);
			toRun(session, run, {
				type: "run.ended",
				proseChars: luck.one(2) ? 1000 : 2,
				unshown,
				isEmpty: luck.one(2),
				...(report && { report }),
			});
		},
	],
	[
		3,
		(session, luck) =>
			toRun(session, session.someRun(luck), {
				type: "run.errored",
				failure: {
					cause: luck.pick(["x", "y"]),
					transient: !luck.one(3),
					refusal: !luck.one(3),
					waitMs: luck.pick([undefined, 12_000, 1e9]),
				},
			}),
	],
	[0.5, (session, luck) => toRun(session, session.someRun(luck), { type: "run.overflowed" })],
	[
		0.5,
		(session, luck) =>
			toRun(
				session,
				session.someRun(luck, (plan) => !isWatchers(plan)),
				{ type: "run.cancelled" },
			),
	],
	[
		1.5,
		(session, { pick }) =>
			session.send({
				type: "run.requested",
				plan: consultPlan(session.world.policy, pick(["pipe", "steer", "show", undefined])),
			}),
	],
	[
		1,
		(session, { one }) => {
			const plan = {
				...consultPlan(session.world.policy),
				purpose: "role",
				advisor: "@search",
				rounds: 1,
				background: !one(4),
			};
			const task = session.send({ type: "task.requested", plan }).reply.id;
			if (plan.background && !one(4)) session.send({ type: "task.reported", task });
			// Now and then, more tasks than are kept.
			for (let more = one(40) ? 32 : 0; more > 0; more--) {
				session.send({ type: "task.aborted", task: session.send({ type: "task.requested", plan }).reply.id });
			}
		},
	],
	[
		2,
		(session, { pick, one }) => {
			const task = pick(session.world.tasks)?.id;
			const type = pick(["task.messaged", "task.messaged", "task.aborted", "task.acknowledged", "task.reported"]);
			if (task) session.send({ type, task, background: one(2) });
		},
	],
	[
		3,
		(session, { pick, one }) => {
			const asked = session.log.findLast(({ effects }) => effects.some(({ type }) => type === "switchMode"));
			if (!only(session.state, "mode").matches("switching") || one(4)) {
				session.send({ type: "user.choseMode", choice: { tier: pick([null, "low", "high"]), profile: null } });
			} else
				session.send(
					one(3) ? { type: "mode.switchFailed", cause: "x" } : { type: "mode.switched", choice: asked.event.choice },
				);
		},
	],
	[
		5,
		(session, { pick }) => {
			const timer = pick([...session.timers.values()]);
			if (timer) session.send({ type: "timer.fired", owner: timer.owner, delay: timer.delay });
		},
	],
	[
		1.5,
		(session, luck) =>
			session.send({ type: "user.dismissed", note: luck.one(3) ? undefined : session.someNote(luck)?.id }),
	],
	[
		1,
		(session, luck) =>
			session.send({ type: "user.delivered", note: luck.one(3) ? undefined : session.someNote(luck)?.id }),
	],
	[1, (session, { one }) => session.send({ type: one(4) ? "user.paused" : "user.resumed" })],
	[1, (session, { pick }) => session.send({ type: "user.switched", on: pick([true, true, null, false]) })],
	[
		1,
		(session, { pick, one }) =>
			session.send({ type: "user.switchedAdvisor", advisorId: pick(["a", "b"]), on: !one(3) }),
	],
	[1.5, (session, { one }) => session.send({ type: "user.askedForReview", ...(one(2) && { change: {} }) })],
	[4, checkChange],
	[
		5,
		(session, luck) => {
			if (session.phase !== "turn" || session.call) return;
			if (luck.one(2)) toRun(session, session.someReview(luck), { type: "advice.raised", draft: session.draft(luck) });
			const call = { id: `c${session.ids++}`, risk: "a commit", fingerprint: "c", isNested: luck.one(6) };
			session.send({ type: "call.proposed", call: { ...call, commits: luck.one(4) ? "too" : "only" } });
			if (luck.one(2)) answerAboutCall(session, luck);
		},
	],
	[1.5, (session, { pick }, configs) => session.configure(...pick(configs))],
	[0.5, (session) => session.phase === "idle" && !session.waiting && session.send({ type: "session.draining" })],
	[
		0.7,
		(session, { one }) => {
			session.keep(session.posted.splice(0).filter(() => one(2)));
			session.phase = "idle";
			session.calls = [];
			if (one(4)) session.send({ type: "session.switched" });
			session.send(restoration(session));
			if (one(2)) session.send({ type: "backlog.restored", advisor: "a", turns: 2 });
		},
	],
	[
		2,
		(session, { one }) => {
			if (!session.world.notes.some(({ place }) => place === "held") || session.phase === "idle") return;
			for (const type of ["primary.aborted", "primary.settled"]) session.send({ type });
			Object.assign(session, { phase: "idle", calls: [] });
			if (one(3)) session.send({ type: "user.delivered" });
			else if (one(2)) prompt(session);
		},
	],
];

/** What the host would read from the session now. */
export function restoration({ snapshot, branch, world, state }) {
	const dismissed = world.closed.filter(({ fate }) => fate === "dismissed");
	const delivered = branch.map((note) => toClosed(note, "delivered"));
	const ended = world.closed.filter(({ fate }) => fate === "dropped" || fate === "withdrawn");
	return {
		type: "session.restored",
		snapshot: { ...snapshot, dismissed, ended, marks: world.marks },
		delivered,
		usage: state.ledger.usage,
	};
}

const WHEEL = MOVES.flatMap(([weight, move]) => Array(Math.round(weight * 10)).fill(move));

export const scripts = fc.record({
	configs: fc.array(config, { minLength: 2, maxLength: 3 }),
	/** What an earlier process left in the session. */
	stored: fc.record({
		tier: mostly(null, "low"),
		statuses: fc.array(fc.constantFrom("running", "completed", "failed", "aborted"), { maxLength: 2 }),
	}),
	moves: fc.array(fc.noBias(fc.nat(2 ** 31)), { maxLength: 300, size: "max" }),
});

export function simulate({ configs, stored, moves }) {
	const session = new Simulation(...configs[0]);
	const plan = { ...consultPlan(session.world.policy), purpose: "role" };
	const tasks = stored.statuses.map((status, index) => ({ id: `s${index + 1}`, plan, status, unread: index === 0 }));
	session.snapshot = { ...session.snapshot, seq: tasks.length, tasks, mode: { tier: stored.tier, profile: null } };
	session.send(restoration(session));
	prompt(session);
	for (const seed of moves) {
		const luck = dice(seed);
		luck.pick(WHEEL)(session, luck, configs);
	}
	session.send({ type: "session.closed" });
	return session;
}
