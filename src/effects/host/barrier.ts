/** Where the primary waits between `holdPrimary` and `releasePrimary`. */
export interface Barrier {
	close: () => void;
	open: () => void;
	/** Resolves once the barrier is open. An abort is reported to `onAbort`, whose event is what opens it. */
	passed(signal?: AbortSignal, onAbort?: () => void): Promise<void>;
}

export function createBarrier(): Barrier {
	let waiting: PromiseWithResolvers<void> | undefined;
	return {
		close: () => {
			waiting ??= Promise.withResolvers();
		},
		open: () => {
			waiting?.resolve();
			waiting = undefined;
		},
		async passed(signal, onAbort = () => {}) {
			if (!waiting) return;
			signal?.addEventListener("abort", onAbort);
			await waiting.promise;
			signal?.removeEventListener("abort", onAbort);
		},
	};
}
