import type { ExtensionAPI } from "@earendil-works/pi-coding-agent";

export const WAIT_FLAG = "advisor-wait";

/** Returns the way to ask whether the flag was given. A host knows that only once every extension has loaded. */
export function registerWaitFlag(pi: ExtensionAPI): () => boolean {
	const description = "Wait for the advisor's last review, and let the agent fix what it found";
	pi.registerFlag(WAIT_FLAG, { type: "boolean", description });
	return () => pi.getFlag(WAIT_FLAG) === true;
}
