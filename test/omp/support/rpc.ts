/** Stands in for test/support/rpc.ts: it says in Oh My Pi's protocol what the scenarios say in pi's. */
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { Rpc as PiRpc, startPrint as startOnPi, type Wire } from "../../support/rpc.ts";
import type { Sandbox } from "../../support/sandbox.ts";
import { until } from "../../support/until.ts";

export * from "../../support/rpc.ts";

const onOmp = (text: string) => text.replace(/^\/advisor\b/, "/pi-advisor");

export const startPrint = (sandbox: Sandbox, ...args: string[]) => startOnPi(sandbox, ...args.map(onOmp));
export const runPrint = (sandbox: Sandbox, ...args: string[]) => startPrint(sandbox, ...args).ended;

export class Rpc extends PiRpc {
	private readonly home: string;
	private dumps = 0;

	constructor(sandbox: Sandbox, args: string[] = []) {
		super(sandbox, args);
		this.home = sandbox.home;
	}

	override async send(type: string, fields: object = {}): Promise<Wire> {
		if (type === "clear_queue") return {};
		if (type === "clone") {
			await this.prompt("/probe-clone");
			return {};
		}
		if (type === "get_entries") {
			const path = join(this.home, `entries-${this.child.pid}-${++this.dumps}.json`);
			await this.prompt(`/probe-entries ${path}`);
			return { entries: JSON.parse(readFileSync(path, "utf8")) };
		}
		return super.send(type === "get_fork_messages" ? "get_branch_messages" : type, fields);
	}

	/** pi answers a slash command once it has run. Oh My Pi answers at once, and reports the end unless a run began. */
	override async prompt(message: string, fields: object = {}) {
		const from = this.events.length;
		const id = String((this as Wire).ids + 1);
		const answer = await super.prompt(onOmp(message), fields);
		const over = (event: Wire) => (event.type === "prompt_result" && event.id === id) || event.type === "agent_start";
		if (message.startsWith("/"))
			await until(
				() => this.events.slice(from).some(over),
				() => `the end of ${message}`,
			);
		return answer;
	}

	override all(type: string) {
		return type === "agent_settled" ? super.all("agent_end").filter((end) => end.isTerminal) : super.all(type);
	}

	override ui(method: string) {
		return super.ui(method).filter(({ widgetKey }) => widgetKey !== "autoresearch");
	}

	override notices() {
		return super.notices().map((notice) => notice.replaceAll("/pi-advisor ", "/advisor "));
	}
}
