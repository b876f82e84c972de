import { setTimeout } from "node:timers/promises";

const WAIT_MS = Number(process.env.WAIT_MS ?? 45_000);

/** Waits for a condition, and returns its value. The deadline only ends a test that would otherwise hang. */
export async function until<T>(condition: () => T | Promise<T>, describe: () => string = () => String(condition)) {
	const deadline = Date.now() + WAIT_MS;
	for (let pause = 0; ; ) {
		const value = await condition();
		if (value) return value;
		if (Date.now() > deadline) throw new Error(`Gave up waiting for ${describe()}`);
		await setTimeout((pause = Math.min(10, pause + 1)));
	}
}
