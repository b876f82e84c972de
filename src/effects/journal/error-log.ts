/** Every distinct review failure, one JSON line each, so that it can be looked up after the session. */
import { appendFile, mkdir } from "node:fs/promises";
import { dirname, join } from "node:path";
import type { Effect } from "../../machines/effects.ts";
import { rotate } from "./rotation.ts";

const LARGEST_BYTES = 256 * 1024;

export function errorLogPath(agentDir: string): string {
	return join(agentDir, "pi-advisor", "advisor-errors.jsonl");
}

export async function appendFailure(agentDir: string, failure: Extract<Effect, { type: "logFailure" }>): Promise<void> {
	const { advisorName: advisor, model, build: generation, cause } = failure;
	const path = errorLogPath(agentDir);
	await mkdir(dirname(path), { recursive: true, mode: 0o700 });
	const record = { timestamp: new Date().toISOString(), advisor, model, generation, cause };
	await appendFile(path, `${JSON.stringify(record)}\n`, { mode: 0o600 });
	await rotate(path, LARGEST_BYTES);
}
