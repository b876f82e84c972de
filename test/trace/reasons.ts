/**
 * Each reason that a sentence can give, and what the reducer must have had for it to be true. A check gets the event's
 * record, with the situation before it (`was`) and after it (`world`), all records up to it, and the sentence's subject.
 */

/** One event can both bring a state about and act on it, or act on it and end it. */
const either =
	(holds) =>
	(record, ...named) =>
		[record.was, record.world].some((world) => holds(world, record, ...named));

const watcherIn = (world, { subject }) => world.watchers.find(({ spec }) => spec.id === subject.advisor);
const hasEffect = ({ effects }, type) => effects.some((effect) => effect.type === type);

/** The event that began the latest stop. */
const stopIn = ({ past }) => past.findLast(({ was, world }) => world.stopped && !was.stopped);
const stoppedBy = (holds) => (record) => (record.was.stopped || record.world.stopped) && holds(stopIn(record));

/** Whether the note's review had been given a change that the user asked about. */
function wasRequested({ past, subject }) {
	const { was, event } = past.find(({ world }) => world.notes.some(({ id }) => id === subject.id));
	return was.checks.some(({ isAsked, reviews }) => isAsked && reviews.includes(event.run));
}

function refusedBlockerOf({ past }, run) {
	const refusals = ["stale", "noise", "dismissed", "duplicate", "allowanceSpent", "queueFull", "notPending"];
	return past.some(
		({ event, reply }) => event.run === run && event.draft?.severity === "blocker" && refusals.includes(reply.verdict),
	);
}

/** The agent can come to rest and be woken within one event. */
function activitiesIn({ was, trace }) {
	const moves = trace.filter(({ chart }) => chart === "primary");
	return [was.primary, ...moves.map(({ states: [activity] }) => activity.replace("activity.", ""))];
}

const settlements = ({ effects }) => effects.filter(({ type }) => type === "settleCall");

export const REASONS = [
	[/you had paused the advisor/, either(({ paused }) => paused)],
	[
		/you had switched the advisor off/,
		({ past }) => past.findLast(({ event }) => event.type === "user.switched")?.event.on === false,
	],
	[
		/you had switched (\w+) off/,
		({ world, subject }, name) => world.switchedOff.includes(subject.advisor) && name === subject.advisorName,
	],
	[/a settings file (?:was|is) broken/, either(({ sealed }) => sealed)],
	[/the settings kept the watchers off/, ({ world }) => !world.policy.watchByDefault && !world.watching],
	[/its advisor had been removed/, (record) => !watcherIn(record.world, record)],
	[/its advisor had no model/, (record) => watcherIn(record.world, record).spec.models.length === 0],
	[/the spending limit (?:was|is) reached|limits.sessionUsd was reached/, ({ world }) => world.overBudget],
	[/the session (?:was closing|closed)/, ({ event }) => event.type === "session.closed"],
	[
		/the last review had failed \((.*)\)/,
		({ past, subject }, cause) => {
			const ends = past.flatMap(({ effects }) => effects).filter(({ plan }) => plan?.advisor === subject.advisor);
			return (
				ends.findLast(({ type, outcome }) => type === "endAttempt" || outcome?.status === "completed").cause === cause
			);
		},
	],
	[
		/no review was running or due/,
		({ state, subject }) => {
			const { active } = state.instances[`review:${subject.advisor}`].snapshot.value;
			return active.cycle === "idle" && active.backlog !== "due";
		},
	],
	[
		/the agent was at rest/,
		(record) => activitiesIn(record).some((activity) => activity === "finished" || activity === "idle"),
	],
	[
		/the agent was idle/,
		(record) => activitiesIn(record).includes("idle") && !(record.was.stopped && record.world.stopped),
	],
	[/[Tt]he agent (?:had )?finished/, ({ world }) => world.primary !== "idle" && !world.stopped],
	[/[Yy]ou had stopped the agent/, stoppedBy((stop) => !hasEffect(stop, "abortPrimary"))],
	[/[Aa]n advisor had stopped the agent/, stoppedBy(({ event }) => event.type === "stop.requested")],
	[
		/[Tt]hree refused calls had stopped the agent/,
		stoppedBy((stop) => stop.event.type === "turn.ended" && hasEffect(stop, "abortPrimary")),
	],
	[/[Tt]he agent had been stopped/, either(({ stopped }) => stopped)],
	[/the after-run preset never interrupts/, (record) => !wasRequested(record)],
	[/the review that you asked for/, wasRequested],
	[/an undo wakes nobody/, ({ subject }) => subject.advisor === "@undo"],
	[/used up limits.wakesPerPrompt/, either(({ wakesLeft }) => wakesLeft <= 0)],
	[/consult.model was no longer set/, ({ world }) => world.policy.consult.model === null],
	[
		/^Review (r\d+) failed \((.*?)\)\./,
		({ effects }, id, reason) =>
			effects.some(({ type, run, cause }) => type === "endAttempt" && run === id && cause === reason),
	],
	[
		/^Review (r\d+) was cancelled/,
		({ effects }, id) => effects.some(({ run, outcome }) => run === id && outcome?.status === "cancelled"),
	],
	[/a risky call came that it had not seen/, ({ trace }) => trace.some(({ heard }) => heard === "call.held")],
	[/its settings changed/, ({ event }) => event.type === "config.loaded"],
	[/^Review (r\d+) saw it, and raised no blocker/, (record, run) => !refusedBlockerOf(record, run)],
	[
		/^It was made to wait for review (r\d+)/,
		({ world }, run) =>
			world.calls.some(({ reviews }) => reviews.includes(run)) && world.runs.some(({ id }) => id === run),
	],
	[
		/^Blocker (n\d+),.* already waiting to be sent/,
		({ was }, id) => was.notes.some((note) => note.id === id && note.place === "steer"),
	],
	[
		/^Blocker (n\d+) stood against it/,
		({ effects, event }, id) => "draft" in event && effects.some(({ call, note }) => call && note?.id === id),
	],
	[
		/the agent had not heard note (n\d+)|because note (n\d+) still stood/,
		either(({ notes }, _record, unheard, standing) => notes.some(({ id }) => id === (unheard ?? standing))),
	],
	[
		/^A commit came before/,
		(record) => settlements(record).some(({ atCommit, note }) => atCommit && note.id === record.subject.id),
	],
	[/some of the work had not been reviewed/, either(({ watchers }) => watchers.some(({ behind }) => behind > 0))],
	[/the commit before it had been refused/, ({ past }) => past.flatMap(settlements).some(({ atCommit }) => atCommit)],
	[/^It ran\b/, (record) => settlements(record).some(({ outcome }) => outcome === "run")],
	[/[Ii]t did not run/, (record) => settlements(record).some(({ outcome }) => outcome !== "run")],
	[
		/the watchers or delivery.beforeRisky were off/,
		({ world: { policy, watching, watchers, switchedOff } }) =>
			policy.risky.mode === "off" ||
			(!watching && !policy.watchByDefault) ||
			watchers.every(({ spec }) => switchedOff.includes(spec.id)),
	],
	[/The limit of three refusals/, ({ before }) => before.instances.refusals.snapshot.context.count >= 3],
	[
		/^Review (r\d+) was given .*change to (\d+) file/,
		({ event }, run, files) => event.run === run && event.change.files === Number(files),
	],
];
