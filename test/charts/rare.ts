/** Sessions for the transitions that chance takes about once in a thousand sessions, or less. */
import { consultPlan } from "../../src/machines/auto-consult.ts";
import { Session } from "./session.ts";
import { restoration } from "./simulate.ts";

const UNATTENDED = { headless: true, catchUp: { enabled: true, baseMs: 1000, capMs: 4000 } };
const RISKY = { mode: "review", waitMs: 1000, askMs: 1000 };

class Story extends Session {
	points = 0;

	constructor(policy, spec = {}) {
		super(policy, [{ maxBehind: 1, ...spec }]);
		this.send({ type: "user.prompted" });
	}

	turn(final = false) {
		this.send({ type: "turn.started" });
		this.send({ type: "turn.ended", outcome: "completed", final, toolFailed: false });
		if (!this.waiting) this.boundary(final);
	}

	boundary(final) {
		this.send({ type: "boundary.reached", final });
		this.store();
	}

	raise(severity, more = { type: "advice.raised" }) {
		const draft = { text: `point ${this.points++}`, severity, model: "m", raisedAt: 0 };
		this.send({ ...more, run: this.started.at(-1), draft });
	}

	review(...severities) {
		for (const severity of severities) this.raise(severity);
		this.send({ type: "run.ended", run: this.started.at(-1), proseChars: 0 });
	}

	fire(name) {
		const { owner, delay } = [...this.timers.values()].find(({ delay }) => delay === name);
		this.send({ type: "timer.fired", owner, delay });
	}
}

function tooManyNotes() {
	const story = new Story({ hold: "off" }, { maxNotesPerUpdate: 50 });
	story.turn();
	story.review(...Array(31).fill("concern"));
	story.turn();
	for (let nits = 0; nits < 40; nits++) story.raise("nit");
	story.raise("concern", { type: "advice.updated", target: story.world.open[0].id, mayFollowUp: true });
	return story;
}

function displacedOnItsWay() {
	const story = new Story({ beforeCommit: "pending", risky: RISKY }, { maxNotesPerUpdate: 1 });
	story.turn();
	story.send({ type: "turn.started" });
	story.raise("concern");
	const call = { id: "c", risk: "a commit", fingerprint: "c", isNested: true, commits: "only" };
	story.send({ type: "call.proposed", call });
	story.fire("risky");
	story.raise("blocker");
	return story;
}

function immuneAndUnattended() {
	const story = new Story(UNATTENDED);
	for (let answers = 0; answers < 2; answers++) {
		story.turn(true);
		story.review("concern");
		story.boundary(true);
	}
	return story;
}

function leftAfterGivingUp() {
	const story = new Story(UNATTENDED);
	story.turn(true);
	story.fire("cap");
	story.send(restoration(story));
	return story;
}

function lostNews() {
	const story = new Story({ watchByDefault: false });
	story.send({ type: "primary.settled" });
	for (const type of ["user.choseMode", "mode.switched"]) story.send({ type, choice: { tier: "low", profile: null } });
	const plan = {
		...consultPlan(story.world.policy),
		model: "m",
		purpose: "role",
		advisor: "@search",
		background: true,
	};
	story.send({ type: "task.reported", task: story.send({ type: "task.requested", plan }).reply.id });
	story.review();
	story.send({ type: "user.prompted" });
	story.store({ conclusive: true, lose: true });
	return story;
}

export const RARE = [tooManyNotes, displacedOnItsWay, immuneAndUnattended, leftAfterGivingUp, lostNews].map((tell) => {
	const story = tell();
	story.send({ type: "session.closed" });
	return story;
});
