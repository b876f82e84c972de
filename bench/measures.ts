/** The figures that are worked out from a replay, and the two that need none. */
import { join } from "node:path";
import { textOf } from "../src/effects/base/text.ts";
import { redactAll } from "../src/effects/model/redact.ts";
import { type Request, say, silence } from "../test/support/models.ts";
import { Rpc } from "../test/support/rpc.ts";
import { createSandbox, type Sandbox, writeFiles } from "../test/support/sandbox.ts";
import type { Recording } from "./recording.ts";
import { meter, REPLAYING } from "./replay.ts";

export function median(values: number[]): number {
	return values.toSorted((a, b) => a - b)[Math.floor(values.length / 2)] ?? Number.NaN;
}

/**
 * Four bytes are a token. Those that repeat the start of the request before count 0.1, and the rest 1.25. A request
 * under `shortestCached` tokens is not cached, and counts 1.
 */
export function billedTokens(requests: Request[], shortestCached = 0): number {
	let previous = Buffer.alloc(0);
	let billed = 0;
	for (const { body } of requests) {
		const bytes = Buffer.from(JSON.stringify(body.tools) + JSON.stringify(body.messages));
		if (bytes.length / 4 < shortestCached) {
			billed += bytes.length / 4;
			previous = Buffer.alloc(0);
			continue;
		}
		let shared = 0;
		while (shared < previous.length && bytes[shared] === previous[shared]) shared++;
		billed += (shared * 0.1 + (bytes.length - shared) * 1.25) / 4;
		previous = bytes;
	}
	return billed;
}

function changedLines({ args, result }: Recording["calls"][number]): string[] {
	const { diff = "" } = (result.details ?? {}) as { diff?: string };
	const { content } = args as { content?: string };
	const lines = content?.split("\n") ?? diff.split("\n").flatMap((line) => /^[+-]\s*\d+ (.*)/.exec(line)?.[1] ?? []);
	return lines.map((line) => line.trim()).filter(Boolean);
}

/** A prompt counts if all of it was in one update, and an edit if all its changed lines were. */
export function coverage(
	{ runs, calls }: Recording,
	requests: Request[],
): Record<"prompts" | "edits", [seen: number, of: number]> {
	const updates = requests.map(({ text }) => text.slice(text.lastIndexOf("<update status")));
	const seen = (lines: string[]): boolean => updates.some((update) => lines.every((line) => update.includes(line)));
	const edits = calls
		.filter(({ name, result }) => (name === "edit" || name === "write") && !result.isError)
		.map(changedLines);
	return {
		prompts: [runs.filter(({ prompt }) => seen([prompt.trim()])).length, runs.length],
		edits: [edits.filter(seen).length, edits.length],
	};
}

/** Every text of the session, tool output included, is scanned. Each match is listed with what precedes it. */
export async function redactions({ runs, calls }: Recording): Promise<{ chars: number; matches: string[] }> {
	const texts = [
		...runs.flatMap(({ prompt, replies }) => [prompt, ...replies.map(({ text = "" }) => text)]),
		...calls.flatMap(({ args, result }) => [JSON.stringify(args), textOf(result.content)]),
	];
	const changed = (await redactAll(texts)).filter((text, index) => text !== texts[index]);
	return { chars: texts.join("").length, matches: changed.flatMap((text) => text.match(/.{0,40}\[REDACTED\]/g) ?? []) };
}

export interface Compared {
	ratio: number;
	bareMs: number;
	oursMs: number;
}

/** The times from the start of the process to its first RPC answer, and to the end of a first prompt of one turn. */
async function timeStart(box: Sandbox): Promise<{ ready: number; replied: number }> {
	box.P.answers(say("done"));
	box.A.answers(silence);
	const began = performance.now();
	const pi = new Rpc(box, [], { state: false });
	await pi.send("get_state");
	const ready = performance.now() - began;
	await pi.run("go");
	const replied = performance.now() - began;
	await pi.kill();
	return { ready, replied };
}

/** Times the start in pairs of runs, without and with the extension. */
export async function startUp(count: number): Promise<Record<"ready" | "replied", Compared>> {
	const [without, withOurs] = await Promise.all([createSandbox({ bare: true }), createSandbox()]);
	const runs = [];
	for (let pair = 0; pair <= count; pair++)
		runs.push({ bare: await timeStart(without), ours: await timeStart(withOurs) });
	for (const box of [without, withOurs]) box.remove();
	// The first pair warms the caches.
	const pairs = runs.slice(1);
	const compare = (moment: "ready" | "replied"): Compared => ({
		ratio: median(pairs.map(({ bare, ours }) => ours[moment] / bare[moment])),
		bareMs: median(pairs.map(({ bare }) => bare[moment])),
		oursMs: median(pairs.map(({ ours }) => ours[moment])),
	});
	return { ready: compare("ready"), replied: compare("replied") };
}

/** All that the extension does when a fresh pi resumes the session. */
export async function restoreMs(sessionText: string, runs: number): Promise<number[]> {
	const box = await createSandbox(REPLAYING);
	const [header = "", ...entries] = sessionText.split("\n");
	const moved = [JSON.stringify({ ...JSON.parse(header), cwd: box.cwd }), ...entries].join("\n");
	const times: number[] = [];
	for (let run = 0; run < runs; run++) {
		writeFiles(box.home, { "session.jsonl": moved });
		const pi = new Rpc(box, ["--session", join(box.home, "session.jsonl")]);
		times.push((await meter(pi)).openMs);
		await pi.kill();
	}
	box.remove();
	return times;
}

export function ourShare(sessionText: string): number {
	const ours = sessionText.split("\n").filter((line) => /"(kind|customType)":"(pi-)?advisor/.test(line.slice(0, 200)));
	return Buffer.byteLength(ours.join("\n")) / Buffer.byteLength(sessionText);
}
