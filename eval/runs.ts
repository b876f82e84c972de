/** Audits recorded runs whose outcome is known, each in a real pi. */
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Audit } from "../src/effects/advisors/audit/audit.ts";
import type { JsonReport } from "../src/effects/advisors/audit/report.ts";
import { isRecord } from "../src/effects/base/records.ts";
import { runPrint } from "../test/support/rpc.ts";
import { createSandbox } from "../test/support/sandbox.ts";
import { borrow, UsageError } from "./credentials.ts";
import { PATIENT, RELAY_WAIT_MS, relayThrough } from "./relay.ts";

const PASSED: Record<string, boolean> = { resolved: true, passed: true, unresolved: false, failed: false };

export interface LabelledRun {
	id: string;
	path: string;
	passed: boolean;
}

/** With no audit, `failure` says why the run cannot be scored. */
export interface AuditedRun extends LabelledRun {
	audit?: Audit;
	failure?: string;
}

function parseLine(line: string): Record<string, unknown> {
	try {
		const label: unknown = JSON.parse(line);
		return isRecord(label) ? label : {};
	} catch {
		return {};
	}
}

/** Each label stands for the file or folder that is called by its id and `suffix`. */
export function readLabels(folder: string, suffix: string): LabelledRun[] {
	const labels = join(folder, "labels.jsonl");
	if (!existsSync(labels)) throw new UsageError(`There is no ${labels}.`);
	const seen = new Set<string>();
	const runs = new TextDecoder()
		.decode(readFileSync(labels))
		.split(/\r\n?|\n/)
		.flatMap((line, index): LabelledRun[] => {
			if (!line.trim()) return [];
			const label = parseLine(line);
			const [id, outcome] = [String(label.id ?? "").trim(), String(label.outcome).trim().toLowerCase()];
			const path = join(folder, `${id}${suffix}`);
			const refuse = (cause: string): never => {
				throw new UsageError(`${labels}, line ${index + 1}: ${cause}.`);
			};
			if (!/^\w[\w.-]*$/.test(id) || !Object.hasOwn(PASSED, outcome))
				refuse(`it must be JSON with an id, and an outcome of ${Object.keys(PASSED).join(", ")}`);
			if (seen.has(id)) refuse(`${id} is labelled twice`);
			if (!existsSync(path)) refuse(`there is no ${path}`);
			seen.add(id);
			return [{ id, path, passed: PASSED[outcome] === true }];
		});
	if (runs.length === 0) throw new UsageError(`${labels} labels no run.`);
	return runs;
}

/** The advisor is the user's model, or else whoever answers in the relay's folder. */
export async function auditRun(
	run: LabelledRun,
	{ model, relay }: { model?: string; relay?: string },
): Promise<AuditedRun> {
	const box = await createSandbox(
		model
			? { args: ["--model", model], ...borrow(model) }
			: { json: { limits: { reviewTimeoutMs: RELAY_WAIT_MS } }, settings: PATIENT },
	);
	// The folder may hold a copy of a key, so it goes on Ctrl+C too.
	process.once("exit", box.remove);
	try {
		if (relay) box.A.answers(relayThrough(join(relay, run.id)));
		const command = `/advisor audit "${run.path}" report.json --model ${model ?? "scripted/advisor"}`;
		const { stderr } = await runPrint(box, "--no-session", "-p", command);
		const report = box.read("./report.json");
		const [audit] = report ? (JSON.parse(report) as JsonReport).audits : [];
		if (!audit) return { ...run, failure: stderr.trim() };
		return {
			...run,
			audit,
			failure: audit.incomplete && [audit.incomplete, audit.failures.at(-1)?.cause].filter(Boolean).join(": "),
		};
	} finally {
		if (relay) writeFileSync(join(relay, run.id, "done"), "");
		process.off("exit", box.remove);
		box.remove();
	}
}
