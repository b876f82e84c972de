/**
 * A runtime provider with its own model. It answers once it is steered, and can be continued.
 * Target `slow` starts on `/echo-ready`. Target `loud` reports the card that it got, and says a secret.
 */
import type { ExtensionAPI } from "@earendil-works/pi-coding-agent";
import { registerRuntimeProvider } from "../../../src/index.ts";
import { SECRETS } from "../secrets.ts";

export default function echoProvider(pi: ExtensionAPI) {
	const can = { resume: true, steer: true, followUp: false, structuredOutput: false, policyEnforcement: false };
	const ready = Promise.withResolvers<void>();
	pi.registerCommand("echo-ready", { handler: async () => ready.resolve() });
	registerRuntimeProvider(pi, {
		id: "echo",
		apiVersion: 1,
		displayName: "Echo",
		capabilities: { ...can, contextModes: ["selected"], modelResolution: "provider" },
		async create({ target }, { task, agent }, host) {
			if (target === "loud") {
				host.progress(`using ${SECRETS.npm} for <${agent.description.length} characters>`);
				return { run: async () => ({ text: `found \u001b[31m${SECRETS.aws}` }), abort() {} };
			}
			if (target === "slow") await ready.promise;
			const steered = Promise.withResolvers<string>();
			const usage = { input: 10, output: 1, cacheRead: 0, cacheWrite: 0, usd: 0.5 };
			return {
				run: async () => ({ text: `${target}: ${task} + ${await steered.promise}`, usage }),
				steer: steered.resolve,
				resume: async (message) => ({ text: `resumed: ${message}` }),
				abort: () => steered.resolve("aborted"),
			};
		},
	});
}
