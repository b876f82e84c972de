/** What must hold of every session. Each check reads events, effects and replies, and keeps its own count. */

import assert from "node:assert/strict";
import { readRestoration, SNAPSHOT_ENTRY } from "../../src/effects/transcript/restoration.ts";
import { MOST_OPEN_NOTES } from "../../src/machines/follow-through.ts";
import { nodesOf } from "../../src/machines/kernel.ts";
import { reduce } from "../../src/machines/reducer.ts";
import { atRest, copiesTargets, isWatching, reviewsCalls, waitsAtCommits } from "../../src/machines/situation.ts";
import { fromCheckpoint, initialState, only, snapshotsOf, toCheckpoint } from "../../src/machines/state.ts";
import { survey } from "../../src/machines/survey.ts";
import { viewOf } from "../../src/machines/views.ts";
import { isFollowed, isUndoNotice, rank } from "../../src/machines/vocabulary.ts";
import { fingerprint } from "../../src/machines/wording.ts";
import { isWatchers } from "./session.ts";

const modeOf = (state) => ({ ...viewOf(state).effort, switching: only(state, "mode").matches("switching") });
const json = (value) => JSON.parse(JSON.stringify(value));
const effectsOf = (record, type) => record.effects.filter((effect) => effect.type === type);
const sentIn = (record) => record.deliveries.flatMap((delivery) => delivery.notes);
const noteIn = (world, id) => world.notes.find((note) => note.id === id);
const specOf = (world, advisor) => world.watchers.find(({ spec }) => spec.id === advisor)?.spec;
const runOf = ({ was, event }) => was.runs.find(({ id, retryMs }) => id === event.run && retryMs === undefined);
const interrupts = ({ channel }) => channel === "steer" || channel === "wake";
const fateIn = (record, id) => record.trace.findLast((step) => step.id === id)?.states[0];
const completed = (record) =>
	effectsOf(record, "finishRun").find(({ plan, outcome }) => isWatchers(plan) && outcome.status === "completed");

function deterministic({ log }) {
	const replay = (state, records) => {
		let current = state;
		for (const { event, effects, reply, trace } of records) {
			const result = reduce(current, json(event));
			assert.equal(
				JSON.stringify([result.effects, result.reply, result.trace]),
				JSON.stringify([effects, reply, trace]),
			);
			current = result.state;
		}
		return json(toCheckpoint(current));
	};
	const cut = Math.floor(log.length * 0.8);
	const whole = log.length < 120 ? replay(initialState(), log) : json(toCheckpoint(log.at(-1).state));
	assert.deepEqual(replay(fromCheckpoint(json(toCheckpoint(log[cut].before))), log.slice(cut)), whole);
}

function accountedFor({ log, branch }) {
	assert.equal(new Set(branch.map(({ id }) => id)).size, branch.length, "a note reached the primary twice");
	for (const record of log.filter(({ event }) => event.type !== "session.restored")) {
		const accepted = ["accepted", "displaced"].includes(record.reply.verdict) ? [{ id: record.reply.id }] : [];
		for (const { id } of [...record.was.notes, ...accepted]) {
			const closed = record.world.closed.filter((note) => note.id === id);
			assert.equal(closed.length + (noteIn(record.world, id) ? 1 : 0), 1, `${id} is not in exactly one place`);
			if (closed[0]?.fate === "delivered") assert(record.event.found.includes(id), `${id} has no receipt`);
			if (closed[0]?.fate === "dropped")
				assert(completed(record) || record.reply.displaced === id, `${id} was dropped for no reason`);
		}
	}
}

function settledStaysSettled({ log }) {
	const over = new Set();
	const refused = new Set();
	for (const record of log) {
		if (record.event.type === "user.restored" && record.reply.verdict) {
			const { id, text } = record.event.content;
			assert.notEqual(record.was.closed.find((note) => note.id === id).fate, "delivered");
			assert.equal(noteIn(record.world, id).place, "inbox");
			over.delete(id);
			refused.delete(fingerprint(text));
			continue;
		}
		for (const note of record.world.notes) {
			const before = noteIn(record.was, note.id);
			assert(!over.has(note.id), `${note.id} came back`);
			if (before?.text !== note.text)
				assert(
					!refused.has(fingerprint(note.text)) || record.event.type === "session.restored" || opposedBy(record),
					"dismissed words came back",
				);
			if (!before || (before.text === note.text && before.severity === note.severity)) continue;
			assert.equal(runOf(record)?.plan.advisor, note.advisor, "somebody else edited a note");
			assert(rank(note.severity) >= rank(before.severity), "severity fell");
			assert.notEqual(before.place, "sent");
		}
		for (const note of record.world.closed.filter(({ id }) => !over.has(id))) {
			if (note.fate === "withdrawn")
				assert.equal(runOf(record)?.plan.advisor, note.advisor, "somebody else withdrew a note");
			if (note.fate === "dismissed") refused.add(note.fingerprint);
			over.add(note.id);
		}
	}
}

function stopHolds({ log }) {
	let stopped = false;
	const askedBeforeStop = new Set();
	for (const record of log) {
		const { event } = record;
		const byHand = record.trace.some(({ states }) => states[0] === "hand") && !askedBeforeStop.has(event.run);
		if (event.type === "user.prompted" || byHand) stopped = false;
		if (
			event.type === "primary.aborted" ||
			event.outcome === "aborted" ||
			effectsOf(record, "abortPrimary").length > 0
		) {
			stopped = true;
			for (const { id } of record.was.runs) askedBeforeStop.add(id);
		}
		if (stopped) assert.deepEqual(sentIn(record), [], "a stopped primary was sent advice");
		if (!record.was.automatic && !record.world.automatic)
			assert(
				sentIn(record).every(({ channel }) => channel === "hand"),
				"a note left while paused",
			);
		assert(
			sentIn(record).every(({ hazard, channel }) => !hazard || channel === "hand"),
			"a flagged note left by itself",
		);
	}
}

function failureReleasesNothing({ log }) {
	for (const record of log.filter(({ event }) => event.type !== "session.restored")) {
		const done = completed(record);
		for (const { id, place, advisor } of record.was.notes) {
			const after = noteIn(record.world, id);
			const ownCall = record.event.type.startsWith("advice.") && runOf(record)?.plan.advisor === advisor;
			if (
				record.event.note === id ||
				ownCall ||
				effectsOf(record, "settleCall").some(({ atCommit, note }) => atCommit && note.id === id) ||
				(done?.plan.advisor === advisor && !(done.outcome.capped && place === "held"))
			)
				continue;
			if (place === "held") assert(after, `held ${id} was dropped`);
			if (place === "deferred")
				assert(
					after.place === "deferred" || (after.place === "inbox" && after.unconfirmed),
					`deferred ${id} was released`,
				);
		}
	}
}

function dropsOnlyWhatWasAsked({ log }) {
	const asked = new Map();
	for (const record of log) {
		const { event, was, reply } = record;
		for (const { run, pending } of effectsOf(record, "startRun"))
			asked.set(
				run,
				pending.filter((note) => note.awaitsReconfirm).map(({ id }) => id),
			);
		for (const { id, severity } of was.notes.filter(
			({ id }) => fateIn(record, id) === "dropped" && reply.displaced !== id,
		)) {
			assert(asked.get(event.run).includes(id) && !event.unshown?.includes(id), `${id} was dropped unasked`);
			const replaced = record.trace.some((step) => step.id === id && step.edges[0].guard?.startsWith("replaced"));
			assert(replaced || !was.stopped, `${id} was dropped after a stop`);
			const told = effectsOf(record, "notify").some(({ notice }) =>
				notice.text.startsWith(`Blocker ${id} was dropped`),
			);
			assert.equal(told, severity === "blocker");
		}
	}
}

function brokenSettingsSendNothing({ log }) {
	let overridden = false;
	for (const record of log) {
		const { broken } = record.world.policy;
		overridden = broken && (overridden || (record.event.type === "user.switched" && record.event.on === true));
		if (broken && !overridden)
			assert(!record.world.automatic && !record.world.watchers.some(({ reviewing }) => reviewing));
	}
}

function switchedOffSendsNothing({ log }) {
	const off = new Set();
	for (const { event, was, world } of log) {
		if (event.type === "user.switched" && event.on !== false) off.clear();
		if (event.type === "user.switchedAdvisor") {
			off[event.on ? "delete" : "add"](event.advisorId);
			assert.equal(world.switchedOff.includes(event.advisorId), !event.on);
			for (const { spec } of world.watchers.filter(({ spec }) => spec.id !== event.advisorId))
				assert.equal(isWatching(world, spec.id), isWatching(was, spec.id), "another watcher was switched");
		}
		const running = world.runs.filter(({ plan }) => isWatchers(plan) && off.has(plan.advisor));
		assert.deepEqual(running, []);
	}
}

function steersOnlyOnceConfirmed({ log }) {
	const [confirmed, asked] = [new Set(), new Map()];
	for (const record of log) {
		const { was, world, reply } = record;
		for (const { run, pending } of effectsOf(record, "startRun")) asked.set(run, pending);
		if (reply.verdict === "reconfirmed" && !opposedBy(record)) {
			assert(
				asked.get(record.event.run).some(({ id }) => id === reply.id),
				"a review confirmed a note of the same attempt",
			);
			confirmed.add(reply.id);
		}
		for (const note of world.notes.filter(
			({ place, origin }) => origin === "review" && (place === "steer" || place === "sent"),
		)) {
			const before = noteIn(was, note.id);
			const covered =
				note.severity === "blocker"
					? world.policy.hold === "all"
					: note.severity === "concern" && world.policy.hold !== "off";
			const skippedHold = covered && was.primary === "working" && (!before || before.place === "deferred");
			if ((before?.place !== "held" && !skippedHold) || record.event.note === note.id) continue;
			const reworded = was.notes.some(
				(old) =>
					old.awaitsReconfirm && rank(old.severity) <= rank(note.severity) && fateIn(record, old.id) === "dropped",
			);
			const lastChance = record.trace.some(({ heard }) => heard === "hold.lastChance");
			const withPrompt = was.stopped && record.event.type === "user.prompted" && note.unconfirmed;
			const stopsCall =
				opposedBy(record) || effectsOf(record, "settleCall").some((effect) => effect.note?.id === note.id);
			assert(
				stopsCall || confirmed.has(note.id) || reworded || lastChance || withPrompt,
				`${note.id} steers unconfirmed`,
			);
		}
	}
}

function interruptsAreBounded({ log }) {
	let [wakes, immune] = [0, 0];
	for (const record of log) {
		const { event, was, world, deliveries } = record;
		if (event.type === "user.prompted") wakes = 0;
		if (event.type === "turn.ended") immune--;
		if (event.type === "session.restored") immune = 0;
		assert(deliveries.length <= 1, "one event sent two messages");
		for (const note of world.notes.filter(
			({ place, severity, origin }) => place === "steer" && severity !== "blocker" && origin === "review",
		)) {
			if (noteIn(was, note.id)?.place !== "steer") assert(immune <= 0, `${note.id} interrupts an immune primary`);
		}
		const interrupting = sentIn(record).filter(interrupts);
		const turns = Math.max(0, ...interrupting.map(({ advisor }) => specOf(world, advisor)?.immuneTurns ?? 0));
		if (turns > 0) immune = turns;
		if (!deliveries[0]?.addsTurn || sentIn(record).some(({ channel }) => channel === "hand")) continue;
		assert(++wakes <= world.policy.wakesPerPrompt, "too many wakes");
		const { headless, catchUp, interruptFrom } = world.policy;
		const beforePrinting = catchUp.enabled && event.type === "boundary.reached" && was.primary !== "finished";
		assert((!headless || beforePrinting) && interruptFrom !== "never", "a turn was added where none may be");
		assert(sentIn(record).every(({ origin }) => origin !== "after-run"));
		if (event.type === "primary.settled" || was.primary !== "idle") continue;
		assert.fail("a primary that had not finished by itself was woken");
	}
}

function repliesAreTrue({ log }) {
	const charged = new Map();
	for (const record of log.filter(({ event }) => event.type.startsWith("advice."))) {
		const { event, reply, was, world } = record;
		const run = runOf(record);
		const spec = specOf(was, run?.plan.advisor);
		const added = world.notes.filter(({ id }) => !noteIn(was, id));
		assert.equal(reply.verdict === "stale", !spec);
		const isNew = ["accepted", "displaced"].includes(reply.verdict);
		if (opposedBy(record)) {
			// A blocker against a call is free, and is never refused.
			assert(["accepted", "reconfirmed", "repeated"].includes(reply.verdict));
			assert.equal(added.length, isNew ? 1 : 0);
			continue;
		}
		assert.deepEqual(
			added.map(({ id, text }) => [id, text]),
			isNew ? [[reply.id, event.draft.text]] : [],
		);
		if (!spec) continue;
		if (reply.verdict === "accepted") {
			charged.set(run.id, (charged.get(run.id) ?? 0) + 1);
			assert(charged.get(run.id) <= spec.maxNotesPerUpdate, "the allowance was exceeded");
		}
		for (const note of added) {
			assert(note.text !== "lgtm" && rank(note.severity) >= rank(spec.minSeverity));
			assert(
				!was.notes.some(({ text, severity }) => text === note.text && rank(severity) >= rank(note.severity)),
				"a duplicate was accepted",
			);
		}
		if (reply.displaced)
			assert(rank(noteIn(was, reply.displaced).severity) < rank(added[0].severity) && !noteIn(world, reply.displaced));
		if (reply.verdict === "revised" || reply.verdict === "reconfirmed")
			assert.equal(
				noteIn(world, reply.id).text,
				(event.type === "advice.raised" ? noteIn(was, reply.id) : event.draft).text,
			);
		if (reply.verdict === "withdrawn") assert(noteIn(was, reply.id) && !noteIn(world, reply.id));
		assert.deepEqual(reply.allowance, { used: charged.get(run.id) ?? 0, of: spec.maxNotesPerUpdate });
		assert.deepEqual(
			reply.queue,
			world.notes.filter(({ advisor }) => advisor === spec.id),
		);
	}
}

function reviewedInOrder({ log }) {
	const advisors = new Map();
	const requests = new Map();
	for (const record of log) {
		const { event, was, world } = record;
		if (event.type === "backlog.restored" && record.trace.length > 0) advisors.get(event.advisor).seen += event.turns;
		if (event.type === "turn.ended" && was.watching) for (const cursor of advisors.values()) cursor.seen++;
		for (const { type, plan, run, outcome, move, advisor = plan?.advisor } of record.effects) {
			if (type === "startRun") requests.delete(run);
			if (plan && !isWatchers(plan)) continue;
			if (advisor && !advisors.has(advisor)) advisors.set(advisor, { seen: 0, passed: 0 });
			const cursor = advisors.get(advisor);
			if (type === "moveCursor" && event.type !== "user.askedForReview")
				cursor.passed = move === "pass" ? cursor.upTo : cursor.seen;
			if (type === "startRun") {
				assert.equal(cursor.run ?? run, run, "two reviews in flight");
				Object.assign(cursor, { run, upTo: cursor.seen });
			}
			if (type === "finishRun")
				Object.assign(
					cursor,
					{ run: undefined },
					["completed", "skipped"].includes(outcome.status) && { passed: cursor.upTo },
				);
		}
		for (const { spec, behind } of world.watchers.filter(({ spec }) => isWatching(world, spec.id))) {
			const { seen, passed } = advisors.get(spec.id);
			assert.equal(behind, seen - passed, "turns were skipped without a word");
		}
		if (event.type === "run.requesting" && record.reply.verdict === "go") {
			const { id, plan } = runOf(record);
			requests.set(id, (requests.get(id) ?? 0) + 1);
			assert(requests.get(id) <= plan.rounds + plan.spareRequests && !was.overBudget, "a request past a limit");
		}
		const background = world.runs.filter(({ plan, queued }) => plan.background && !queued);
		assert(background.length <= world.policy.concurrentRuns, "too many background runs");
	}
}

function failuresAreRetried({ log }) {
	const retries = new Map();
	for (const record of log) {
		const { event, was, world } = record;
		if (event.type !== "run.errored" || !runOf(record)) continue;
		const { id, plan } = runOf(record);
		const after = world.runs.find((run) => run.id === id);
		const fellBack = after && after.plan.fallbacks?.length < plan.fallbacks?.length;
		if (plan.purpose !== "role" && plan.fallbacks?.length > 0 && !was.overBudget)
			assert(fellBack, "no fallback was tried");
		if (fellBack) continue;
		const used = record.before.instances[id].snapshot.context.retries;
		assert(used >= (retries.get(id) ?? 0));
		const mayRetry = event.failure.transient && used < (plan.maxRetries ?? was.policy.maxRetries);
		assert.equal(after !== undefined, mayRetry, `${id} was retried too often, or given up too early`);
		if (after) assert(after.retryMs >= Math.max(1000 * 2 ** used, Math.min(event.failure.waitMs ?? 0, 300_000)));
		retries.set(id, used + 1);
	}
}

function reviewsComeWhenDue({ log }) {
	for (const { event, was, world, state } of log) {
		for (const { spec, able, reviewing, retrying } of world.watchers) {
			if (!able || reviewing || retrying) continue;
			const { backlog } = state.instances[`review:${spec.id}`].snapshot.context;
			const isGathering = state.instances[`review:${spec.id}`].snapshot.matches({ active: { backlog: "gathering" } });
			const isCadence = spec.triggers.includes("turn_end");
			assert(!isGathering || !isCadence || backlog.counted < spec.maxBehind, "the cadence passed with no review");
			const wasAble = was.watchers.some((other) => other.spec.id === spec.id && other.able);
			assert(!(isCadence && wasAble && event.signals?.length > 0), "a signal started no review");
		}
	}
}

function waitsEnd({ log }) {
	let waiting = false;
	for (const record of log) {
		for (const { type } of record.effects.filter(({ type }) => type === "holdPrimary" || type === "releasePrimary")) {
			assert.equal(waiting, type === "releasePrimary", "a wait ended twice, or began twice");
			waiting = !waiting;
		}
		if (waiting)
			assert(
				record.timers.some((timer) => timer.startsWith("catch-up-backoff")),
				"a wait with no limit",
			);
		if (record.event.type === "primary.aborted") assert(!waiting, "Escape did not end the wait");
		for (const [owner, delay] of record.timers.map((timer) => timer.split(" "))) {
			const snapshot = record.state.instances[owner]?.snapshot;
			const timed =
				snapshot && nodesOf(snapshot.machine.root).filter((node) => node.after.some((after) => after.delay === delay));
			assert(
				timed?.some((node) => snapshot.matches(node.path.join("."))),
				`${owner}'s ${delay} timer outlived its state`,
			);
		}
	}
	assert.deepEqual([waiting, log.at(-1).timers, log.at(-1).world.runs], [false, [], []]);
}

function unattendedRunsHearTheLastReview({ log }) {
	let waiting = false;
	for (const record of log) {
		const { event, was, world } = record;
		const { headless, catchUp, interruptFrom } = world.policy;
		const unattended = headless && catchUp.enabled && !world.stopped;
		if (event.type === "turn.ended") waiting = unattended && event.final && event.outcome === "completed";
		if (!unattended || ["timer.fired", "session.restored", "session.closed"].includes(event.type)) waiting = false;
		waiting &&= world.watchers.some(({ spec, reviewing, retrying }) => (reviewing || retrying) && spec.interrupts);
		if (waiting) assert(record.timers.includes("catch-up-backoff cap"), "the last turn did not wait for its review");
		if (!unattended || event.type !== "boundary.reached" || !event.final || was.primary !== "working") continue;
		if (!was.automatic || was.wakesLeft <= 0 || interruptFrom === "never") continue;
		for (const { id, place, severity } of was.notes)
			if ((place === "aside" || place === "steer") && rank(severity) >= rank(interruptFrom))
				assert(
					sentIn(record).some((note) => note.id === id),
					`the run ended without hearing ${id}`,
				);
	}
}

function callsAreSettledOnce({ log }) {
	const outcomes = new Map();
	/** The blockers that the user has answered with a yes. */
	const overruled = new Set();
	let refusals = 0;
	for (const record of log) {
		const { event, was, world } = record;
		const asked = was.calls.find(({ id, stage }) => id === event.call && stage === "asking");
		if (asked && event.allow) overruled.add(`${asked.id} ${asked.objection}`);
		if (event.type === "call.proposed") outcomes.set(event.call.id, undefined);
		if (event.type === "user.prompted" || (effectsOf(record, "abortPrimary").length > 0 && event.type === "turn.ended"))
			refusals = 0;
		for (const { call, outcome, note, atCommit } of effectsOf(record, "settleCall")) {
			assert(outcomes.has(call.id) && outcomes.get(call.id) === undefined, "a call was settled twice");
			outcomes.set(call.id, outcome);
			const objection = was.calls.find(({ id }) => id === call.id)?.objection;
			if (outcome === "run")
				assert(!note && (!objection || overruled.has(`${call.id} ${objection}`)), "a call ran against a blocker");
			if (!atCommit && (outcome === "refused" || outcome === "unanswered")) refusals++;
		}
		const waits = [...outcomes.values()].includes(undefined);
		if (waits)
			assert(
				record.timers.some((timer) => /^(call:\d+|commit-gate) (weighing|risky|answer|saving)$/.test(timer)),
				"a call waits for ever",
			);
		if (event.type === "primary.aborted") assert(!waits, "Escape did not end the wait");
		const opposed = opposedBy(record);
		if (opposed && opposed.stage !== "ran") {
			const stands = world.calls.find(({ id }) => id === opposed.id)?.objection;
			assert(stands || outcomes.get(opposed.id) === "refused", "a blocker did not stop the call");
		}
		if (event.type === "turn.ended") assert(refusals < 3);
	}
	assert(![...outcomes.values()].includes(undefined));
}

/** The call against which this event raises a blocker, whatever its words. */
function opposedBy(record) {
	const { event, was } = record;
	if (!/^advice\.(raised|updated)$/.test(event.type) || !runOf(record)) return undefined;
	const named = [...was.notes, ...was.closed].find(({ id }) => id === event.target);
	const isOwnBlocker = named?.severity === "blocker" && named.advisor === runOf(record).plan.advisor;
	if (event.draft.severity !== "blocker" && !isOwnBlocker) return undefined;
	return was.calls.find(({ reviews, objection }) => reviews.includes(event.run) && !objection);
}

function noCallRunsUnchecked({ log }) {
	const [started, passed] = [new Map(), new Set()];
	/** How things stood when each call was cleared to run, which is before its copy is made. */
	const cleared = new Map();
	for (const record of log) {
		const { event, world } = record;
		if (event.type === "call.proposed") started.set(event.call.id, []);
		for (const { run, plan } of effectsOf(record, "startRun"))
			if (plan.purpose === "review") started.get(world.calls.find(({ stage }) => stage === "reviewing")?.id)?.push(run);
		const done = completed(record);
		if (done && !done.outcome.capped && !event.isEmpty)
			for (const [call, runs] of started) if (runs.includes(done.run)) passed.add(call);
		const { power, attention } = only(record.state, "switchboard").value;
		const isUnwatched = world.automatic && world.watchers.every(({ spec }) => !isWatching(world, spec.id));
		const usersOwnOff = power === "off" || attention === "paused" || isUnwatched || world.policy.risky?.mode === "off";
		const now = { event, usersOwnOff, mode: world.policy.risky?.mode };
		for (const { call } of effectsOf(record, "askAboutCall")) cleared.delete(call.id);
		for (const { call } of effectsOf(record, "saveCall")) cleared.set(call.id, now);
		for (const { call, outcome, cause, allowedBy } of effectsOf(record, "settleCall")) {
			const { event, usersOwnOff, mode } = cleared.get(call.id) ?? now;
			const losesNothing = event.type === "call.weighed" && event.call === call.id && event.isHarmless;
			const saidYes = event.type === "user.decidedCall" && event.call === call.id && event.allow;
			assert.equal(allowedBy === "answer", outcome === "run" && saidYes && allowedBy !== "pass");
			if (call.commits === "only") continue;
			if (outcome !== "run" || usersOwnOff || call.isSafe || losesNothing || allowedBy || passed.has(call.id)) continue;
			assert.notEqual(mode, "ask", `under ask, ${call.id} ran unreviewed`);
			assert(cause, `${call.id} ran unreviewed in silence`);
		}
	}
}

function callsAreSavedFirst({ log }) {
	const saved = new Set();
	for (const record of log) {
		const { event, was, world } = record;
		const saving = was.calls.find(({ stage }) => stage === "saving")?.id;
		const timedOut = event.type === "timer.fired" && event.delay === "saving";
		if (timedOut || (event.type === "call.saved" && event.call === saving)) saved.add(saving);
		// Files change while a person decides, so a copy from before the question does not count.
		for (const { call } of effectsOf(record, "askAboutCall")) saved.delete(call.id);
		if (effectsOf(record, "saveCall").length > 0) assert(world.policy.rescue && !world.turnedOff, "an unwanted copy");
		for (const { call, outcome, allowedBy } of effectsOf(record, "settleCall")) {
			if (outcome !== "run" || call.commits === "only") continue;
			if (copiesTargets(world)) assert(saved.has(call.id), `${call.id} ran before it was saved`);
			const { clearedBy } =
				snapshotsOf(record.before, "risky-call").find(({ context }) => context.call.id === call.id)?.context ?? {};
			if (call.id === saving && clearedBy === "review" && world.policy.risky.mode === "ask" && reviewsCalls(world))
				assert(allowedBy || event.fellShort === false, `under ask, ${call.id} ran unsaved and unasked`);
		}
	}
}

function onlyTheUserRestores({ log }) {
	let isAskedFor = false;
	for (const record of log) {
		const { event, reply, world } = record;
		if (event.type === "user.askedToUndo" && reply.verdict === "go") isAskedFor = true;
		for (const { overwrites } of effectsOf(record, "restoreCopy")) {
			assert(isAskedFor, "a copy was restored unasked, or twice");
			assert(atRest(world), "a copy was restored while the agent worked");
			if (overwrites)
				assert(event.type === "user.decidedUndo" && event.restore, "a file was overwritten without a yes");
			else assert(world.policy.headless, "the user could have been asked");
			isAskedFor = false;
		}
		if (effectsOf(record, "endUndo").length > 0) isAskedFor = false;
		for (const note of sentIn(record).filter(isUndoNotice))
			assert(["inbox", "hand"].includes(note.channel), "an undo woke or steered the primary");
	}
}

function aPassCoversOneCall({ log }) {
	let [refused, pass] = [undefined, undefined];
	for (const record of log) {
		const { event, reply } = record;
		if (event.type === "user.allowedCall" && reply.verdict) pass = { fingerprint: refused, prompts: 0 };
		if (pass && event.type === "user.prompted") pass.prompts++;
		const hasEnded = pass?.prompts > 0 && event.type === "primary.settled";
		if (hasEnded || event.type === "session.restored") pass = undefined;
		for (const { call, outcome, allowedBy, atCommit } of effectsOf(record, "settleCall")) {
			if (!atCommit && (outcome === "refused" || outcome === "unanswered")) refused = call.fingerprint;
			if (allowedBy !== "pass") continue;
			assert.equal(call.fingerprint, pass?.fingerprint, `${call.id} ran on a pass that was spent, old or another's`);
			pass = undefined;
		}
	}
}

function objectionsAreHeard({ log }) {
	const stoppedBy = new Map();
	for (const record of log) {
		const { was, world, reply } = record;
		if (opposedBy(record)?.stage === "ran") {
			const { place, text } = noteIn(world, reply.id);
			assert(place !== "held" && place !== "deferred" && text.includes("ran before"), "a late blocker was not told");
			assert(effectsOf(record, "notify").some(({ notice }) => notice.text.includes(text)));
		}
		const earlier = stoppedBy.get(opposedBy(record)?.fingerprint);
		if (opposedBy(record)?.stage === "reviewing" && was.open.some(({ id }) => id === earlier))
			assert.equal(reply.id, earlier, "one command was refused by two notes");
		for (const { call, note, told, atCommit } of effectsOf(record, "settleCall").filter(({ note }) => note)) {
			if (!atCommit) stoppedBy.set(call.fingerprint, note.id);
			if (call.isNested) assert.equal(told, "later", "a script could swallow the note");
		}
	}
}

function followedToTheEnd({ log }) {
	const warned = new Set();
	for (const record of log) {
		const { event, was, world, reply } = record;
		const markOf = ({ marks }, id) => marks.find((mark) => mark.id === id);
		assert(world.open.length <= MOST_OPEN_NOTES);
		for (const { id } of world.open)
			assert(isFollowed(world.closed.find((note) => note.id === id)) && !markOf(world, id), `${id} is open wrongly`);
		for (const note of world.closed.filter((closed) => isFollowed(closed) && noteIn(was, closed.id)))
			assert(
				markOf(world, note.id) || world.open.some(({ id }) => id === note.id) || world.open.length === MOST_OPEN_NOTES,
			);
		for (const mark of was.marks.filter(({ id }) => id !== event.note && id !== event.content?.id))
			assert.deepEqual(markOf(world, mark.id), mark, "somebody other than the user changed a mark");
		if (event.type === "user.marked" && reply.verdict)
			assert.deepEqual(markOf(world, event.note), { id: event.note, outcome: event.outcome, by: "user" });
		if (event.type === "advice.closed") {
			const own = was.open.some(({ id, advisor }) => id === event.target && advisor === runOf(record)?.plan.advisor);
			assert.equal(reply.verdict === "closed", own && reply.verdict !== "stale");
			if (reply.verdict === "closed") assert.equal(markOf(world, event.target).outcome, event.outcome);
			assert.deepEqual(effectsOf(record, "startRun"), [], "closing a note started a review");
		}
		for (const { notice } of effectsOf(record, "notify")) {
			const id = /blocker (n\d+) is still open/.exec(notice.text)?.[1];
			if (!id) continue;
			assert(
				!warned.has(id) &&
					was.closed.concat(world.closed).some((note) => note.id === id && note.severity === "blocker"),
			);
			warned.add(id);
		}
	}
}

function storedChangesAddUp({ log }) {
	const entries = [];
	for (const record of log)
		for (const { snapshot } of effectsOf(record, "saveSnapshot"))
			entries.push({ type: "custom", customType: SNAPSHOT_ENTRY, data: snapshot });
	const { snapshot, problem } = readRestoration({ getEntries: () => entries, getBranch: () => entries });
	const { closed, marks } = log.at(-1).world;
	const byId = (items) => items.toSorted((a, b) => a.id.localeCompare(b.id));
	assert.equal(problem, undefined);
	assert.deepEqual(byId(snapshot.dismissed), byId(closed.filter(({ fate }) => fate === "dismissed")));
	assert.deepEqual(byId(snapshot.marks ?? []), byId(marks));
}

function stopsAreGuarded({ log }) {
	let [calls, targets, owed] = [new Map(), 0, false];
	for (const record of log) {
		const { event, was } = record;
		if (event.type === "tool.started") calls.set(event.call, `t${++targets}`);
		if (event.type === "tool.ended") calls.delete(event.call);
		const valid =
			event.type === "stop.requested" &&
			specOf(was, runOf(record)?.plan.advisor)?.mayStop === true &&
			[...calls.values()].join() === event.target &&
			!owed;
		const handsOver = record.trace.some(({ edges }) => edges[0].guard === "refusedTooOften");
		assert.equal(effectsOf(record, "abortPrimary").length, valid || handsOver ? 1 : 0);
		assert.equal(effectsOf(record, "showStopReceipt").length, owed && event.type === "primary.settled" ? 1 : 0);
		owed ||= valid;
		if (event.type === "primary.settled" || event.type === "session.restored") [calls, owed] = [new Map(), false];
	}
}

function restoreLosesNothing({ log }) {
	let snapshot = log[0].event.snapshot;
	for (const [index, record] of log.entries()) {
		snapshot = effectsOf(record, "saveSnapshot")[0]?.snapshot ?? snapshot;
		const restores = record.event.type === "session.restored" || record.event.type === "backlog.restored";
		if (restores)
			assert.deepEqual(
				[effectsOf(record, "startRun").filter(({ plan }) => plan.purpose !== "role"), record.deliveries],
				[[], []],
			);
		const kept = new Map(snapshot.notes.map((note) => [note.id, note]));
		for (const { id, text, place } of record.world.notes) {
			assert.equal(kept.get(id)?.text, text, `${id} is not in the saved snapshot`);
			if (place === "held" || place === "deferred") assert(kept.get(id).unconfirmed);
		}
		if (index % 40 !== 39 || restores) continue;
		const crashed = reduce(initialState(), {
			type: "session.restored",
			snapshot: json(snapshot),
			delivered: record.world.closed.filter(({ fate }) => fate === "delivered"),
			usage: {},
		});
		const world = survey(crashed.state);
		assert.deepEqual(
			world.notes.map(({ id, place }) => [id, place]),
			record.world.notes.map(({ id }) => [id, "inbox"]),
		);
		assert.deepEqual([crashed.effects, world.stopped], [[], record.world.stopped]);
	}
}

function nothingStrands({ log }) {
	for (const { world } of log) {
		const atRest = world.primary === "idle" || world.primary === "finished";
		if (!atRest || world.watchers.some(({ reviewing, retrying }) => reviewing || retrying)) continue;
		assert.deepEqual(
			world.notes.filter(({ place }) => place !== "inbox" && place !== "sent"),
			[],
		);
	}
}

function consultsAreBounded({ log }) {
	const done = new Set();
	for (const record of log) {
		if (record.event.type === "user.prompted") done.clear();
		for (const { plan, run } of effectsOf(record, "startRun").filter(
			({ plan }) => plan.report === "done" || plan.report === "stuck",
		)) {
			assert(
				record.world.policy.consult.model && record.world.automatic && !record.world.stopped,
				"an unwanted consult",
			);
			if (plan.report === "done") assert(done.add(run).size <= 1, "two consults on one prompt");
		}
	}
}

function agentsConsultsAreCapped({ log }) {
	let granted = 0;
	for (const { event, world, reply } of log) {
		if (event.type === "user.prompted") granted = 0;
		if (event.type !== "consult.proposed") continue;
		assert.equal(reply.verdict, granted < world.policy.consult.maxPerPrompt ? "go" : "refused");
		if (reply.verdict === "go") granted++;
	}
}

function rolesKeepTheirWord({ log }) {
	const over = new Map();
	for (const { event, was, world, before, state, effects, reply } of log) {
		const [from, to] = [modeOf(before), modeOf(state)];
		if (effects.some(({ type }) => type === "switchMode"))
			assert(!from.switching && ["idle", "finished"].includes(was.primary), "a switch while busy");
		if (event.type === "mode.switched") assert.equal(to.tier, event.choice.tier);
		else if (event.type !== "session.restored") assert.equal(to.tier, from.tier, "the tier changed without a switch");
		// Nothing is saved of a session that the host has already left.
		if (event.type === "session.switched") over.clear();
		if (reply.verdict === "continued") assert.equal(was.tasks.find(({ id }) => id === event.task).status, "completed");
		for (const { id, status } of world.tasks) {
			const runs = world.runs.filter(({ plan }) => plan.task === id);
			assert.equal(runs.length, status === "queued" || status === "running" ? 1 : 0, `${id} and its run disagree`);
			assert.equal(status, over.get(id) ?? status, `${id} came back`);
			if (["failed", "aborted", "interrupted"].includes(status)) over.set(id, status);
		}
	}
}

function endsAreToldOnce({ log }) {
	const [owed, underway] = [new Set(), new Set()];
	for (const { event, was, world, deliveries } of log) {
		const statusOf = (id) => was.tasks.find((task) => task.id === id)?.status;
		const working = (id) => ["queued", "running"].includes(statusOf(id));
		const chance =
			event.type === "user.prompted" || (event.type === "boundary.reached" && !event.final && !was.stopped);
		const due = chance && was.tier ? [...owed].filter((id) => !working(id) && !underway.has(id)) : [];
		const news = deliveries.flatMap((delivery) => delivery.news ?? []);
		assert.deepEqual(news.map(({ id }) => id).sort(), due.sort(), "news was early, late or repeated");
		for (const { id, status } of news) {
			assert(status === statusOf(id) && !deliveries[0].addsTurn, "news was untrue, or added a turn");
			underway.add(id);
		}
		if (event.type === "task.reported") {
			owed[working(event.task) ? "add" : "delete"](event.task);
			underway.delete(event.task);
		}
		if (event.type === "receipts.checked") {
			for (const id of event.found) if (underway.delete(id)) owed.delete(id);
			if (event.conclusive) underway.clear();
		}
		if (event.type === "session.switched" || event.type === "session.restored") {
			owed.clear();
			underway.clear();
			for (const { id, awaited } of event.snapshot?.tasks ?? []) if (awaited) owed.add(id);
		}
		for (const id of owed)
			assert(
				world.tasks.some((task) => task.id === id),
				`${id} was forgotten untold`,
			);
	}
}

function skippedBoundariesAreIdle({ log }) {
	for (const record of log.filter(({ event }) => event.final === false && event.type === "turn.ended")) {
		if (viewOf(record.before).needsBoundary) continue;
		assert.deepEqual(effectsOf(record, "holdPrimary"), []);
		assert.equal(reduce(record.state, { type: "boundary.reached", final: false }).state, record.state);
	}
}

function verdictsAreEarned({ log }) {
	const given = new Map();
	let answered = new Set();
	let asked = 0;
	for (const record of log) {
		const { event, was } = record;
		if (event.type === "run.prepared") given.set(event.run, event.change?.isAsked);
		for (const { run, outcome } of effectsOf(record, "finishRun"))
			if (outcome.status === "completed" && !outcome.capped && !event.isEmpty && given.has(run))
				answered.add(given.get(run));
		if (event.change && event.type === "user.askedForReview" && !was.checks.some(({ isAsked }) => isAsked)) asked++;
		for (const { verdict } of effectsOf(record, "showVerdict")) {
			assert(
				verdict.cause || answered.has(verdict.isAsked),
				"work was called checked, though no review of it answered",
			);
			assert(verdict.cause !== "", "work was not checked, and no cause is given");
			if (verdict.isAsked) asked--;
			if (record.world.checks.every(({ isAsked }) => isAsked !== verdict.isAsked)) answered.delete(verdict.isAsked);
		}
		if (event.type === "session.restored" || event.type === "session.switched") [asked, answered] = [0, new Set()];
		const isQuiet =
			atRest(record.world) && !record.world.watchers.some(({ reviewing, retrying }) => reviewing || retrying);
		if (isQuiet) assert.deepEqual(record.world.checks, [], "a change waits for a review that will not come");
	}
	assert.equal(asked, 0, "the user asked for a check, and got no verdict or two");
}

function commitsHearTheirNotes({ log }) {
	let wasRefused = false;
	for (const record of log) {
		const { event, was, world } = record;
		const { beforeCommit, interruptFrom } = world.policy;
		if (event.type === "user.prompted") wasRefused = false;
		const passes = record.trace.some(({ edges }) => edges.some(({ on }) => on === "commit.passed"));
		for (const { call, outcome, atCommit, note, cause } of effectsOf(record, "settleCall")) {
			if (atCommit) {
				assert(!wasRefused && beforeCommit !== "off", "a commit was refused twice, or against the settings");
				assert(note.severity !== "nit" && noteIn(was, note.id)?.place !== "inbox");
				wasRefused = true;
			} else if (call.commits === "only" && outcome === "run" && !wasRefused && waitsAtCommits(world)) {
				const unheard = world.notes.filter(
					({ place, severity, origin, hazard }) =>
						["deferred", "held", "steer"].includes(place) &&
						origin === "review" &&
						!hazard &&
						severity !== "nit" &&
						interruptFrom !== "never" &&
						rank(severity) >= rank(interruptFrom),
				);
				assert.deepEqual(unheard, [], "a commit ran past a note");
				if (
					beforeCommit === "review" &&
					world.watchers.some(({ spec, hasUnreviewedWork }) => spec.interrupts && hasUnreviewedWork)
				)
					assert(cause, "unreviewed work was committed in silence");
			}
		}
		if (passes) wasRefused = false;
	}
}

export const PROMISES = {
	"a commit never runs past an unheard concern or blocker, and is refused at most once": commitsHearTheirNotes,
	"work is called checked only once a review of the whole change has answered, and no verdict is left out":
		verdictsAreEarned,
	"replay is deterministic, and a checkpoint plus its suffix equals the whole": deterministic,
	"every accepted note is in one place, arrives at most once, or is dropped with a reason": accountedFor,
	"settled notes never change or return, advisors edit only their own, and severity never falls": settledStaysSettled,
	"after a stop, nothing reaches the primary until the user acts": stopHolds,
	"a failed or stale review releases no deferred note and drops no held one": failureReleasesNothing,
	"silence drops a held note only if it was asked about, never after a stop, and a dropped blocker is announced":
		dropsOnlyWhatWasAsked,
	"broken settings allow nothing automatic until the user switches the advisor on": brokenSettingsSendNothing,
	"a watcher that is switched off by name has no review, and the others are left alone": switchedOffSendsNothing,
	"a held note steers only once reconfirmed or reworded, or at the last chance": steersOnlyOnceConfirmed,
	"immunity and the wake limit hold, and one event causes at most one interrupt": interruptsAreBounded,
	"each tool call gets one true reply, within the allowance": repliesAreTrue,
	"one review is in flight, each turn is reviewed in order or dropped, and runs keep their limits": reviewedInOrder,
	"a failed run tries its next model, and then retries a transient failure within its limit": failuresAreRetried,
	"a watcher that can review does so at its cadence, and at once on a signal": reviewsComeWhenDue,
	"every wait ends exactly once, and no timer outlives its state": waitsEnd,
	"no risky call waits for ever, each is settled once, a blocker stops it, and three refusals hand over":
		callsAreSettledOnce,
	"under ask no call runs unless a review passed it or the user allowed it, and none runs unreviewed in silence":
		noCallRunsUnchecked,
	"with copies on, no call runs before it was saved, and under ask none that a review passed runs unsaved":
		callsAreSavedFirst,
	"nothing is restored unasked or while the agent works, nothing is overwritten without a yes, and nobody is woken":
		onlyTheUserRestores,
	"a pass covers one call, and ends with the next run": aPassCoversOneCall,
	"a late blocker is told as late, a script cannot swallow one, and one command is refused by one note":
		objectionsAreHeard,
	"a delivered concern or blocker is open until closed once by its own advisor, and the user's mark wins":
		followedToTheEnd,
	"the changes in the stored snapshots add up to the dismissals and marks": storedChangesAddUp,
	"an unattended run waits for its last review, and hears what that found while wakes are left":
		unattendedRunsHearTheLastReview,
	"a stop needs the grant and the sole current target, and gives one abort and one receipt": stopsAreGuarded,
	"a restore at any point loses no note and starts nothing": restoreLosesNothing,
	"nothing strands once the primary is idle and no review is running or due": nothingStrands,
	"automatic consults need a model, respect a stop, and come once for a finished prompt": consultsAreBounded,
	"the agent gets maxPerPrompt consults for each prompt, and no more": agentsConsultsAreCapped,
	"a mode switch waits for the primary and commits only on success, and a task has one run or is over":
		rolesKeepTheirWord,
	"the primary hears once of the end of a task that it left at work, at its next step or prompt, and is never woken":
		endsAreToldOnce,
	"a mid-run boundary that the host is spared would have done nothing": skippedBoundariesAreIdle,
};
