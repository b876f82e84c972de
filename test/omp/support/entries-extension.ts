/** Oh My Pi's RPC mode has no `get_entries` or `clone`. */
import { writeFileSync } from "node:fs";
import type { ExtensionAPI } from "@earendil-works/pi-coding-agent";
import type { Wire } from "../../support/rpc.ts";

export default function entries(pi: ExtensionAPI) {
	pi.registerCommand("probe-entries", {
		handler: async (path, ctx) => writeFileSync(path, JSON.stringify(ctx.sessionManager.getEntries())),
	});
	pi.registerCommand("probe-clone", {
		async handler(_args, ctx) {
			const [main] = (pi as Wire).pi.AgentRegistry.global().list();
			if (!(await main.session.fork())) ctx.ui.notify("The probe hit a problem: no fork", "error");
		},
	});
}
