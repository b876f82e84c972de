/** Each file in scenarios/ is a story: what happens on the left, and what comes of it on the right. `-u` rewrites the right. */
import { readdirSync, readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { describeVerdict } from "../../src/machines/verdict-view.ts";
import { viewOf } from "../../src/machines/views.ts";
import { Session } from "./session.ts";
import { restoration } from "./simulate.ts";

const FOLDER = new URL("scenarios/", import.meta.url);

function endTurn(session, final, assessment = {}) {
	session.send({ type: "turn.started" });
	session.send({ type: "turn.ended", outcome: "completed", final, toolFailed: false, ...assessment });
	session.boundary = { type: "boundary.reached", final };
}

/** The host goes on from a boundary as soon as it is not made to wait. */
function goOn(session) {
	const { boundary } = session;
	if (boundary && !session.waiting) {
		session.boundary = undefined;
		if (!session.send(boundary).deliveries[0]?.addsTurn && boundary.final) session.send({ type: "primary.settled" });
	}
	session.store();
}

function advise(session, run, severity, text, target) {
	session.send({ type: "advice.raised", run, target, draft: { text, severity, model: "m", raisedAt: 0 } });
}

const STEPS = [
	[/^given (.*)/, (session, json) => session.configure(...JSON.parse(json))],
	[/^user prompts/, (session) => session.send({ type: "user.prompted" })],
	[
		/^user presses Escape/,
		(session) => {
			session.boundary = undefined;
			for (const type of ["primary.aborted", "primary.settled"]) session.send({ type });
		},
	],
	[/^user dismisses (\w+)/, (session, note) => session.send({ type: "user.dismissed", note })],
	[/^user delivers (\w+)/, (session, note) => session.send({ type: "user.delivered", note })],
	[/^user marks (\w+) (\w+)/, (session, note, outcome) => session.send({ type: "user.marked", note, outcome })],
	[
		/^(\w+) closes (\w+) as (\w+)/,
		(session, run, target, outcome) => session.send({ type: "advice.closed", run, target, outcome }),
	],
	[/^user reloads/, (session) => session.send(restoration(session))],
	[/^the process is about to exit/, (session) => session.send({ type: "session.draining" })],
	[/^primary ends a turn/, (session) => endTurn(session, false)],
	[/^primary edits/, (session) => endTurn(session, false, { wrote: true })],
	[
		/^primary commits/,
		(session) => {
			const call = { id: `c${session.log.length}`, risk: "a commit", fingerprint: "commit", commits: "only" };
			session.send({ type: "call.proposed", call });
		},
	],
	[/^user asks for a check/, (session) => session.send({ type: "user.askedForReview", change: {} })],
	[
		/^(\w+) takes on (\d+) changed/,
		(session, run, files) => {
			const change = { isAsked: viewOf(session.state).check.isAsked, files: +files };
			session.send({ type: "run.prepared", run, observations: 1, agentChars: 1, change });
		},
	],
	[/^primary only reads/, (session) => endTurn(session, false, { onlyRead: true })],
	[/^primary loops/, (session) => endTurn(session, false, { onlyRead: true, signals: ["loop"] })],
	[
		/^primary calls "(.*)"/,
		(session, fingerprint) => {
			session.send({ type: "call.proposed", call: { id: `c${session.log.length}`, risk: "harm", fingerprint } });
			session.weigh();
		},
	],
	[
		/^user chooses mode (\w+)/,
		(session, tier) => {
			const choice = { tier: tier === "off" ? null : tier, profile: null };
			for (const type of ["user.choseMode", "mode.switched"]) session.send({ type, choice });
		},
	],
	[
		/^primary starts a (\w+) in the background/,
		(session, name) => {
			const plan = { purpose: "role", advisor: `@role:${name}`, name, timeoutMs: 0, background: true };
			session.send({ type: "task.reported", task: session.send({ type: "task.requested", plan }).reply.id });
		},
	],
	[/^primary fetches (\w+)/, (session, task) => session.send({ type: "task.reported", task })],
	[
		/^user answers (yes|no)/,
		(session, answer) => session.send({ type: "user.decidedCall", call: session.call, allow: answer === "yes" }),
	],
	[/^the copy (is whole|falls short)/, (session, how) => session.save(how === "falls short")],
	[/^user asks for an undo/, (session) => session.send({ type: "user.askedToUndo", copy: "k1" })],
	[
		/^the preview finds (\d+) missing and (\d+) changed/,
		(session, missing, changed) => session.send({ type: "copy.previewed", missing: +missing, changed: +changed }),
	],
	[
		/^user (agrees|declines)/,
		(session, word) => session.send({ type: "user.decidedUndo", restore: word === "agrees" }),
	],
	[/^the files are back/, (session) => session.send({ type: "copy.restored", summary: "data/ is back.", at: 0 })],
	[/^user allows/, (session) => session.send({ type: "user.allowedCall" })],
	[/^primary answers/, (session) => endTurn(session, true)],
	[/^(\w+) advises (\w+) "(.*)"/, advise],
	[
		/^(\w+) reconfirms (\w+)/,
		(session, run, id) => advise(session, run, "nit", session.world.notes.find((note) => note.id === id).text, id),
	],
	[/^(\w+) completes/, (session, run) => session.send({ type: "run.ended", run, proseChars: 0 })],
	[
		/^(\w+) fails with (\d+)/,
		(session, run, cause) => session.send({ type: "run.errored", run, failure: { cause, transient: cause !== "401" } }),
	],
	[
		/^the (\w+) timer fires/,
		(session, name) =>
			session.send({
				type: "timer.fired",
				delay: name,
				owner: [...session.timers.values()].find(({ delay }) => delay === name).owner,
			}),
	],
];

function outcomes({ was, world, effects, reply, deliveries, state }) {
	const placeIn = ({ notes, closed }, id) => {
		const note = notes.find((candidate) => candidate.id === id);
		return note
			? `${note.place}${note.unconfirmed ? " (unconfirmed)" : ""}`
			: closed.find((candidate) => candidate.id === id)?.fate;
	};
	const moved = [...new Set([...was.notes, ...world.notes].map(({ id }) => id))].filter(
		(id) => placeIn(was, id) !== placeIn(world, id),
	);
	const reconfirming = (pending) =>
		pending.filter((note) => note.awaitsReconfirm).map(({ id }) => `, reconfirming ${id}`);
	return [
		...(reply.verdict && reply.verdict !== "accepted" ? [reply.verdict] : []),
		...moved
			.filter((id) => !/sent|delivered/.test(placeIn(world, id)))
			.map((id) => `${id} ${placeIn(world, id).replace(/^(steer|aside)/, "awaits $1")}`),
		...deliveries.flatMap(({ notes }) => notes.map(({ id, channel }) => `sends ${id} as ${channel}`)),
		...deliveries.flatMap(({ news = [] }) => news.map(({ id, status }) => `tells of ${id}, ${status}`)),
		...world.open.filter(({ id }) => !was.open.some((note) => note.id === id)).map(({ id }) => `${id} open`),
		...world.marks
			.filter((mark) => !was.marks.includes(mark))
			.map(({ id, outcome, by }) => `${id} ${outcome}, says the ${by}`),
		...(world.immune && !was.immune
			? [`immune for ${state.instances["immune-turns"].snapshot.context.turnsLeft}`]
			: []),
		...effects.flatMap(({ type, run, plan, pending, delay, ms, outcome, note, cause, overwrites, verdict }) => {
			if (type === "showVerdict") return `"${describeVerdict(verdict)}"`;
			if (type === "askAboutCall" || type === "askAboutCopy") return "the user is asked";
			if (type === "saveCall") return "its targets are copied";
			if (type === "restoreCopy") return overwrites ? "all is restored" : "what is missing is restored";
			if (type === "endUndo") return `the undo ends as ${outcome}`;
			if (type === "settleCall" && cause)
				return `the call ${outcome === "run" ? "runs" : `is ${outcome}`}, as ${cause}`;
			if (type === "settleCall")
				return outcome === "run" ? "the call runs" : `the call is ${outcome}${note ? ` with ${note.id}` : ""}`;
			if (type === "abortPrimary") return "primary is stopped";
			if (type === "startRun" && plan.task) return `${run} works on ${plan.task}`;
			if (type === "startRun") return `review ${run} starts${reconfirming(pending).join("")}`;
			if (type === "startTimer" && ["retry", "backoff", "cap"].includes(delay)) return `${delay} in ${ms / 1000} s`;
			return { holdPrimary: "primary waits", releasePrimary: "primary goes on", notify: "notice" }[type] ?? [];
		}),
	];
}

function play(story) {
	const session = new Session();
	const lines = story.split("\n").map((line) => {
		const action = line.split("→")[0].trim();
		if (!action || action.startsWith("#")) return line;
		const [pattern, step] = STEPS.find(([candidate]) => candidate.test(action));
		const from = session.log.length;
		for (let times = Number(/×(\d+)/.exec(action)?.[1] ?? 1); times > 0; times--) {
			step(session, ...pattern.exec(action).slice(1));
			goOn(session);
		}
		const results = session.log.slice(from).flatMap(outcomes);
		return results.length > 0 ? `${action.padEnd(44)}→ ${results.join("; ")}` : action;
	});
	return lines.join("\n");
}

test.for(readdirSync(FOLDER))("%s", async (name) => {
	await expect(play(readFileSync(new URL(name, FOLDER), "utf8"))).toMatchFileSnapshot(`scenarios/${name}`);
});
