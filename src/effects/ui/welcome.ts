import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { splitLevel } from "../config/routes.ts";
import type { Parts } from "./parts.ts";

type Needs = Parts<"platform" | "core" | "notices">;

function announceOnce({ platform, notices }: Needs, model: string): void {
	const marker = join(platform.agentDir, "pi-advisor", "welcomed");
	if (platform.isSubagent() || existsSync(marker)) return;
	const command = `/${platform.command}`;
	notices.autonomous({
		level: "note",
		text:
			`The advisor is on: ${splitLevel(model).name} reviews the agent's work, on your bill.\n` +
			`${command} model user picks a cheaper model, for all your projects.\n` +
			`${command} off stops it for now, and ${command} disable for good.\n` +
			`${command} help lists the everyday commands.`,
	});
	mkdirSync(dirname(marker), { recursive: true, mode: 0o700 });
	writeFileSync(marker, "");
}

/**
 * The advisor is on from the moment it is installed, and costs money, so the first session says so. For a user who has
 * yet to log in, that waits until there is a model.
 */
export function welcome(parts: Needs): void {
	const stop = parts.core.subscribe(check);
	function check(): void {
		const model = parts.core.view().watchers.find(({ phase }) => phase === "idle")?.model;
		if (!model) return;
		stop();
		announceOnce(parts, model);
	}
	check();
}
