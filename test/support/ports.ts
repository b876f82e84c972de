/**
 * Builds the extension's parts on ports, with no host at all: the model is pi-ai's faux provider, and the branch is a
 * transcript written by hand. Nothing here plays the primary. A test tells the charts what happened, with `core.dispatch`.
 */
import { mkdirSync, mkdtempSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createFauxCore, type FauxResponseStep, fauxAssistantMessage, fauxToolCall } from "@earendil-works/pi-ai";
import { createFindTool, createGrepTool, createReadTool } from "@earendil-works/pi-coding-agent";
import { expect, onTestFinished } from "vitest";
import { textOf } from "../../src/effects/base/text.ts";
import { converseOnPi } from "../../src/effects/host/pi/agent.ts";
import { EMPTY_SNAPSHOT } from "../../src/machines/snapshot.ts";
import { assemble } from "../../src/wiring/assemble.ts";
import { enter } from "./environment.ts";
import { writeFiles } from "./sandbox.ts";
import { Transcript } from "./transcript.ts";

export const says = fauxAssistantMessage;
export const calls = (name: string, args = {}) => says(fauxToolCall(name, args), { stopReason: "toolUse" });
export const fails = (errorMessage: string) => says("", { stopReason: "error", errorMessage });

/** The `models` port over one faux model, which gives these replies in order. */
export function fauxModels(...replies: FauxResponseStep[]) {
	const faux = createFauxCore({ provider: "faux", models: [{ id: "model" }] });
	faux.setResponses(replies);
	const model = faux.getModel();
	/** The texts of each request's messages, without the system prompt. */
	const requests: string[][] = [];
	const billed: string[] = [];
	const stream = (target, context, options) => {
		requests.push(context.messages.filter(({ role }) => role !== "system").map(({ content }) => textOf(content)));
		return faux.streamSimple(target, context, options);
	};
	const models = {
		chat: () => ({ model, thinking: "off" }),
		available: () => [model],
		find: (name: string) => (name === "faux/model" ? model : undefined),
		converse: (conversation) => converseOnPi(stream, conversation),
		recordUsage: (advisor: string) => void billed.push(advisor),
	};
	return { models, model, requests, billed, replies: (...more: FauxResponseStep[]) => faux.appendResponses(more) };
}

/** `watchdog` and `json` are the user's WATCHDOG.yml and pi-advisor.json. */
export async function assembled({ watchdog = "", json = {}, isStored = false } = {}) {
	const home = realpathSync(mkdtempSync(join(tmpdir(), "pi-advisor-")));
	const [agentDir, cwd] = [join(home, "agent"), join(home, "project")];
	mkdirSync(cwd);
	writeFiles(agentDir, { "WATCHDOG.yml": watchdog, "pi-advisor.json": json });
	const leave = enter({ HOME: home });
	const { models, ...faux } = fauxModels();
	const work = new Transcript();
	const told: string[] = [];
	const crashes: unknown[] = [];
	const tell = ({ text }: { text: string }) => void told.push(text);
	const parts = assemble(
		{
			models,
			branch: {
				getLeafId: () => work.leaf,
				getEntry: (id) => work.session.getEntry(id),
				sessionId: () => work.session.getSessionId(),
				isStored: () => isStored,
				saveSnapshot() {},
			},
			// Delivery is the host's business. Whatever would need it is a crash, and so fails the test.
			primary: { unstoredReply: () => "" },
			project: {
				cwd: () => cwd,
				trust: () => "undecided",
				contextFiles: () => [],
				createTool: (name) => ({ read: createReadTool, grep: createGrepTool, find: createFindTool })[name](cwd),
			},
			platform: { agentDir, command: "advisor", isHeadless: () => false, isSubagent: () => false },
		},
		{
			notices: () => ({
				autonomous: tell,
				card: tell,
				answer: (text) => tell({ text }),
				crashed: (error) => crashes.push(error),
			}),
		},
	);
	onTestFinished(() => {
		parts.core.close();
		leave();
		rmSync(home, { recursive: true, force: true, maxRetries: 5 });
		expect(crashes).toEqual([]);
	});
	parts.core.dispatch({ type: "session.restored", snapshot: EMPTY_SNAPSHOT, delivered: [], usage: {} });
	await parts.settings.reload();
	/** Resolves with the plan, outcome and result of the next run to end. */
	const nextEnding = () => new Promise((resolve) => parts.runs.subscribe(resolve));
	return { ...parts, ...faux, work, told, nextEnding };
}
