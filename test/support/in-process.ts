/**
 * Runs a session inside the test's own process, through pi's SDK. The agent, the session and the extension are the real
 * ones. What is saved is the start of a process, which costs ten times as much as a typical scenario.
 */
import { randomUUID } from "node:crypto";
import {
	type AgentSessionRuntime,
	type CreateAgentSessionRuntimeFactory,
	createAgentSessionFromServices,
	createAgentSessionRuntime,
	createAgentSessionServices,
	SessionManager,
} from "@earendil-works/pi-coding-agent";
// These load on first use, inside a time limit that a test may have made short. Here loading means compiling.
import "../../src/effects/advisors/consult.ts";
import "../../src/effects/advisors/review/review.ts";
import "../../src/effects/tree/loss.ts";
import piAdvisor from "../../src/extension.ts";
import { Driver, type Wire } from "./driver.ts";
import forwardState from "./extensions/state.ts";
import type { Sandbox } from "./sandbox.ts";

export class InProcess extends Driver {
	private runtime!: AgentSessionRuntime;
	private closed?: Promise<void>;
	private readonly openDialogs = new Map<string, (answer: Wire) => void>();

	static async start({ cwd, agentDir, extensions }: Sandbox, file?: string) {
		const others = await Promise.all(extensions.map(async (path) => (await import(path)).default));
		const resourceLoaderOptions = { extensionFactories: [...others, piAdvisor, forwardState], noThemes: true };
		const create: CreateAgentSessionRuntimeFactory = async ({ sessionManager, sessionStartEvent }) => {
			const services = await createAgentSessionServices({ cwd, agentDir, resourceLoaderOptions });
			const [fault] = services.resourceLoader.getExtensions().errors;
			if (fault) throw new Error(`An extension did not load: ${fault.error}`);
			const model = services.modelRuntime.getModel("scripted", "primary");
			const created = await createAgentSessionFromServices({ services, sessionManager, sessionStartEvent, model });
			return { ...created, services, diagnostics: services.diagnostics };
		};
		const pi = new InProcess();
		// The session is a file, since the journal is only written beside one, and every test replays its journal.
		const sessionManager = file ? SessionManager.open(file) : SessionManager.create(cwd);
		pi.runtime = await createAgentSessionRuntime(create, { cwd, agentDir, sessionManager });
		pi.runtime.setRebindSession(() => pi.bind());
		await pi.bind();
		return pi;
	}

	private async bind() {
		const { session } = this.runtime;
		session.subscribe((event) => void (event.type === "message_update" || this.events.push(event)));
		await session.bindExtensions({
			mode: "rpc",
			uiContext: this.user(),
			commandContextActions: {
				waitForIdle: () => session.waitForIdle(),
				navigateTree: (id) => session.navigateTree(id),
				reload: () => session.reload(),
			},
			onError: (error) => this.events.push({ type: "extension_error", ...error }),
		});
	}

	/** Stands where the user would: it records what is shown, and leaves dialogs open for `answer`. */
	private user() {
		const show = (method: string, fields: object) =>
			void this.events.push({ type: "extension_ui_request", method, ...fields });
		const ask = (method: string, fields: object) =>
			new Promise<Wire>((resolve) => {
				const id = randomUUID();
				this.openDialogs.set(id, resolve);
				show(method, { id, ...fields });
			});
		return {
			notify: (message, notifyType) => show("notify", { message, notifyType }),
			setStatus: (statusKey, statusText) => show("setStatus", { statusKey, statusText }),
			setWidget: (widgetKey, widgetLines) => show("setWidget", { widgetKey, widgetLines }),
			select: async (title, options) => (await ask("select", { title, options })).value,
			confirm: async (title, message) => (await ask("confirm", { title, message })).confirmed ?? false,
			input: async (title, placeholder) => (await ask("input", { title, placeholder })).value,
			editor: async (title, prefill) => (await ask("editor", { title, prefill })).value,
			onTerminalInput: () => () => {},
		};
	}

	protected respond(id: string, answer: Wire) {
		this.openDialogs.get(id)?.(answer);
	}

	/** The commands of pi's RPC mode that these tests use. Each is one call to the session. */
	async send(type: string, fields: Wire = {}): Promise<Wire> {
		const { session } = this.runtime;
		const commands = {
			prompt: () =>
				new Promise((preflightResult, reject) => {
					const { message, ...options } = fields;
					session.prompt(message, { ...options, source: "rpc", preflightResult }).catch(reject);
				}),
			abort: () => session.abort(),
			clear_queue: () => session.clearQueue(),
			bash: () => session.executeBash(fields.command),
			new_session: () => this.runtime.newSession(),
			set_thinking_level: () => session.setThinkingLevel(fields.level),
			get_state: () => ({
				model: session.model,
				thinkingLevel: session.thinkingLevel,
				isStreaming: session.isStreaming,
				sessionFile: session.sessionFile,
			}),
			get_entries: () => JSON.parse(JSON.stringify({ entries: session.sessionManager.getEntries() })),
		};
		if (!commands[type]) throw new Error(`"${type}" is about the host. Its test belongs in test/contract.`);
		return commands[type]();
	}

	async quit() {
		const { session } = this.runtime;
		// No exit ends the primary's run here, or the commands that it has started.
		this.closed ??= this.runtime.dispose().then(() => session.abort());
		await this.closed;
		return 0;
	}
}
