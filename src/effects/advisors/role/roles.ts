/** Starts, messages and awaits the tasks of roles. The task chart decides what each request may do. */
import { join } from "node:path";
import { addUsage } from "../../../machines/ledger.ts";
import { survey } from "../../../machines/survey.ts";
import type { RunPlan, Task } from "../../../machines/vocabulary.ts";
import type { App } from "../../app.ts";
import { createFeed } from "../../model/feed.ts";
import { redactorOf } from "../../model/loop.ts";
import { createMemory } from "../../model/memory.ts";
import { redactFields } from "../../model/redact.ts";
import type { Work } from "../runs.ts";
import type { Commit } from "../../runtime.ts";
import { createWorkspace, type Workspace } from "../../ui/roles/workspace.ts";
import { artifactsBase, newFolderName, prune, readBack, writeEvent, writeOpening, writeResult } from "./artifacts.ts";
import { assign, type Request } from "./assignment.ts";
import { type Dossier, performTask } from "./role.ts";
import { type Providers, steeringOf } from "./provider.ts";
import { createRoutes, type Routes } from "./placement.ts";

export interface Roles {
	readonly routes: Routes;
	readonly workspace: Workspace;
	readonly work: Work;
	tasks(): Task[];
	/** Throws if there is no such task. */
	find(id: string): Task & Dossier;
	start(request: Request): Promise<string>;
	/** Steers a task that is running, and continues one that has completed. */
	send(id: string, message: string, background: boolean): Promise<void>;
	/** Resolves when the task is over, or the signal aborts. */
	ended(id: string, signal?: AbortSignal): Promise<void>;
}

export function isOver({ status }: Task): boolean {
	return status !== "queued" && status !== "running";
}

export function createRoles(app: App, providers: Providers): Roles {
	const { runtime, notices } = app;
	const dossiers = new Map<string, Dossier>();
	const pruned = new Set<string>();
	const routes = createRoutes(app, providers);
	const tasks = (): Task[] => survey(runtime.state).tasks;

	/** A full disk costs the artifacts, never the run. */
	function quietly(work: () => unknown): void {
		(async () => work())().catch(notices.crashed);
	}

	function restore({ plan }: Task): Dossier {
		const { task, result, events } = readBack(plan.artifacts ?? "");
		const feed = createFeed();
		for (const { kind, text } of events) feed.add(kind, text);
		return { task, feed, result: { text: "", files: [], ...result } };
	}

	function keepBooks({ event, effects, before }: Commit): void {
		if (event.type === "run.responded") {
			const result = dossiers.get(survey(before).runs.find(({ id }) => id === event.run)?.plan.task ?? "")?.result;
			if (result) result.usage = addUsage(result.usage, event.usage);
		}
		for (const effect of effects) {
			const task = effect.type === "finishRun" && tasks().find(({ id }) => id === effect.plan.task);
			if (effect.type !== "finishRun" || !task) continue;
			const { result } = roles.find(task.id);
			result.error = effect.outcome.status === "failed" ? effect.outcome.cause : undefined;
			quietly(() => writeResult(task.plan.artifacts ?? "", task.status, result));
		}
		const kept = new Set(event.type === "session.closed" ? [] : tasks().map(({ id }) => id));
		for (const [id, { live }] of dossiers) {
			if (!kept.has(id) && dossiers.delete(id)) quietly(() => live?.driver?.dispose?.());
		}
	}

	const roles: Roles = {
		routes,
		tasks,
		workspace: createWorkspace(app, () => roles),
		work: (_app, run) => performTask(app, run, dossiers.get(run.plan.task ?? "")).then(() => ({ proseChars: 0 })),

		find(id) {
			const task = tasks().find((candidate) => candidate.id === id.trim().toLowerCase());
			if (!task)
				throw new Error(
					`${id ? `There is no run "${id}"` : "Name a run"}. This session has: ${
						tasks()
							.map((other) => other.id)
							.join(", ") || "none"
					}.`,
				);
			if (!dossiers.has(task.id)) dossiers.set(task.id, restore(task));
			return { ...task, ...(dossiers.get(task.id) as Dossier) };
		},

		async start(request) {
			const assignment = await assign(app, routes, request);
			const { card, route, settings } = assignment;
			const { task, ...stored } = await redactFields({ task: request.task, card, settings }, redactorOf(app));
			const base = artifactsBase(app);
			const artifacts = join(base, newFolderName());
			const plan: RunPlan = {
				...{
					purpose: "role",
					advisor: `@role:${card.name}`,
					name: card.name,
					artifacts,
					background: request.background,
				},
				model: route?.id ?? [settings.runtime?.provider, settings.runtime?.target].filter(Boolean).join("/"),
				...{ rounds: card.maxTurns, spareRequests: card.finalizeTurns, timeoutMs: card.timeoutMs },
			};
			const { id } = runtime.dispatch({ type: "task.requested", plan });
			if (!id) throw new Error("The session has ended.");
			const feed = createFeed();
			dossiers.set(id, {
				task,
				feed,
				result: { text: "", files: [] },
				live: { assignment, memory: createMemory(), messages: [] },
			});
			quietly(() => writeOpening(artifacts, id, { ...assignment, ...stored }, task));
			feed.subscribe((item) => quietly(() => writeEvent(artifacts, item)));
			feed.subscribe(roles.workspace.redraw);
			const { retentionDays, maxRuns } = app.settings.config.values;
			if (!pruned.has(base))
				quietly(() => prune(base, retentionDays, maxRuns, new Set(tasks().map((other) => other.plan.artifacts))));
			pruned.add(base);
			roles.workspace.redraw();
			return id;
		},

		async send(id, message, background) {
			if (!message.trim()) throw new Error("The message is empty.");
			const [clean = ""] = await redactorOf(app)([message]);
			const task = roles.find(id);
			const { driver, messages, assignment } = task.live ?? {};
			const provider = assignment?.provider;
			const tell = provider && driver && steeringOf(provider, driver);
			const steerable = driver ? tell : provider?.capabilities.steer || provider?.capabilities.followUp;
			// A queued run has sent nothing yet, so the message simply joins its task.
			const able =
				task.status === "completed"
					? provider?.capabilities.resume && driver?.resume
					: task.status !== "running" || steerable;
			if (provider && !able)
				throw new Error(`Runtime provider "${provider.id}" cannot ${isOver(task) ? "continue" : "steer"} a run.`);
			const { verdict } = runtime.dispatch({ type: "task.messaged", task: task.id, background });
			if (!verdict)
				throw new Error(
					`Run ${task.id} cannot be continued: it ${task.status === "completed" ? "is from before a reload" : `ended as ${task.status}`}.`,
				);
			if (verdict === "steered" && tell) await tell(clean);
			else messages?.push(clean);
		},

		ended(id, signal) {
			const { promise, resolve } = Promise.withResolvers<void>();
			const check = (): void => {
				if (signal?.aborted || tasks().every((task) => task.id !== id || isOver(task))) resolve();
			};
			const stop = runtime.subscribe(check);
			signal?.addEventListener("abort", check);
			check();
			return promise.finally(() => {
				stop();
				signal?.removeEventListener("abort", check);
			});
		},
	};
	runtime.subscribe(keepBooks);
	return roles;
}
