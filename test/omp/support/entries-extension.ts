/** Oh My Pi's RPC mode has no `get_entries`. */
import { writeFileSync } from "node:fs";
import type { ExtensionAPI } from "@earendil-works/pi-coding-agent";

export default function entries(pi: ExtensionAPI) {
	pi.registerCommand("probe-entries", {
		handler: async (path, ctx) => writeFileSync(path, JSON.stringify(ctx.sessionManager.getEntries())),
	});
}
