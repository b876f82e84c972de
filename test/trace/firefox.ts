/** Opens a page in the system's Firefox, over WebDriver BiDi. Playwright needs a command that Firefox does not have. */
import { spawn } from "node:child_process";
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { onTestFinished } from "vitest";
import { scratch } from "./scratch.ts";

/** Whatever Firefox would fetch by itself goes to a closed port on loopback. */
const PREFERENCES = {
	"network.proxy.type": 1,
	"network.proxy.http": "127.0.0.1",
	"network.proxy.http_port": 9,
	"network.proxy.ssl": "127.0.0.1",
	"network.proxy.ssl_port": 9,
	"network.proxy.failover_direct": false,
	"network.proxy.allow_bypass": false,
	"network.captive-portal-service.enabled": false,
	"network.connectivity-service.enabled": false,
};

async function launch() {
	const profile = scratch();
	const lines = Object.entries(PREFERENCES).map(([key, value]) => `user_pref("${key}", ${JSON.stringify(value)});`);
	writeFileSync(join(profile, "user.js"), lines.join("\n"));
	const flags = ["--headless", "--no-remote", "--profile", profile, "--remote-debugging-port", "0"];
	const firefox = spawn("firefox", flags, { stdio: ["ignore", "ignore", "pipe"] });
	const exited = once(firefox, "exit");
	onTestFinished(async () => {
		firefox.kill();
		await exited;
	});
	for await (const line of createInterface(firefox.stderr)) {
		const address = /listening on (ws:\S+)/.exec(line)?.[1];
		if (address) return new WebSocket(`${address}/session`);
	}
	throw new Error("Firefox ended before it listened.");
}

export async function openInFirefox(url: string, viewport: { width: number; height: number }) {
	const socket = await launch();
	await once(socket, "open");
	const waiting = new Map();
	const faults: string[] = [];
	socket.addEventListener("message", ({ data }) => {
		const message = JSON.parse(data);
		if (message.method === "log.entryAdded") faults.push(message.params.text);
		else waiting.get(message.id)?.(message);
	});

	async function send(method: string, params: object) {
		const id = waiting.size + 1;
		const answered = new Promise((resolve) => waiting.set(id, resolve));
		socket.send(JSON.stringify({ id, method, params }));
		const { result, error, message } = await answered;
		if (error) throw new Error(`${method}: ${message}`);
		return result;
	}

	await send("session.new", { capabilities: {} });
	const { context } = await send("browsingContext.create", { type: "tab" });
	await send("session.subscribe", { events: ["log.entryAdded"], contexts: [context] });
	await send("browsingContext.setViewport", { context, viewport });
	await send("browsingContext.navigate", { context, url, wait: "complete" });
	return {
		faults,
		async evaluate(expression: string) {
			const { result } = await send("script.evaluate", { expression, target: { context }, awaitPromise: true });
			return result?.value;
		},
		press(value: string) {
			const actions = ["keyDown", "keyUp"].map((type) => ({ type, value }));
			return send("input.performActions", { context, actions: [{ type: "key", id: "keys", actions }] });
		},
		screenshot: async () => Buffer.from((await send("browsingContext.captureScreenshot", { context })).data, "base64"),
	};
}
