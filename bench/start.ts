/** Times the start of a host in pairs of runs, without and with the extension. */
import { existsSync, readFileSync } from "node:fs";
import { installOmp } from "../test/hosts/install.ts";
import { providerNames } from "../test/omp/support/providers.ts";
import { createSandbox as createForOmp } from "../test/omp/support/sandbox.ts";
import { say, silence } from "../test/support/models.ts";
import { Rpc } from "../test/support/rpc.ts";
import { createSandbox, type Sandbox, type Setup } from "../test/support/sandbox.ts";
import { until } from "../test/support/until.ts";
import { median } from "./measures.ts";

export interface Compared {
	ratio: number;
	bareMs: number;
	oursMs: number;
}

interface Times {
	cpu: number;
	clock: number;
}

/** `ready` is the first RPC answer, and `replied` the end of a first prompt of one turn. */
type Moment = "ready" | "replied";
type Box = Omit<Sandbox, "env"> & { env: Record<string, string> };

const MS_A_TICK = 10;

/** Of all threads. Only Linux tells it. */
function cpuMs(pid: number | undefined): number {
	const path = `/proc/${pid}/stat`;
	if (!existsSync(path)) return Number.NaN;
	const afterName = readFileSync(path, "utf8").replace(/^.*\) /, "");
	const [user, system] = afterName.split(" ").slice(11, 13);
	return (Number(user) + Number(system)) * MS_A_TICK;
}

async function timeStart(box: Box, lastEvent: string): Promise<Record<Moment, Times>> {
	box.P.answers(say("done"));
	box.A.answers(silence);
	const began = performance.now();
	const host = new Rpc(box as Sandbox, [], { state: false });
	const now = (): Times => ({ cpu: cpuMs(host.child.pid), clock: performance.now() - began });
	try {
		await host.send("get_state");
		const ready = now();
		await host.send("prompt", { message: "go" });
		await until(() => host.all(lastEvent).length > 0);
		return { ready, replied: now() };
	} finally {
		// A clean exit, which writes the code cache.
		await host.quit();
	}
}

/** The tests' sandbox, less its settings that trade bun's speed for a cheaper start. */
async function ompSandbox(setup: Setup): Promise<Box> {
	const box = await createForOmp(setup, providerNames());
	const env = Object.fromEntries(Object.entries(box.env).filter(([name]) => !name.startsWith("BUN_JSC_")));
	// The probe of the tests would give the bare host an extension to load.
	const probe = box.command.indexOf("-e");
	return { ...box, env, command: box.command.toSpliced(probe, 2) };
}

export async function startUp(
	host: "pi" | "omp",
	count: number,
): Promise<(moment: Moment, time: keyof Times) => Compared> {
	if (host === "omp") installOmp();
	const create = host === "pi" ? createSandbox : ompSandbox;
	const lastEvent = host === "pi" ? "agent_settled" : "agent_end";
	const [without, withOurs] = await Promise.all([create({ bare: true }), create({})]);
	const runs = [];
	try {
		for (let pair = 0; pair <= count; pair++)
			runs.push({ bare: await timeStart(without, lastEvent), ours: await timeStart(withOurs, lastEvent) });
	} finally {
		for (const box of [without, withOurs]) box.remove();
	}
	// The first pair warms the caches.
	const pairs = runs.slice(1);
	return (moment, time) => ({
		ratio: median(pairs.map(({ bare, ours }) => ours[moment][time] / bare[moment][time])),
		bareMs: median(pairs.map(({ bare }) => bare[moment][time])),
		oursMs: median(pairs.map(({ ours }) => ours[moment][time])),
	});
}
