/** Starts, messages and awaits the tasks of roles. The task chart decides what each request may do. */

import { join } from "node:path";
import { addUsage } from "../../../machines/ledger.ts";
import { isOver, type RunPlan, type Task } from "../../../machines/vocabulary.ts";
import { modelsFor } from "../../config/routes.ts";
import { redactorOf } from "../../model/loop.ts";
import { redactFields } from "../../model/redact.ts";
import type { Commit } from "../../ports.ts";
import { heard } from "../../runtime.ts";
import type { Ending, Runs } from "../runs.ts";
import { artifactsBase, createRecorder, newFolderName, readBack } from "./artifacts.ts";
import type { AssigningParts } from "./assignment.ts";
import { assign, type RoleRequest } from "./assignment.ts";
import type { Dossier } from "./dossier.ts";
import type { PlacingParts } from "./placement.ts";
import { createPlacer, type Placer } from "./placement.ts";
import { type RuntimeProviders, steeringOf } from "./provider.ts";
import { createRetention } from "./retention.ts";
import type { TaskInput } from "./role.ts";

export interface Roles {
	readonly placer: Placer;
	tasks(): Task[];
	/** Throws if there is no such task. */
	find(id: string): Task & Dossier;
	start(request: RoleRequest): Promise<string>;
	/** Steers a task that is running, and continues one that has completed. */
	send(id: string, message: string, background: boolean): Promise<void>;
	/** Resolves when the task is over, or the signal aborts. */
	ended(id: string, signal?: AbortSignal): Promise<void>;
}

export function createRoles(parts: AssigningParts & PlacingParts & { runs: Runs }, providers: RuntimeProviders): Roles {
	const { core, notices, runs } = parts;
	const dossiers = new Map<string, Dossier>();
	const placer = createPlacer(parts, providers);
	const tasks = (): Task[] => core.view().tasks;
	const applyRetention = createRetention(parts.settings, (folder) =>
		tasks().some((task) => task.plan.artifacts === folder && !isOver(task)),
	);

	/** A full disk costs the artifacts, never the run. */
	function quietly(work: () => unknown): void {
		(async () => work())().catch(notices.crashed);
	}

	function restore({ id, plan }: Task): Dossier {
		const { task, result, events } = readBack(plan.artifacts ?? "");
		const feed = runs.feedOf(id);
		for (const { kind, text } of events) feed.add(kind, text);
		return { task, feed, result: { text: "", files: [], ...result } };
	}

	/** A follow-up that fails leaves the answer before it in place. */
	function fileResult({ plan, outcome, result }: Ending): void {
		const dossier = dossiers.get(plan.task ?? "");
		if (!dossier) return;
		// The task is gone if the host has moved to another session.
		const status = tasks().find(({ id }) => id === plan.task)?.status ?? "interrupted";
		const { files, usage } = dossier.result;
		if (result) dossier.result = { text: result.text, ...result.assessment, files, usage };
		dossier.result.error = outcome.status === "failed" ? outcome.cause : undefined;
		quietly(() => dossier.recorder?.result(status, dossier.result));
		quietly(applyRetention);
	}

	function keepBooks({ event }: Commit): void {
		if (event.type === "run.responded") {
			const result = dossiers.get(core.view().runs.find(({ id }) => id === event.run)?.plan.task ?? "")?.result;
			if (result) result.usage = addUsage(result.usage, event.usage);
		}
		const kept = new Set(event.type === "session.closed" ? [] : tasks().map(({ id }) => id));
		for (const [id, { live }] of dossiers) {
			if (kept.has(id)) continue;
			dossiers.delete(id);
			runs.forget(id);
			quietly(() => live?.driver?.dispose?.());
		}
	}

	const roles: Roles = {
		placer,
		tasks,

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
			const assignment = await assign(parts, placer, request);
			const { card, route, settings } = assignment;
			const { task, ...stored } = await redactFields(
				{ task: request.task, card, settings },
				redactorOf(parts.settings),
			);
			const artifacts = join(artifactsBase(parts.settings), newFolderName());
			const plan: RunPlan = {
				purpose: "role",
				advisor: `@role:${card.name}`,
				name: card.name,
				artifacts,
				background: request.background,
				model: route?.id ?? [settings.runtime?.provider, settings.runtime?.target].filter(Boolean).join("/"),
				...(route && !assignment.provider && modelsFor(route)),
				rounds: card.maxTurns,
				spareRequests: card.finalizeTurns,
				timeoutMs: card.timeoutMs,
			};
			const live: TaskInput = { assignment, messages: [], files: [] };
			const id = runs.request({ type: "task.requested", plan }, live);
			const feed = runs.feedOf(id);
			const recorder = createRecorder(artifacts, id, { ...assignment, ...stored }, task, feed);
			dossiers.set(id, { task, feed, live, recorder, result: { text: "", files: live.files } });
			quietly(recorder.open);
			feed.subscribe((item) => quietly(() => recorder.event(item)));
			return id;
		},

		async send(id, message, background) {
			if (!message.trim()) throw new Error("The message is empty.");
			const [clean = ""] = await redactorOf(parts.settings)([message]);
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
			const { verdict } = heard(core.dispatch({ type: "task.messaged", task: task.id, background }));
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
			const stop = core.subscribe(check);
			signal?.addEventListener("abort", check);
			check();
			return promise.finally(() => {
				stop();
				signal?.removeEventListener("abort", check);
			});
		},
	};
	core.subscribe(keepBooks);
	runs.subscribe(fileResult);
	return roles;
}
