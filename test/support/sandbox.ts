/** A scratch project, agent directory and model server for one real pi. Nothing in it reaches the network. */
import { existsSync, mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { startModels } from "./models.ts";

export const ROOT = fileURLToPath(new URL("../..", import.meta.url));
/** PI_PACKAGE runs the suite against another installed version of pi. */
const PI = process.env.PI_PACKAGE ?? join(ROOT, "node_modules/@earendil-works/pi-coding-agent");
export const PI_CLI = join(PI, JSON.parse(readFileSync(join(PI, "package.json"), "utf8")).bin.pi);

/** An entry for mcp.json. */
export const MCP_SERVER = { command: process.execPath, args: [join(ROOT, "test/support/mcp-server.ts")] };

type Files = Record<string, string | object>;

export interface Setup {
	/** The user's WATCHDOG.yml. */
	watchdog?: string;
	/** The user's pi-advisor.json. */
	json?: object;
	/** pi's settings.json. */
	settings?: object;
	project?: Files;
	agent?: Files;
	env?: Record<string, string>;
	args?: string[];
	/** Extensions from test/support/extensions, loaded before ours. */
	extensions?: string[];
	/** Leaves ours out of the command line. */
	bare?: boolean;
	firstUse?: boolean;
	/** The test expects no journal. Any other fails unless it leaves one that replays. */
	noJournal?: boolean;
	/** Another model server than the usual one, and the providers of models.json that lead to it. */
	served?: { server: Awaited<ReturnType<typeof startModels>>; providers: object };
}

export function writeFiles(base: string, files: Files) {
	for (const [name, content] of Object.entries(files)) {
		mkdirSync(dirname(join(base, name)), { recursive: true });
		writeFileSync(join(base, name), typeof content === "string" ? content : JSON.stringify(content, null, 2));
	}
}

export function providers(baseUrl: string) {
	const model = (id: string, more = {}) => {
		const cost = { input: 1, output: 5, cacheRead: 0.1, cacheWrite: 1.25 };
		return { id, name: `Scripted ${id}`, input: ["text"], contextWindow: 200_000, maxTokens: 8192, cost, ...more };
	};
	const provider = (...models: object[]) => ({ baseUrl, api: "openai-completions", apiKey: "scripted", models });
	const thinks = { reasoning: true };
	return {
		scripted: provider(
			model("primary", thinks),
			model("advisor"),
			model("second"),
			model("third", { input: ["text", "image"] }),
			model("expert", thinks),
			model("tiny", { contextWindow: 12_000, maxTokens: 1000 }),
		),
		elsewhere: provider(model("stranger")),
	};
}

export async function createSandbox(setup: Setup = {}) {
	const home = realpathSync(mkdtempSync(join(tmpdir(), "pi-advisor-")));
	const [agentDir, cwd] = [join(home, ".pi", "agent"), join(home, "project")];
	const server = setup.served?.server ?? (await startModels());
	writeFiles(cwd, { "README.md": "# Scratch project\n", ...setup.project });
	writeFiles(agentDir, {
		"models.json": { providers: setup.served?.providers ?? providers(server.url) },
		// pi 1.9 plays an intro on its first start, which takes the keyboard.
		"settings.json": {
			radiusIntroShown: true,
			quietStartup: true,
			defaultThinkingLevel: "off",
			retry: { enabled: false },
			...setup.settings,
		},
		...(setup.watchdog !== undefined && { "WATCHDOG.yml": setup.watchdog }),
		...(setup.json && { "pi-advisor.json": setup.json }),
		...(!setup.firstUse && { "pi-advisor/welcomed": "" }),
		...setup.agent,
	});
	const extensions = (setup.extensions ?? []).map((name) => join(ROOT, "test/support/extensions", `${name}.ts`));
	const loaded = [...extensions, ...(setup.bare ? [] : [ROOT])].flatMap((path) => ["-e", path]);
	return {
		home,
		agentDir,
		cwd,
		server,
		model: server.model,
		P: server.model("primary"),
		A: server.model("advisor"),
		extensions,
		/** The command line, without a mode. */
		command: [process.execPath, PI_CLI, "--model", "scripted/primary", ...loaded, ...(setup.args ?? [])],
		env: {
			PATH: process.env.PATH ?? "",
			HOME: home,
			TMPDIR: tmpdir(),
			LANG: "C.UTF-8",
			PI_OFFLINE: "1",
			PI_CODING_AGENT_DIR: agentDir,
			...setup.env,
		},
		/** A file of the agent directory, or of the project if the name starts with `./`. */
		read(name: string) {
			const path = join(name.startsWith("./") ? cwd : agentDir, name);
			return existsSync(path) ? readFileSync(path, "utf8") : undefined;
		},
		remove() {
			server.close();
			rmSync(home, { recursive: true, force: true, maxRetries: 5 });
		},
	};
}

export type Sandbox = Awaited<ReturnType<typeof createSandbox>>;
