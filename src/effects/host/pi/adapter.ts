/** The adapter for pi. Exports that other hosts lack are reached through the namespace, so that loading never fails. */

import type { AgentTool } from "@earendil-works/pi-agent-core";
import * as ai from "@earendil-works/pi-ai";
import type { ExtensionAPI, ModelRuntime } from "@earendil-works/pi-coding-agent";
import * as sdk from "@earendil-works/pi-coding-agent";
import { cut, oneLine } from "../../base/text.ts";
import type { Card, Models } from "../../ports.ts";
import { PRIMARY_SECTION } from "../../transcript/advisory.ts";
import { USAGE_KIND } from "../../transcript/restoration.ts";
import { type Bridge, createBridge } from "../bridge.ts";
import { exitOn } from "../exit.ts";
import { registerFlags, WAIT_FLAG } from "../flags.ts";
import type { Host, Lifecycle } from "../host.ts";
import { branchOf, modelsOf, primaryOf, projectOf } from "../shared-ports.ts";
import { converseOnPi } from "./agent.ts";
import { watchEmptyEnter } from "./editor.ts";
import { followRequestSettings } from "./request-settings.ts";
import { followTurns } from "./turns.ts";

export const CARD_ENTRY = "pi-advisor:card";

export function createPiHost(pi: ExtensionAPI): Host {
	/** Only the `input` event says who wrote a prompt, and it comes before the events that act on it. */
	const input = { source: "interactive" };
	const bridge = createBridge(pi, () => input.source === "extension");
	const settingsFor = followRequestSettings(pi, bridge);
	const cacheKeys = new Set<string>();
	const agentDir = sdk.getAgentDir();

	const record: Models["recordUsage"] = (note, { provider, model, usage }) =>
		pi.appendUsage({ kind: USAGE_KIND, provider, model, usage, note });

	return {
		connect(connection) {
			bridge.connect(connection);
			// First, so that the end of a turn is heard before the start of the next.
			followTurns(bridge);
			bridge.listen(connection.lifecycle);
			followPrompts(bridge, connection.lifecycle, input);
			bridge.on("session_start", ({ reason }) => (reason === "startup" ? reportSwallowedPrompt(bridge) : undefined));
			// Some providers keep a connection open for each key, which would hold the process.
			bridge.on("session_shutdown", () => {
				for (const key of cacheKeys) ai.cleanupSessionResources(key);
			});
		},

		branch: branchOf(pi, bridge),
		// SIGINT ends print mode with no shutdown.
		exit: exitOn(["SIGTERM", "SIGHUP"]),

		platform: {
			agentDir,
			command: "advisor",
			...registerFlags(pi),
			isHeadless: () => !bridge.ctx.hasUI,
			isSubagent: () => process.env.PI_SUBAGENT_CHILD === "1",
		},

		surface: {
			pi,
			ctx: () => bridge.ctx,
			showCard: (card) => pi.appendEntry(CARD_ENTRY, card),
			renderCards: (render) =>
				pi.registerEntryRenderer<Card>(CARD_ENTRY, ({ data }, _, theme) => data && render(data, theme)),
		},

		primary: {
			...primaryOf(pi, bridge),
			deliver(delivery) {
				const message = bridge.post(delivery);
				// While pi is busy, a message that starts a turn would enter the steer queue, which Escape empties.
				const refused = delivery.addsTurn && !bridge.ctx.isIdle();
				if (!refused) pi.sendMessage(message, { triggerTurn: delivery.addsTurn });
				else bridge.core.dispatch({ type: "delivery.refused" });
				bridge.checkReceipts(refused);
			},
		},

		models: {
			...modelsOf(pi, bridge, record),
			find(name) {
				const models = bridge.ctx.modelRegistry.getAvailable();
				const catalog: Pick<ModelRuntime, "getModels" | "hasConfiguredAuth"> = {
					getModels: () => models,
					hasConfiguredAuth: () => true,
				};
				const { model } = sdk.resolveCliModel({ cliModel: name, modelRuntime: catalog as ModelRuntime });
				// pi makes up a model for an id that it does not know, and may find `a/b` as an id on some other provider.
				const provider = name.split("/")[0]?.toLowerCase();
				const elsewhere =
					name.includes("/") &&
					model?.provider.toLowerCase() !== provider &&
					bridge.ctx.modelRegistry.getAll().some((other) => other.provider.toLowerCase() === provider);
				return model && models.includes(model) && !elsewhere ? model : undefined;
			},

			converse(conversation) {
				cacheKeys.add(conversation.cacheKey);
				const registry = bridge.ctx.modelRegistry;
				return converseOnPi(
					(...request) => registry.streamSimple(...request),
					conversation,
					settingsFor(conversation.model),
				);
			},
		},

		project: {
			...projectOf(pi, bridge),
			createTool(name, cwd) {
				const { createReadTool: read, createGrepTool: grep, createFindTool: find } = sdk;
				const { createEditTool: edit, createWriteTool: write, createBashTool: bash } = sdk;
				return { read, grep, find, edit, write, bash }[name](cwd) as AgentTool;
			},

			contextFiles() {
				const { noContextFiles } = sdk.parseArgs(process.argv.slice(2));
				return noContextFiles ? [] : sdk.loadProjectContextFiles({ cwd: bridge.ctx.cwd, agentDir });
			},

			trust() {
				const { ctx } = bridge;
				const decision =
					sdk.parseArgs(process.argv.slice(2)).projectTrustOverride ?? new sdk.ProjectTrustStore(agentDir).get(ctx.cwd);
				if (!ctx.isProjectTrusted() || decision === false) return "distrusted";
				return decision ? "granted" : "undecided";
			},
		},
	};
}

/** pi takes the word after an extension's flag for its value. With no prompt left, print mode would do nothing and succeed. */
function reportSwallowedPrompt({ ctx, notices }: Bridge): void {
	const value = sdk.parseArgs(process.argv.slice(2)).unknownFlags.get(WAIT_FLAG);
	if (typeof value !== "string") return;
	const text = `--${WAIT_FLAG} takes no value, but pi took "${cut(oneLine(value), 60)}" for one. Put the flag before another flag, or last.`;
	notices.autonomous({ level: "error", text });
	if (!ctx.hasUI) process.exitCode = 2;
}

function followPrompts(bridge: Bridge, lifecycle: Lifecycle, input: { source: string }): void {
	const { on } = bridge;
	on("input", ({ source }) => {
		input.source = source;
	});
	on("before_agent_start", async (event) => {
		event.systemPromptOptions.sections.advisor = PRIMARY_SECTION;
		if (event.messageType !== "user" || input.source === "extension") return;
		await lifecycle.refresh();
		bridge.checkReceipts(true);
		bridge.core.dispatch({ type: "user.prompted" });
	});
	on("session_start", (_event, ctx) => watchEmptyEnter(ctx, bridge.emptyEnter));
	on("model_select", lifecycle.refresh);
	on("thinking_level_select", lifecycle.refresh);
}
