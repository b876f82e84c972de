/** Drives a real pi process in RPC or print mode. */
import { spawn } from "node:child_process";
import { once } from "node:events";
import { text } from "node:stream/consumers";
import type { Sandbox } from "./sandbox.ts";
import { until } from "./until.ts";

// biome-ignore lint/suspicious/noExplicitAny: whatever the host writes
export type Wire = Record<string, any>;

function launch({ command: [program = "", ...rest], cwd, env }: Sandbox, args: string[]) {
	return spawn(program, [...rest, ...args], { cwd, env });
}

export async function runPrint(sandbox: Sandbox, ...args: string[]) {
	const child = launch(sandbox, args);
	child.stdin.end();
	const [stdout, stderr, [code]] = await Promise.all([text(child.stdout), text(child.stderr), once(child, "exit")]);
	return { stdout, stderr, code };
}

export class Rpc {
	events: Wire[] = [];
	stderr = "";
	readonly child;
	readonly exited;
	private ids = 0;
	private settles = 0;
	private dialogs = 0;

	constructor(sandbox: Sandbox, args: string[] = []) {
		this.child = launch(sandbox, ["--mode", "rpc", ...args]);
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

	private wait<T>(condition: () => T | Promise<T>, what: string) {
		return until(
			condition,
			() => `${what}\nstatus: ${this.status()}\nnotices: ${this.notices().join("\n")}\n${this.stderr}`,
		);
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

	prompt(message: string, fields: object = {}) {
		return this.send("prompt", { message, ...fields });
	}

	/** Runs a slash command, and returns the notices that it caused. */
	async command(line: string) {
		const before = this.notices().length;
		await this.prompt(line);
		return this.notices().slice(before).join("\n");
	}

	/** Waits for the next run to settle, counting from the last call. */
	async settled() {
		const wanted = ++this.settles;
		await this.wait(() => this.all("agent_settled").length >= wanted, "the run to settle");
	}

	/** Waits until no run is going on, however it started. */
	idle() {
		return this.wait(async () => !(await this.send("get_state")).isStreaming, "the agent to be idle");
	}

	async run(message: string) {
		await this.prompt(message);
		await this.settled();
	}

	/** What the Escape key does in the terminal. */
	async escape() {
		await this.send("clear_queue");
		await this.send("abort");
	}

	/** Keeps a long session's cost flat. Call it only between runs. */
	forget() {
		this.events = this.ui("setStatus").slice(-1);
		this.settles = 0;
	}

	all(type: string) {
		return this.events.filter((event) => event.type === type);
	}

	sees(type: string, times = 1) {
		return this.wait(() => this.all(type)[times - 1], `event ${type}`);
	}

	ui(method: string) {
		return this.all("extension_ui_request").filter((event) => event.method === method);
	}

	status(key = "advisor"): string {
		return this.events.findLast((event) => event.method === "setStatus" && event.statusKey === key)?.statusText ?? "";
	}

	shows(pattern: RegExp) {
		return this.wait(() => pattern.test(this.status()), `a status row like ${pattern}`);
	}

	notices(): string[] {
		return this.ui("notify").map((event) => event.message);
	}

	says(pattern: RegExp) {
		return this.wait(() => this.notices().find((notice) => pattern.test(notice)), `a notice like ${pattern}`);
	}

	/** Answers the next dialog: with the option that matches, a text, a yes or no, or by cancelling. */
	async answer(answer: RegExp | string | boolean | undefined) {
		const asked = () => this.events.filter(({ method }) => ["select", "confirm", "input", "editor"].includes(method));
		const dialog = await this.wait(() => asked()[this.dialogs], "a dialog");
		this.dialogs++;
		const value = answer instanceof RegExp ? dialog.options.find((option: string) => answer.test(option)) : answer;
		if (answer && !value) throw new Error(`No option like ${answer} in ${dialog.options}`);
		const fields =
			value === undefined ? { cancelled: true } : typeof value === "boolean" ? { confirmed: value } : { value };
		this.child.stdin.write(`${JSON.stringify({ type: "extension_ui_response", id: dialog.id, ...fields })}\n`);
		return dialog;
	}

	async entries(): Promise<Wire[]> {
		return (await this.send("get_entries")).entries;
	}

	/** The notes that are in the session, each as `channel severity: text`. */
	async delivered() {
		const messages = (await this.entries()).filter(
			({ type, customType }) => type === "custom_message" && customType === "advisor",
		);
		return messages.flatMap(({ details }) =>
			details.notes.map((note: Wire) => `${note.channel} ${note.severity}: ${note.text}`),
		);
	}

	async snapshots(): Promise<Wire[]> {
		return (await this.entries())
			.filter(({ customType }) => customType === "pi-advisor:snapshot")
			.map(({ data }) => data);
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
