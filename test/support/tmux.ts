/** Drives pi's real terminal interface, in a tmux server of its own. */
import { execFile } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { type Sandbox, writeFiles } from "./sandbox.ts";
import { describeWanted, isReached, readState, STATE_EXTENSION, type Wanted } from "./state.ts";
import { until } from "./until.ts";

const run = promisify(execFile);
const CONFIG = "set -g extended-keys on\nset -gq extended-keys-format csi-u\nset -g escape-time 0\nset -g status off\n";

export async function openTerminal(box: Sandbox, { columns = 100, rows = 40, args = [] as string[] } = {}) {
	writeFiles(box.home, { "tmux.conf": CONFIG });
	const base = ["-u", "-S", join(box.home, "tmux"), "-f", join(box.home, "tmux.conf")];
	const STATE_FILE = join(box.home, "state.json");
	const tmux = async (...words: string[]) =>
		(await run("tmux", [...base, ...words], { env: { ...box.env, COLORTERM: "truecolor", STATE_FILE } })).stdout;
	const command = [...box.command, "-e", STATE_EXTENSION, ...args];
	await tmux("new-session", "-d", "-x", String(columns), "-y", String(rows), "-c", box.cwd, ...command);

	let last = "";
	const screen = async () => (last = await tmux("capture-pane", "-p"));
	const matches = (text: string, pattern: string | RegExp) =>
		typeof pattern === "string" ? text.includes(pattern) : pattern.test(text);
	const state = () => readState(existsSync(STATE_FILE) ? readFileSync(STATE_FILE, "utf8") : "");
	const terminal = {
		screen,
		state,
		reaches: (wanted: Wanted) =>
			until(
				() => isReached(state(), wanted),
				() => `${describeWanted(wanted)}. It is ${JSON.stringify(state())}`,
			),
		/** With its colours, as escape sequences. */
		painted: () => tmux("capture-pane", "-p", "-e", "-N"),
		async shows(pattern: string | RegExp) {
			await until(
				async () => matches(await screen(), pattern),
				() => `${pattern} on the screen:\n${last}`,
			);
			return last;
		},
		hides: (pattern: string | RegExp) =>
			until(
				async () => !matches(await screen(), pattern),
				() => `${pattern} to leave the screen:\n${last}`,
			),
		/** Keys by their tmux names, such as Enter or M-n. */
		press: (...keys: string[]) => tmux("send-keys", ...keys),
		type: (text: string) => tmux("send-keys", "-l", "--", text),
		async submit(text: string) {
			await terminal.type(text);
			await terminal.shows(text.slice(0, 40));
			await terminal.press("Enter");
		},
		resize: (width: number) => tmux("resize-window", "-x", String(width)),
		close: () => tmux("kill-server").catch(() => {}),
	};
	return terminal;
}

export type Terminal = Awaited<ReturnType<typeof openTerminal>>;
