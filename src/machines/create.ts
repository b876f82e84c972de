import type { Reply } from "./effects.ts";
import type { CarriedNote, Event, Message } from "./events.ts";
import { MOST_OPEN_NOTES } from "./follow-through.ts";
import { toClosed } from "./ledger.ts";
import { NO_BACKLOG } from "./review-steps.ts";
import { type State, snapshotsOf, spawn } from "./state.ts";
import { type FollowedNote, isFollowed, isFromWatcher, type Note, type Task } from "./vocabulary.ts";

/** Adds the charts that an event calls for to the draft state, and returns the first thing that each must hear. */
export function create(state: State, reply: Reply, event: Event | Message): Message[] {
	const { instances, ledger } = state;
	const addNote = (chart: "hold-reconfirm" | "delivery", content: CarriedNote): void => {
		const { id, advisor } = content.note;
		instances[id] = spawn(chart, id, { note: id, advisor }, content);
	};
	const addTask = ({ id, plan }: Pick<Task, "id" | "plan">): void => {
		instances[id] = spawn("task", id, { task: id }, { id, plan });
	};
	const follow = ({ id: note, advisor, severity, gist }: FollowedNote): void => {
		const id = `outcome:${note}`;
		instances[id] ??= spawn("follow-through", id, { note }, { id: note, advisor, severity, gist });
	};
	const open = (notes: typeof ledger.closed, restored: boolean): Message[] =>
		notes
			.filter((note) => isFollowed(note) && !ledger.marks.some(({ id }) => id === note.id))
			.slice(-MOST_OPEN_NOTES)
			.map((note) => {
				follow(note);
				return { type: "note.opened", note: note.id, restored };
			});
	const addVerdict = (change?: { base?: string }): Message[] => {
		// Notes that wait in the inbox go out with this prompt, and so belong to its work.
		const waiting = snapshotsOf(state, "delivery").map(({ context }) => Number(context.note.id.slice(1)));
		const firstNote = Math.min(ledger.seq + 1, ...(change ? [] : waiting));
		const context = {
			...change,
			isAsked: change !== undefined,
			firstNote,
			reviews: [],
			wrote: false,
			isChecked: false,
		};
		const name = change ? "verdict:asked" : "verdict:prompt";
		// The verdict on the prompt before may still wait for its review.
		let id = name;
		for (let number = 2; instances[id]; number++) id = `${name}-${number}`;
		instances[id] = spawn("verdict", id, {}, context);
		return [{ type: "verdict.wanted" }];
	};
	const isWatched = (): boolean => snapshotsOf(state, "review-cycle").some(({ value }) => value !== "suspended");
	const followsWork = (): boolean =>
		snapshotsOf(state, "verdict").some(
			(verdict) => !verdict.context.isAsked && !verdict.matches({ checking: "overtaken" }),
		);
	switch (event.type) {
		case "user.askedForReview":
			return event.change && !instances["verdict:asked"] ? addVerdict(event.change) : [];
		// A note or another extension can start a run too.
		case "turn.started":
			return followsWork() || !(isWatched() || ledger.policy.owesResult) ? [] : addVerdict();
		case "note.delivered":
			return open(
				ledger.closed.filter(({ id }) => id === event.note),
				false,
			);
		case "user.marked": {
			const pending: Note | undefined = instances[event.note]?.snapshot.context.note;
			const note = pending ? toClosed(pending, "delivered") : ledger.closed.find(({ id }) => id === event.note);
			if (note) follow(note);
			return [];
		}
		case "user.restored": {
			const { content } = event;
			const fates = ledger.closed.filter(({ id }) => id === content.id).map(({ fate }) => fate);
			if (fates.length === 0 || fates.includes("delivered")) return [];
			reply.verdict = "go";
			addNote("delivery", { note: content });
			return [{ type: "note.returned", note: content.id }];
		}
		case "run.requested": {
			const id = `r${ledger.seq}`;
			const context = { id, plan: event.plan, requests: 0, rounds: 0, toolCalls: 0, notesCharged: 0, retries: 0 };
			instances[id] = spawn("run", id, { run: id }, context);
			reply.id ??= id;
			return [{ type: "run.created", run: id, advisor: event.plan.advisor, task: event.plan.task }];
		}
		case "call.proposed": {
			const { call } = event;
			const id = `call:${ledger.calls}`;
			instances[id] = spawn("risky-call", id, { call: call.id }, { call, reviews: [] });
			reply.id = id;
			return [];
		}
		case "task.requested": {
			const id = `s${ledger.seq}`;
			addTask({ id, plan: event.plan });
			reply.id = id;
			return [{ type: "task.created", task: id }];
		}
		case "note.proposed": {
			const id = `n${ledger.seq}`;
			// A consult's report is neither deferred nor held.
			addNote(isFromWatcher(event.content) ? "hold-reconfirm" : "delivery", {
				note: { id, ...event.content },
				run: event.run,
			});
			reply.id = id;
			return [{ type: "note.accepted", note: id, run: event.run, charged: event.charged, against: event.against }];
		}
		case "note.released":
			addNote("delivery", event.content);
			return [];
		case "note.recalled":
			addNote("hold-reconfirm", event.content);
			return [];
		case "user.prompted":
			for (const { context } of snapshotsOf(state, "review-cycle")) {
				const { id: advisor, triggers, midPauseMs: quietMs } = context.spec;
				const id = `pause:${advisor}`;
				if (triggers.includes("mid_pause")) instances[id] ??= spawn("mid-pause", id, { advisor }, { advisor, quietMs });
			}
			return addVerdict();
		case "session.restored": {
			const over = new Set(ledger.closed.map((note) => note.id));
			const notes = event.snapshot.notes.filter((note) => !over.has(note.id));
			for (const note of notes) addNote("delivery", { note });
			const tasks = event.snapshot.tasks.filter(({ id }) => !instances[id]);
			for (const task of tasks) addTask(task);
			return [
				...notes.map(({ id }) => ({ type: "note.restored", note: id }) as const),
				...tasks.map(({ id, status, unread }) => ({ type: "task.restored", task: id, status, unread }) as const),
				...open(ledger.closed, true),
			];
		}
		case "config.loaded": {
			const gone = snapshotsOf(state, "review-cycle")
				.map(({ context }) => context.spec.id)
				.filter((advisor) => !event.advisors.some((spec) => spec.id === advisor));
			for (const spec of event.advisors) {
				const address = { advisor: spec.id };
				const [cycle, health] = [`review:${spec.id}`, `health:${spec.id}`];
				instances[cycle] ??= spawn("review-cycle", cycle, address, { spec, backlog: NO_BACKLOG, refusals: 0 });
				instances[health] ??= spawn("model-health", health, address, {
					...address,
					reviews: 0,
					resets: 0,
					emptyReviews: 0,
				});
			}
			return [
				...gone.map((advisor) => ({ type: "advisor.removed", advisor }) as const),
				...event.advisors.map((spec) => ({ type: "advisor.configured", advisor: spec.id, spec }) as const),
			];
		}
		default:
			return [];
	}
}
