/** A runtime provider with its own model, which gives a verdict. */
import type { ExtensionAPI } from "@earendil-works/pi-coding-agent";
import { registerRuntimeProvider } from "../../../src/index.ts";

export default function judgeProvider(pi: ExtensionAPI) {
	const cannot = { resume: false, steer: false, followUp: false, policyEnforcement: false };
	registerRuntimeProvider(pi, {
		id: "judge",
		apiVersion: 1,
		displayName: "Judge",
		capabilities: { ...cannot, structuredOutput: true, contextModes: ["selected"], modelResolution: "provider" },
		create(_selection, { task }) {
			const structured = { verdict: "blocked", confidence: "low", report_markdown: `You asked: ${task}` };
			return { run: async () => ({ text: "", structured }), abort() {} };
		},
	});
}
