import { describe, expect, test } from "vitest";
import { sentenceFor } from "../../src/effects/trace/words.ts";
import { consultPlan } from "../../src/machines/auto-consult.ts";
import { edgesOf } from "../../src/machines/kernel.ts";
import { CHARTS } from "../../src/machines/state.ts";
import { Recorder, steerThenAside } from "./recorder.ts";

const untimed = (text: string) => text.replace(/^Mar 04 09:\d\d:\d\d, /gm, "");

describe("a note's life", () => {
	test("is told from raising to receipt, with times and turns", () => {
		const life = steerThenAside().why("n2");
		expect(life).toMatch(/^Mar 04 09:00:\d\d, after turn 1\n {2}Raised/m);
		expect([...new Set(untimed(life).split("\n"))]).toEqual([
			"n2, a concern from default: no migration",
			"after turn 1",
			"  Raised by review r1.",
			"  Deferred until that review completes.",
			"  Review r1 completed.",
			"  Held until the next review confirms it, because it would interrupt the working agent.",
			"after turn 2",
			"  Offered to review r3 to reconfirm.",
			"  Reconfirmed by review r3, as a concern.",
			"  Review r3 completed.",
			"  Queued to steer, because the agent was working and nothing forbade an interrupt.",
			"after turn 3",
			"  Sent as a steer, between two turns.",
			"  Delivered: its message is on the session's branch.",
			"  Open, until its advisor closes it or you mark it.",
		]);
	});

	test("is the latest note's by default, and names the immunity that made it an aside", () => {
		const life = steerThenAside().why();
		expect(life).toMatch(/^n6, a concern from default: no rollback/);
		expect(life).toContain("Queued as an aside, because 2 immune turns were left");
		expect(life).toContain("See also /advisor why n2.");
	});

	test("says why it was dropped", () => {
		const session = new Recorder({}, { maxNotesPerUpdate: 1 });
		session.turn();
		session.review(["nit: small", "concern: large"]);
		session.turn();
		session.review();
		expect(session.why("n2")).toContain("Dropped, because the review's allowance was full and n3 outranks it.");
		expect(session.why("3")).toContain("Dropped, because review r4 did not reconfirm it.");
	});

	test("is told apart from a review that was skipped, and from an expiry of history", () => {
		const session = new Recorder();
		session.turn();
		session.send({ type: "run.prepared", run: "r1", observations: 0, agentChars: 0 });
		session.turn();
		session.send({ type: "history.expired", advisor: "default", reason: "coldCache" });
		session.review();
		expect(session.why("r1")).toMatch(/Skipped, because the agent had done nothing that an advisor is shown.$/);
		expect(session.why("r2")).toMatch(/swapped for the brief, because the provider's cache had gone cold.*Completed/s);
	});

	test("says why a blocker did not wake the agent", () => {
		const session = new Recorder({ wakesPerPrompt: 0 });
		session.turn(true);
		session.review(["blocker: tests fail"]);
		expect(session.why()).toContain("the agent had finished, and advice had used up limits.wakesPerPrompt");
	});

	test("goes on through a reload, and so does the count of turns", () => {
		const session = new Recorder();
		session.turn(true);
		session.review(["nit: small"]);
		session.restart();
		session.send({ type: "user.prompted" });
		session.send({ type: "receipts.checked", found: [], conclusive: true });
		session.turn(true);
		session.send({ type: "user.dismissed" });
		expect(untimed(session.why("n2"))).toMatch(/Raised.*Restored.*never reached.*after turn 2\n {2}You dismissed it/s);
	});

	test("admits that its beginning was rotated away", () => {
		const session = new Recorder();
		session.turn();
		session.review(["concern: no migration"]);
		session.text = "";
		session.newSegment();
		session.turn();
		expect(session.why("n2")).toMatch(/no migration\nIts beginning is not in this journal.\n.*\n.*Offered/);
	});

	test("names a guard and a state that it has no words for as the journal does", () => {
		const session = steerThenAside();
		session.text = session.text.replaceAll("mustHold", "moonIsFull").replaceAll("pending.held", "pending.parked");
		expect(session.why("n2")).toContain("Moved to pending.parked, because moonIsFull held.");
	});

	test("holds no control characters, whatever the note did", () => {
		const life = steerThenAside("\u0007red \u001b[31malert\nsecond line").why("n2");
		expect(life.split("\n")[0]).toBe("n2, a concern from default: red alert second line");
	});
});

test("refused notes are explained, by default if one is the latest", () => {
	const session = new Recorder({}, { maxNotesPerUpdate: 1 });
	session.turn();
	session.review(["nit: LGTM", "nit: one", "nit: one", "nit: two"]);
	expect(session.why()).toMatch(/^A refused nit from default: two\n.*\n.*used up maxNotesPerUpdate/);
	expect(session.why("refused")).toMatch(/LGTM.*nothing to say.*: one.*same words.*: two/s);
});

test("an id that the journal lacks gets the ones that it has", () => {
	expect(steerThenAside().why("n99")).toBe("The journal has no note or run n99. Its latest notes are n2, n6.");
});

test("a note that ended before the journal begins still has its fate", () => {
	const session = steerThenAside();
	session.text = "";
	expect(session.why("n2")).toBe("n2 was delivered, but how is not in this journal: no migration");
});

describe("a run", () => {
	test("says what made it due, and what it raised", () => {
		expect(steerThenAside().why("r1")).toMatch(/Started, because maxBehind turns were unseen.*Raised n2.*Completed/s);
	});

	test("that failed gives the cause", () => {
		const session = new Recorder();
		const plan = { ...consultPlan(session.state.ledger.policy, "pipe"), model: "scripted/expert" };
		const { id: run = "" } = session.send({ type: "run.requested", plan });
		session.send({ type: "run.errored", run, failure: { cause: "401 bad key", transient: false } });
		expect(session.why(run)).toMatch(/^r1, a consult by consultant on scripted\/expert.*Failed: 401 bad key$/s);
	});

	test("that reports leads to its report", () => {
		const session = new Recorder();
		const plan = consultPlan(session.state.ledger.policy, "steer");
		const { id: run = "" } = session.send({ type: "run.requested", plan });
		const report = { text: "use a lock", severity: "concern", model: "m", raisedAt: 0 } as const;
		session.send({ type: "run.ended", run, proseChars: 10, report });
		session.turn();
		expect(session.why(run)).toContain("Its report is note n2.");
		expect(session.why("n2")).toMatch(/^n2, a report from consultant: use a lock.*You asked for it.*Delivered/s);
	});
});

test("a role's task is told by its runs, also one that never left the queue", () => {
	const session = new Recorder();
	const plan = {
		...consultPlan(session.state.ledger.policy),
		purpose: "role",
		name: "search",
		model: "m",
		background: true,
	} as const;
	const [first = "", second = ""] = [1, 2].map(() => session.send({ type: "task.requested", plan }).id);
	session.send({ type: "task.aborted", task: second });
	session.send({ type: "run.ended", run: "r2", proseChars: 1 });
	session.newSegment();
	session.send({ type: "task.messaged", task: first, background: false });
	expect(session.why(first)).toMatch(/^r2, a role run by search on m.*Completed.*r5, a role run by search.*Started/s);
	expect(session.why(second)).toMatch(/^r4, a role run by search.*Queued.*Cancelled by whoever started it/s);
});

test.for([
	["note", "hold-reconfirm"],
	["note", "delivery"],
	["call", "risky-call"],
	["outcome", "follow-through"],
	["run", "run"],
] as const)("every transition of a %s has words of its own", ([kind, chart]) => {
	const line = { event: {}, facts: {}, reply: {}, effects: [] };
	const sentences = edgesOf(CHARTS[chart]).map((edge) => sentenceFor(kind, edge, { line } as never));
	expect(sentences.filter((sentence) => /^(Moved to|Stayed in) /.test(sentence))).toEqual([]);
});

describe("no review is running", () => {
	test("because none is due yet", () => {
		const session = new Recorder({}, { maxBehind: 3 });
		expect(session.why("review")).toContain("there is nothing that it has not seen");
		session.turn();
		expect(session.why("review")).toContain(
			"with 1 turn unseen. One starts at 3 unseen turns (maxBehind, not counting turns that only read)",
		);
	});

	test("because the last one failed", () => {
		const session = new Recorder();
		session.turn();
		expect(session.why("review")).toBe("default is reviewing now, in r1.");
		session.send({ type: "run.errored", run: "r1", failure: { cause: "401", transient: false } });
		expect(session.why()).toMatch(/^No note has been raised.*last review failed \(401\). It tries again at your next/s);
	});

	test("because of a switch, a missing model or the budget", () => {
		const session = new Recorder();
		session.send({ type: "user.paused" });
		expect(session.why("review")).toContain("paused. /advisor resume");
		expect(new Recorder({ watchByDefault: false }).why("review")).toContain("the settings keep watchers off");
		expect(new Recorder({}, { models: [] }).why("review")).toContain("none of its models is available");
		expect(new Recorder({ sessionUsd: 0 }).why("review")).toContain("limits.sessionUsd");
	});
});
