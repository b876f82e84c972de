/** Why a call that waited for a review got none, in words for the user. A risky call and a commit share them. */
import type { Heard } from "./chart.ts";

type Scope = Heard<{ cause?: string }>;

export function reviewFailed({ event }: Scope): string {
	return `the review failed: ${"failure" in event && event.failure.cause}`;
}

/** A cause that is known already says more than the time limit does. */
export function reviewWasLate({ context, event }: Scope): string {
	const seconds = (event.world.policy.risky?.waitMs ?? 0) / 1000;
	return context.cause ?? `no review came within ${seconds} s`;
}
