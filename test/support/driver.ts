/** What a test can do to a running host and see of it, in the words of pi's RPC protocol. */
import { describeWanted, isReached, readState, STATE_KEY, type State, type Wanted } from "./state.ts";
import { until } from "./until.ts";

// biome-ignore lint/suspicious/noExplicitAny: whatever the host writes
export type Wire = Record<string, any>;

export abstract class Driver {
	events: Wire[] = [];
	stderr = "";
	private settles = 0;
	private dialogs = 0;

	abstract send(type: string, fields?: object): Promise<Wire>;
	/** Ends the session cleanly, and returns the exit code. */
	abstract quit(): Promise<number>;
	protected abstract respond(dialog: string, answer: Wire): void;

	protected wait<T>(condition: () => T | Promise<T>, what: string) {
		return until(
			condition,
			() =>
				`${what}\nstate: ${this.status(STATE_KEY)}\nrow: ${this.status()}\nnotices: ${this.notices().slice(-8).join("\n")}\n${this.stderr}`,
		);
	}

	prompt(message: string, fields: object = {}) {
		return this.send("prompt", { message, ...fields });
	}

	/** Runs a slash command, and returns the notices that it caused. */
	async command(line: string) {
		const before = this.notices().length;
		await this.prompt(line);
		// The verdict on the run before may come at any moment.
		const isOwn = (notice: string) => line.startsWith("/advisor review") || !/^(Checked |Not checked: )/.test(notice);
		return this.notices().slice(before).filter(isOwn).join("\n");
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
		this.events = [...new Map(this.ui("setStatus").map((event) => [event.statusKey, event])).values()];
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

	/** Every state that the extension has published, oldest first. */
	states(): State[] {
		return this.events
			.filter(({ statusKey }) => statusKey === STATE_KEY)
			.map(({ statusText }) => readState(statusText));
	}

	state() {
		return readState(this.status(STATE_KEY));
	}

	/** Waits for a state, such as `{ reviews: 2, inbox: 1 }`. */
	reaches(wanted: Wanted) {
		return this.wait(() => isReached(this.state(), wanted), describeWanted(wanted));
	}

	/** Waits until `/advisor status` says this. Each look adds a notice. */
	reports(pattern: RegExp) {
		return this.wait(async () => pattern.test(await this.command("/advisor status")), `a report like ${pattern}`);
	}

	/** Only for the tests of the status row itself. */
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
		this.respond(dialog.id, fields);
		return dialog;
	}

	async entries(): Promise<Wire[]> {
		return (await this.send("get_entries")).entries;
	}

	/** The notes that are in the session, each as `channel severity: text`. */
	async delivered() {
		const messages = (await this.entries()).filter(({ customType }) =>
			["advisor", "pi-advisor:refusal"].includes(customType),
		);
		return messages.flatMap(({ details, data }) =>
			(details ?? data).notes.map((note: Wire) => `${note.channel} ${note.severity}: ${note.text}`),
		);
	}

	async snapshots(): Promise<Wire[]> {
		return (await this.entries())
			.filter(({ customType }) => customType === "pi-advisor:snapshot")
			.map(({ data }) => data);
	}

	/** The severities of the notes that the latest snapshot keeps, in the order of the alphabet. */
	async undelivered(): Promise<string[]> {
		return ((await this.snapshots()).at(-1)?.notes ?? []).map(({ severity }: Wire) => severity).sort();
	}
}
