/**
 * For long replays. It adds a model that forwards to the scripted primary without the conversation, tools that return
 * the results in `calls.json`, and `/meter`, which reports CPU time, the heap, and how long the session took to open.
 */
import { existsSync, readFileSync } from "node:fs";
import { Session } from "node:inspector/promises";
import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";
import type { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent";
import { Type } from "typebox";

function standIns(pi: ExtensionAPI) {
	const calls = existsSync("calls.json") ? JSON.parse(readFileSync("calls.json", "utf8")) : [];
	let next = 0;
	for (const name of new Set<string>(calls.map((call: { name: string }) => call.name))) {
		const execute = async () => structuredClone(calls[next++ % calls.length].result);
		pi.registerTool({
			name,
			label: name,
			description: name,
			parameters: Type.Object({}),
			executionMode: "sequential",
			execute,
		});
	}
}

/** Milliseconds of the profile in which the extension's own code was on the stack. */
function ourTime({ nodes, samples = [], timeDeltas = [] }: import("node:inspector").Profiler.Profile) {
	const sources = ["src", "dist"].map((folder) => new URL(`../../../${folder}/`, import.meta.url).pathname);
	const byId = new Map(nodes.map((node) => [node.id, node]));
	const ours = new Set(
		nodes.filter(({ callFrame }) => sources.some((folder) => callFrame.url.includes(folder))).map(({ id }) => id),
	);
	for (const id of ours) for (const child of byId.get(id)?.children ?? []) ours.add(child);
	return samples.reduce((sum, id, index) => sum + (ours.has(id) ? (timeDeltas[index] ?? 0) / 1000 : 0), 0);
}

export default function meter(pi: ExtensionAPI) {
	let registry: ExtensionContext["modelRegistry"];
	let began = 0;
	let openMs = 0;
	pi.on("session_start", (_event, ctx) => {
		registry = ctx.modelRegistry;
		began = performance.now();
	});
	// The next event, so the time between is what later extensions took to open the session.
	pi.on("resources_discover", () => {
		openMs = performance.now() - began;
	});
	const cost = { input: 0, output: 0, cacheRead: 0, cacheWrite: 0 };
	pi.registerProvider("replay", {
		api: "replay",
		baseUrl: "http://127.0.0.1:1",
		apiKey: "none",
		models: [
			{ id: "primary", name: "replay", reasoning: false, input: ["text"], cost, contextWindow: 1e9, maxTokens: 8192 },
		],
		streamSimple(_model, _context, options) {
			const messages = [{ role: "user" as const, content: "next", timestamp: 0 }];
			return registry.streamSimple(
				registry.find("scripted", "primary") as never,
				{ messages },
				{ signal: options?.signal },
			);
		},
	});
	standIns(pi);

	setFlagsFromString("--expose-gc");
	const inspector = new Session();
	let profiling = false;
	pi.registerCommand("meter", {
		async handler(args, ctx) {
			const [cpuMs, mainThreadMs] = [process.cpuUsage(), process.threadCpuUsage()].map(
				({ user, system }) => (user + system) / 1000,
			);
			const oursMs = profiling ? ourTime((await inspector.post("Profiler.stop")).profile) : undefined;
			if (profiling) inspector.disconnect();
			runInNewContext("gc")();
			const heapMb = process.memoryUsage().heapUsed / 2 ** 20;
			ctx.ui.notify(JSON.stringify({ cpuMs, mainThreadMs, heapMb, openMs, oursMs }));
			profiling = args === "profile";
			if (!profiling) return;
			inspector.connect();
			await inspector.post("Profiler.enable");
			await inspector.post("Profiler.start");
		},
	});
}
