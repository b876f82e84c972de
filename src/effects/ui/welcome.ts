import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { splitLevel } from "../config/routes.ts";
import type { Parts } from "./parts.ts";

/** The advisor is on from the moment it is installed, and costs money, so the first session says so. */
export function welcome({ platform, core, notices }: Parts<"platform" | "core" | "notices">): void {
	const marker = join(platform.agentDir, "pi-advisor", "welcomed");
	const model = core.view().watchers.find(({ phase }) => phase === "idle")?.model;
	if (!model || platform.isSubagent() || existsSync(marker)) return;
	const command = `/${platform.command}`;
	notices.autonomous({
		level: "note",
		text:
			`The advisor is on: ${splitLevel(model).name} reviews the agent's work, on your bill.\n` +
			`${command} model picks a cheaper model, ${command} off stops it for now, and ${command} disable for good.`,
	});
	mkdirSync(dirname(marker), { recursive: true, mode: 0o700 });
	writeFileSync(marker, "");
}
