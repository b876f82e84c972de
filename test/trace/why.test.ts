import { describe, expect, test } from "vitest";
import { sentenceFor } from "../../src/effects/trace/words/sentences.ts";
import { consultPlan } from "../../src/machines/auto-consult.ts";
import { edgesOf } from "../../src/machines/kernel.ts";
import { NO_USAGE } from "../../src/machines/ledger.ts";
import { CHARTS } from "../../src/machines/state.ts";
import { checkedThenNot, Recorder, steerThenAside } from "./recorder.ts";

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
	["gate", "commit-gate"],
	["undo", "undo"],
	["run", "run"],
	["verdict", "verdict"],
] as const)("every transition of a %s has words of its own", ([kind, chart]) => {
	const line = { event: {}, facts: {}, reply: {}, effects: [] };
	// An undo that is refused at once has no story.
	const edges = edgesOf(CHARTS[chart]).filter(({ on, guard }) => on !== "user.askedToUndo" || !guard);
	const sentences = edges.map((edge) => sentenceFor(kind, edge, { line } as never));
	expect(sentences.filter((sentence) => /^(Moved to|Stayed in) /.test(sentence))).toEqual([]);
});

describe("a stranded note names the cause", () => {
	const FAILURE = { cause: "401 bad key", transient: false };
	test.for([
		[{ type: "user.paused" }, "you had paused the advisor"],
		[{ type: "user.switched", on: false }, "you had switched the advisor off"],
		[{ type: "user.switchedAdvisor", advisorId: "default", on: false }, "you had switched default off"],
		[{ type: "run.errored", run: "r3", failure: FAILURE }, "the last review had failed (401 bad key)"],
		[{ type: "session.closed" }, "the session was closing"],
	] as const)("after %o", ([event, cause]) => {
		const session = new Recorder();
		session.turn();
		session.review(["concern: no migration"]);
		session.turn(true);
		session.send(event);
		expect(session.why("n2")).toContain(`Put in the inbox unconfirmed, because the agent was at rest and ${cause}.`);
	});

	test("after the spending cap", () => {
		const session = new Recorder({ sessionUsd: 1 });
		session.turn();
		session.review(["concern: no migration"], "default", { ...NO_USAGE, usd: 2 });
		session.turn(true);
		expect(session.why("n2")).toContain("at rest and the spending limit was reached (limits.sessionUsd).");
	});
});

describe("a risky call", () => {
	const RISKY = { risky: { mode: "review", waitMs: 20_000, askMs: 60_000 } } as const;

	test("cancels a review, and the story of that review's note says so", () => {
		const session = new Recorder(RISKY);
		session.turn();
		session.raise("nit: a typo");
		session.propose();
		session.review();
		expect(session.why("n2")).toMatch(
			/Deferred.*Review r1 was cancelled, because a risky call came that it had not seen\. That does not release the note\..*Review r3 completed/s,
		);
	});

	test("that a queued blocker refused waited for no review", () => {
		const session = new Recorder({ ...RISKY, hold: "off" });
		session.turn();
		session.review(["blocker: keep data/"]);
		session.propose();
		expect(session.why("c1")).toMatch(
			/Blocker n2, which was already waiting to be sent, stood against it.*did not run/s,
		);
		expect(session.why("c1")).not.toMatch(/made to wait/);
	});

	test("is not said to have drawn no blocker, when one was refused", () => {
		const session = new Recorder(RISKY);
		session.propose();
		session.send({ type: "run.errored", run: "r1", failure: { cause: "529", transient: true } });
		session.raise("blocker: keep data/");
		session.send({ type: "timer.fired", owner: "r1", delay: "retry" });
		session.review();
		expect(session.why("c1")).toContain("Review r1 saw it. Its blocker did not count, and was refused because its");
		expect(session.why("c1")).not.toContain("raised no blocker");
	});

	test("that is refused three times stops the agent, which has then not finished", () => {
		const session = new Recorder({ ...RISKY, headless: true });
		for (const target of ["a", "b", "c"]) {
			session.propose(target);
			session.review([`blocker: keep ${target}`]);
		}
		session.send({ type: "receipts.checked", found: ["n2", "n4", "n6"], conclusive: true });
		session.turn();
		session.send({ type: "primary.settled" });
		session.review(["nit: late"]);
		expect(session.why("c3")).toContain("The limit of three refusals for one prompt was reached");
		expect(session.why("n6")).toContain("still open, after three refused calls had stopped the agent.");
		expect(session.why("n8")).toContain("Put in the inbox, because three refused calls had stopped the agent.");
		expect(session.why("n6") + session.why("n8")).not.toContain("finished");
	});
});

test("a commit tells which note it waited for, that it was refused with it, and why the next one ran", () => {
	const session = new Recorder({ beforeCommit: "pending", risky: { mode: "review", waitMs: 20_000, askMs: 0 } });
	const commit = (id: string) =>
		session.send({ type: "call.proposed", call: { id, risk: "git commit", fingerprint: "c", commits: "only" } });
	session.turn();
	session.review(["concern: no migration"]);
	session.turn();
	commit("first");
	session.review(["concern: no migration"]);
	commit("second");
	expect(session.why("c1")).toMatch(/had not heard note n2.*Review r3 completed.*did not run, because note n2 still/s);
	expect(session.why("n2")).toMatch(/A commit came before the agent had heard it.*that call's result/s);
	expect(session.why("n2")).not.toContain("blocker");
	expect(session.why("c2")).toMatch(/the commit before it had been refused.*It ran/s);
});

describe("a verdict", () => {
	test("is told with the review that gave it", () => {
		expect(new Recorder().why("verdict")).toMatch(/^This journal has no verdict yet/);
		const session = checkedThenNot();
		expect([...new Set(untimed(session.why("v1")).split("\n"))]).toEqual([
			"v1, the verdict on the work for a prompt",
			"after turn 1",
			"  The agent's last turn ended, so its work was due for a check.",
			"  Review r1 was given the change to 2 files.",
			"  Review r1 answered.",
			"  Checked 2 files: nothing found.",
		]);
	});

	test("says why work was not checked", () => {
		const session = checkedThenNot();
		expect(session.why("verdict")).toMatch(
			/^v2, .*Review r2 failed \(401 bad key\)\..*Not checked: the provider refused the key\.$/s,
		);
		expect(session.why()).toContain("See also /advisor why verdict.");
		expect(session.why("2")).toMatch(/^r2, /);
	});

	test("that the user asked for keeps its notes for them, and blames no preset", () => {
		const session = new Recorder();
		session.send({ type: "user.askedForReview", change: {} });
		const change = { isAsked: true, files: 1 };
		session.send({ type: "run.prepared", run: "r1", observations: 1, agentChars: 900, change });
		session.review(["concern: no test"]);
		expect(session.why("n2")).toContain("Put in the inbox, because it came from the review that you asked for");
		expect(session.why("v1")).toMatch(/that you asked about.*Checked 1 file: 1 concern waiting\.$/s);
	});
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
