/** Sessions that random moves seldom reach, so that each reason is tested at least once. */
import { consultPlan } from "../../src/machines/auto-consult.ts";
import { Session } from "../charts/session.ts";

const TURN = { type: "turn.ended", outcome: "completed", final: false, toolFailed: false };
const RISKY = { risky: { mode: "review", waitMs: 20_000, askMs: 60_000 } };
const ONE = [{ maxBehind: 1 }];

function play(policy, advisors, moves) {
	const session = new Session(policy, advisors);
	session.send({ type: "user.prompted" });
	moves(session);
	session.send({ type: "session.closed" });
	return session;
}

/** Each review in flight raises one note, and completes. */
function raise(session, severity) {
	for (const run of [...session.running.keys()]) {
		const draft = { text: `point of ${run}`, severity, model: "m", raisedAt: 0 };
		session.send({ type: "advice.raised", run, draft });
		session.send({ type: "run.ended", run, proseChars: 0 });
	}
}

function holdNotes(session) {
	session.send(TURN);
	raise(session, "concern");
}

function strandedBy(policy, advisors) {
	return play({}, ONE, (session) => {
		holdNotes(session);
		session.configure(policy, advisors);
		session.send({ type: "primary.settled" });
	});
}

export const RARE_SESSIONS = [
	strandedBy({ watchByDefault: false }, ONE),
	strandedBy({}, [{ models: [] }]),
	// One event starts the reviews of two advisors that each hold a note.
	play({}, [...ONE, { id: "b", name: "b", maxBehind: 1 }], (session) => {
		holdNotes(session);
		session.send(TURN);
	}),
	play(RISKY, ONE, (session) => {
		for (const id of ["p", "q", "r"]) {
			session.send({ type: "call.proposed", call: { id, risk: "harm", fingerprint: id } });
			session.weigh();
			raise(session, "blocker");
		}
		session.send(TURN);
		raise(session, "nit");
	}),
	play({ ...RISKY, beforeCommit: "pending" }, ONE, (session) => {
		holdNotes(session);
		for (const id of ["p", "q"])
			session.send({ type: "call.proposed", call: { id, risk: "a commit", fingerprint: "c", commits: "only" } });
	}),
	play({ consult: { model: "c", onDone: true, whenStuck: 0, timeoutMs: 0 } }, ONE, (session) => {
		session.send({ type: "run.requested", plan: consultPlan(session.world.policy, "done") });
		session.configure({}, ONE);
	}),
];
