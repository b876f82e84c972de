import type { Reply } from "./effects.ts";
import type { Event, Message } from "./events.ts";
import { MOST_OPEN_NOTES } from "./follow-through.ts";
import { toClosed } from "./ledger.ts";
import { type State, snapshotsOf, spawn } from "./state.ts";
import { type FollowedNote, isFollowed, type Note, type Task } from "./vocabulary.ts";

/** Adds the charts that an event calls for to the draft state, and returns the first thing that each must hear. */
export function create(state: State, reply: Reply, event: Event | Message): Message[] {
	const { instances, ledger } = state;
	const addNote = (note: Note, run?: string): void => {
		instances[note.id] = spawn("hold-reconfirm", note.id, { note: note.id, advisor: note.advisor }, { note, run });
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
	switch (event.type) {
		case "note.delivered":
			return open(
				ledger.closed.filter(({ id }) => id === event.note),
				false,
			);
		case "user.marked": {
			const pending = snapshotsOf(state, "hold-reconfirm").find(({ context }) => context.note.id === event.note);
			const note = pending
				? toClosed(pending.context.note, "delivered")
				: ledger.closed.find(({ id }) => id === event.note);
			if (note) follow(note);
			return [];
		}
		case "user.restored": {
			const { content } = event;
			const fates = ledger.closed.filter(({ id }) => id === content.id).map(({ fate }) => fate);
			if (fates.length === 0 || fates.includes("delivered")) return [];
			reply.verdict = "go";
			addNote(content);
			return [{ type: "note.returned", note: content.id }];
		}
		case "run.requested": {
			const id = `r${ledger.seq}`;
			const context = { id, plan: event.plan, requests: 0, rounds: 0, toolCalls: 0, notesCharged: 0 };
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
			addNote({ id, ...event.content }, event.run);
			reply.id = id;
			return [{ type: "note.accepted", note: id, run: event.run, charged: event.charged, against: event.against }];
		}
		case "session.restored": {
			const over = new Set(ledger.closed.map((note) => note.id));
			const notes = event.snapshot.notes.filter((note) => !over.has(note.id));
			for (const note of notes) addNote(note);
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
				const id = `review:${spec.id}`;
				const context = { spec, unseen: 0, inReview: 0, modelIndex: 0, retries: 0, reviews: 0 };
				instances[id] ??= spawn("review-cycle", id, { advisor: spec.id }, context);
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
