/** What `/advisor audit` costs the machine, with an advisor that answers at once and stays silent. It needs Linux. */
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { silence } from "../test/support/models.ts";
import { Rpc } from "../test/support/rpc.ts";
import { createSandbox } from "../test/support/sandbox.ts";
import { meter } from "./replay.ts";

/** Without ids and a version, a session's lines are one branch in the order of the file. */
function lengthened(sessionText: string, times: number): string {
	const [header, ...entries] = sessionText
		.trim()
		.split("\n")
		.map((line) => JSON.stringify({ ...JSON.parse(line), version: undefined, parentId: undefined }));
	return [header, ...Array(times).fill(entries).flat()].join("\n");
}

export async function timeAudit(
	sessionText: string,
	times: number,
): Promise<{ turns: number; seconds: number; peakMb: number }> {
	const project = { "run.jsonl": lengthened(sessionText, times), "calls.json": [] };
	const box = await createSandbox({ extensions: ["meter"], watchdog: "model: scripted/advisor", project });
	const pi = new Rpc(box);
	try {
		box.A.answers(() => {
			box.A.requests.length = 0;
			return silence;
		});
		const before = await meter(pi);
		// The answer to the prompt would come later than a driver waits.
		pi.child.stdin.write(
			`${JSON.stringify({ type: "prompt", message: "/advisor audit run.jsonl report.json --yes" })}\n`,
		);
		while (!pi.notices().some((notice) => /report is in|Nothing was sent/.test(notice)))
			await once(pi.child.stdout, "data");
		const peakKb = /VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${pi.child.pid}/status`, "utf8"))?.[1];
		const { turns } = JSON.parse(box.read("./report.json") ?? "").session;
		return { turns, seconds: ((await meter(pi)).cpuMs - before.cpuMs) / 1000, peakMb: Number(peakKb) / 1024 };
	} finally {
		await pi.kill();
		box.remove();
	}
}
