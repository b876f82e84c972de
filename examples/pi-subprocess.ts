/**
 * A runtime provider that runs each role in a `pi -p` of its own, with no session, extensions or skills.
 * Copy this file to `~/.pi/agent/extensions/`, and run `/advisor set agents.search.runtime pi-subprocess`.
 * The child uses pi's own tools, so what it reads is neither confined nor redacted.
 */
import { execFile } from "node:child_process";
import { promisify } from "node:util";
import type { ExtensionAPI } from "@earendil-works/pi-coding-agent";
// Types only. pi does not let one extension import another's code, so the two talk through events.
import type { RuntimeDiscovery, RuntimeDriver, RuntimeDriverProvider, RuntimeRequest } from "pi-advisor";

const ISOLATED = [
	"-p",
	"--no-session",
	"--no-extensions",
	"--no-skills",
	"--no-prompt-templates",
	"--no-context-files",
];
const AS_JSON = "Answer with one JSON object, and nothing else, that fits this schema:";

function parseObject(text: string): unknown {
	try {
		return JSON.parse(text.slice(text.indexOf("{"), text.lastIndexOf("}") + 1));
	} catch {
		return undefined;
	}
}

function createDriver(request: RuntimeRequest): RuntimeDriver {
	const { agent, task, context, cwd, outputSchema, model = "", thinkingLevel = "off" } = request;
	const controller = new AbortController();
	const format = outputSchema ? `\n\n${AS_JSON} ${JSON.stringify(outputSchema)}` : "";
	const system = `Your role:\n${agent.systemPrompt}${format}`;
	const tools = agent.tools.length > 0 ? ["--tools", agent.tools.join(",")] : ["--no-tools"];
	const args = [...ISOLATED, ...tools, "--model", model, "--thinking", thinkingLevel, "--system-prompt", system];
	return {
		async run() {
			const running = promisify(execFile)(process.execPath, [process.argv[1] ?? "", ...args], {
				cwd,
				signal: controller.signal,
			});
			// On stdin, the text can neither be read as an option nor outgrow the command line.
			running.child.stdin?.on("error", () => {}).end(`${context}\n\n${task}`);
			const { stdout } = await running.catch((error) => Promise.reject(new Error(error.stderr || "pi was stopped")));
			return { text: stdout, structured: parseObject(stdout) };
		},
		abort: () => controller.abort(),
	};
}

const provider: RuntimeDriverProvider = {
	id: "pi-subprocess",
	apiVersion: 1,
	displayName: "a pi subprocess",
	capabilities: {
		resume: false,
		steer: false,
		followUp: false,
		structuredOutput: true,
		contextModes: ["fresh", "selected", "fork"],
		modelResolution: "host",
		policyEnforcement: false,
	},
	create: (_selection, request) => createDriver(request),
};

export default function piSubprocess(pi: ExtensionAPI): void {
	// pi-advisor asks whenever it needs a provider, so either extension may load first.
	pi.events.on("pi-advisor:runtime-provider-discovery", (discovery) =>
		(discovery as RuntimeDiscovery).register(provider),
	);
}
