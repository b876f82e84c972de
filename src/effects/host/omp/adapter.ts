/** The adapter for Oh My Pi. docs/oh-my-pi.md says what the user sees of the differences. */
import { Agent } from "@earendil-works/pi-agent-core";
import type { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent";
import * as sdk from "@earendil-works/pi-coding-agent";
import type { ContextFile, Models, Platform } from "../../ports.ts";
import { stopMessage } from "../../transcript/advisory.ts";
import { USAGE_KIND } from "../../transcript/restoration.ts";
import { type Bridge, createBridge } from "../bridge.ts";
import { exitOn } from "../exit.ts";
import { registerFlags } from "../flags.ts";
import type { Connection, Host, Lifecycle } from "../host.ts";
import { branchOf, modelsOf, primaryOf, projectOf } from "../shared-ports.ts";
import { converseOnOmp } from "./agent.ts";
import { presentAsPi } from "./api.ts";
import { createAuthors } from "./authors.ts";
import { watchBeforeYield, type Yielding } from "./before-yield.ts";
import { createCaveats, LONGEST_WAIT_MS } from "./caveats.ts";
import { findRegistration, isUsable, type OmpContext, type OmpSession, sdkOf } from "./session.ts";
import { createCards, watchEmptyEnter } from "./terminal.ts";
import { createTool } from "./tools.ts";
import { openTranscript, type Transcript } from "./transcript.ts";
import { followTurns, type Turns } from "./turns.ts";

/** `signal` is of `session_stop`, and `prompt` of `before_agent_start`. */
type OmpEvent = { signal: AbortSignal; prompt: string };
type On = (name: string, handler: (event: OmpEvent, ctx: ExtensionContext) => unknown) => void;

export function createOmpHost(omp: ExtensionAPI): Host {
	watchBeforeYield(Agent.prototype as Yielding);
	/** The session whose state the reducer holds. The host moves to another some time before it says so. */
	let restored: string | undefined;
	const hasMoved = (): boolean => restored !== bridge.ctx.sessionManager.getSessionId();
	const pi = presentAsPi(omp, hasMoved);
	const authors = createAuthors();
	const bridge: Bridge = createBridge(pi, authors.isOwn);
	const cards = createCards();
	let primary: { session: OmpSession; transcript: Transcript; turns: Turns } | undefined;
	let subagent = false;
	let contextFiles: ContextFile[] = [];
	const exit = exitOn(["SIGTERM", "SIGHUP", "SIGINT"]);
	const flags = registerFlags(pi);
	const platform: Platform = {
		agentDir: sdk.getAgentDir(),
		// `/advisor` is the host's own.
		command: "pi-advisor",
		longestWaitMs: LONGEST_WAIT_MS,
		...flags,
		// A subagent shares the process, and has no say in its result.
		resultFlags: () => (subagent ? undefined : flags.resultFlags?.()),
		isHeadless: () => !bridge.ctx.hasUI,
		isSubagent: () => subagent || process.env.PI_SUBAGENT_CHILD === "1",
	};

	function attach(ctx: ExtensionContext, lifecycle: Lifecycle): void {
		const { session, kind = "main" } = findRegistration(omp, ctx) ?? {};
		restored = ctx.sessionManager.getSessionId();
		subagent = kind !== "main";
		if (primary || !isUsable(session)) return;
		const transcript = openTranscript(session, ctx.sessionManager);
		primary = { session, transcript, turns: followTurns(session, transcript, bridge) };
		session.subscribe(({ type }) => {
			if (type === "model_changed" || type === "thinking_level_changed")
				lifecycle.refresh().catch(bridge.notices.crashed);
		});
		authors.watch(session);
		watchEmptyEnter(ctx, bridge.emptyEnter);
	}

	function connect(connection: Connection): void {
		bridge.connect(connection);
		const { lifecycle } = connection;
		const sayCaveats = createCaveats(connection, platform);
		async function lookAround(): Promise<void> {
			contextFiles = await sdkOf(omp).discoverContextFiles(bridge.ctx.cwd);
			sayCaveats(primary?.session);
		}
		const { dispatch } = bridge.core;
		const on = bridge.on as unknown as On;
		const adapted: Lifecycle = {
			...lifecycle,
			async opened() {
				await lifecycle.opened();
				await lookAround();
			},
			closing() {
				const closed = lifecycle.closing();
				// The wait for the last review is over: it took place when the run stopped.
				bridge.barrier.open();
				return closed;
			},
		};
		on("session_start", (_event, ctx) => attach(ctx, lifecycle));
		bridge.listen(adapted);

		// pi starts the extension afresh for another session. Here the same instance lives on.
		async function reopen(): Promise<void> {
			await primary?.turns.told();
			primary?.turns.forget();
			restored = undefined;
			dispatch({ type: "session.switched" });
			restored = bridge.ctx.sessionManager.getSessionId();
			await bridge.open(adapted);
		}
		on("session_switch", reopen);
		on("session_branch", reopen);
		on("session_stop", ({ signal }) => primary?.turns.stopping(signal));

		bridge.on("input", authors.typed);
		on("before_agent_start", async ({ prompt }, { mode }) => {
			// Steers and the host's continuations come here too, but within a run.
			if (!authors.isUsers(prompt, mode === "tui") || primary?.turns.running) return;
			await primary?.turns.told();
			if (hasMoved()) await reopen();
			await lifecycle.refresh();
			await lookAround();
			bridge.checkReceipts(true);
			dispatch({ type: "user.prompted" });
			await primary?.transcript.stored();
		});
	}

	const record: Models["recordUsage"] = (note, { api, provider, model, usage, stopReason }) => {
		if (hasMoved()) return;
		pi.appendEntry(USAGE_KIND, { note, usage });
		// The host's own record counts towards its totals, but has no field for the advisor's name.
		const { sessionManager: branch } = bridge.ctx as OmpContext;
		const owner = { sessionId: branch.getSessionId(), parentId: branch.getLeafId() };
		branch.appendModelUsage?.({ purpose: USAGE_KIND, api, provider, model, usage, stopReason }, owner);
	};

	return {
		connect,
		platform,
		branch: branchOf(pi, bridge),
		exit: { ...exit, onSignal: (listener) => (subagent ? () => {} : exit.onSignal(listener)) },

		surface: {
			pi,
			ctx: () => bridge.ctx,
			showCard: (card) => cards.show(bridge.ctx, card, primary?.session.agent.state.messages.at(-1)),
			renderCards(render) {
				cards.render = render;
			},
		},

		primary: {
			...primaryOf(pi, bridge),
			deliver(delivery) {
				if (hasMoved()) return;
				const message = bridge.post(delivery);
				if (primary && !delivery.addsTurn) primary.transcript.add(message);
				else if (bridge.ctx.isIdle() && !primary?.session.isCompacting) pi.sendMessage(message, { triggerTurn: true });
				else {
					bridge.core.dispatch({ type: "delivery.refused" });
					bridge.checkReceipts(true);
				}
			},
			unstoredReply: () => primary?.transcript.unstoredReply ?? "",
			showStopReceipt(receipt) {
				if (primary && bridge.ctx.hasUI) primary.transcript.add(stopMessage(receipt));
				else bridge.showStopReceipt(receipt);
			},
		},

		models: {
			...modelsOf(pi, bridge, record),
			find(name) {
				const { models, modelRegistry } = bridge.ctx as OmpContext;
				const model = models.resolve(name);
				// The host may find `a/b` on some other provider, and another provider is never picked implicitly.
				const provider = name.includes("/") && name.split("/")[0]?.toLowerCase();
				const elsewhere = provider && model?.provider.toLowerCase() !== provider;
				const known = elsewhere && modelRegistry.getAll().some((other) => other.provider.toLowerCase() === provider);
				return known ? undefined : model;
			},
			converse: (conversation) => converseOnOmp(bridge.ctx as OmpContext, conversation),
			jsonSchema: (parameters) => (parameters as { toJsonSchema?(): unknown }).toJsonSchema?.() ?? parameters,
		},

		project: {
			...projectOf(pi, bridge),
			createTool,
			contextFiles: () => contextFiles,
			// The host trusts every project, which is no consent.
			trust: () => "undecided",
		},
	};
}
