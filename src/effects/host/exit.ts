/** How the host's process ends. */
import type { Exit } from "../ports.ts";

/** `signals` are those on which the host shuts its session down before it exits. */
export function exitOn(signals: NodeJS.Signals[]): Exit {
	return {
		failWith(code) {
			// Oh My Pi passes its own code to `process.exit`, and pi sets one after the shutdown. Only here are both known.
			process.once("exit", (hostCode) => {
				if (!hostCode && !process.exitCode) process.exitCode = code;
			});
		},
		now: (code) => process.exit(code),
		onSignal(listener) {
			// A first listener would keep the signal from ending the process, as in a program that embeds pi.
			const handled = signals.filter((signal) => process.listenerCount(signal) > 0);
			for (const signal of handled) process.prependOnceListener(signal, listener);
			return () => {
				for (const signal of handled) process.off(signal, listener);
			};
		},
	};
}
