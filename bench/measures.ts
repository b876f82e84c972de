/** The figures that are worked out from a replay, and one that needs none. */
import { join } from "node:path";
import { textOf } from "../src/effects/base/text.ts";
import { redactAll } from "../src/effects/model/redact.ts";
import type { Request } from "../test/support/models.ts";
import { Rpc } from "../test/support/rpc.ts";
import { createSandbox, writeFiles } from "../test/support/sandbox.ts";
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
