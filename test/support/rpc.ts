/** Drives a real pi process in RPC or print mode. */
import { spawn } from "node:child_process";
import { once } from "node:events";
import { text } from "node:stream/consumers";
import { Driver, type Wire } from "./driver.ts";
import type { Sandbox } from "./sandbox.ts";
import { STATE_EXTENSION } from "./state.ts";

export type { Wire };

function launch({ command: [program = "", ...rest], cwd, env }: Sandbox, args: string[]) {
	return spawn(program, [...rest, ...args], { cwd, env });
}

export function startPrint(sandbox: Sandbox, ...args: string[]) {
	const child = launch(sandbox, args);
	child.stdin.end();
	const output = Promise.all([text(child.stdout), text(child.stderr), once(child, "exit")]);
	return { child, ended: output.then(([stdout, stderr, [code]]) => ({ stdout, stderr, code })) };
}

export function runPrint(sandbox: Sandbox, ...args: string[]) {
	return startPrint(sandbox, ...args).ended;
}

export class Rpc extends Driver {
	readonly child;
	readonly exited;
	private ids = 0;

	/** Without `state`, no extension is loaded that the sandbox does not name, and `reaches` has nothing to go by. */
	constructor(sandbox: Sandbox, args: string[] = [], { state = true } = {}) {
		super();
		this.child = launch(sandbox, ["--mode", "rpc", ...(state ? ["-e", STATE_EXTENSION] : []), ...args]);
		this.exited = once(this.child, "exit");
		this.child.stdin.on("error", () => {});
		this.child.stderr.on("data", (data) => (this.stderr += data));
		let partial = "";
		this.child.stdout.setEncoding("utf8").on("data", (data) => {
			const lines = (partial + data).split("\n");
			partial = lines.pop() ?? "";
			for (const line of lines) if (!line.startsWith('{"type":"message_update"')) this.events.push(JSON.parse(line));
		});
	}

	async send(type: string, fields: object = {}): Promise<Wire> {
		const id = String(++this.ids);
		const from = this.events.length;
		this.child.stdin.write(`${JSON.stringify({ id, type, ...fields })}\n`);
		const response = await this.wait(
			() => this.events.slice(from).find((event) => event.type === "response" && event.id === id),
			type,
		);
		if (!response.success) throw new Error(`${type} failed: ${response.error}`);
		return response.data;
	}

	protected respond(id: string, answer: Wire) {
		this.child.stdin.write(`${JSON.stringify({ type: "extension_ui_response", id, ...answer })}\n`);
	}

	async quit() {
		this.child.stdin.end();
		const deadline = setTimeout(() => this.child.kill("SIGKILL"), 20_000);
		const [code] = await this.exited;
		clearTimeout(deadline);
		return code;
	}

	async kill() {
		this.child.kill("SIGKILL");
		await this.exited;
	}
}
