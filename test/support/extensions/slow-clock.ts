/**
 * Gives git ten times as long. Weighing a call and scanning the tree each have a few seconds and no setting, and a busy
 * machine can take longer. Short timers and the time of day stay as they are.
 */
import type { ExtensionAPI } from "@earendil-works/pi-coding-agent";

const FACTOR = 10;
const SHORTEST_LIMIT_MS = 2000;

/** Returns the way back. */
export function slowClock() {
	const { setTimeout } = globalThis;
	const now = performance.now.bind(performance);
	const from = now();
	const stretched = (ms = 0) => (ms < SHORTEST_LIMIT_MS ? ms : Math.min(ms * FACTOR, 2 ** 31 - 1));
	globalThis.setTimeout = new Proxy(setTimeout, {
		apply: (_target, _this, [callback, ms, ...args]) => setTimeout(callback, stretched(ms), ...args),
	});
	performance.now = () => from + (now() - from) / FACTOR;
	return () => {
		globalThis.setTimeout = setTimeout;
		performance.now = now;
	};
}

export default function slowClockForSession(pi: ExtensionAPI) {
	pi.on("session_shutdown", slowClock());
}
