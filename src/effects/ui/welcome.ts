import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { viewOf } from "../../machines/views.ts";
import type { App } from "../app.ts";
import { splitLevel } from "../config/routes.ts";

/** The advisor is on from the moment it is installed, and costs money, so the first session says so. */
export function welcome({ host, runtime, notices }: App): void {
	const marker = join(host.agentDir, "pi-advisor", "welcomed");
	const model = viewOf(runtime.state).watchers.find(({ phase }) => phase === "idle")?.model;
	if (!model || host.isSubagent() || existsSync(marker)) return;
	const command = `/${host.command}`;
	notices.autonomous({
		level: "note",
		text:
			`The advisor is on: ${splitLevel(model).name} reviews the agent's work, on your bill.\n` +
			`${command} model picks a cheaper model, ${command} off stops it for now, and ${command} disable for good.`,
	});
	mkdirSync(dirname(marker), { recursive: true, mode: 0o700 });
	writeFileSync(marker, "");
}
