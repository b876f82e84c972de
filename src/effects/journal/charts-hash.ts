import { hash } from "node:crypto";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

/** Identifies the reducer by its source, since a changed guard alters a replay as much as a changed transition. */
export function chartsHash(): string {
	const folder = fileURLToPath(new URL("../../machines", import.meta.url));
	const sources = readdirSync(folder)
		.filter((name) => name.endsWith(".ts"))
		.sort()
		.map((name) => readFileSync(join(folder, name), "utf8").replaceAll("\r", ""));
	return hash("sha1", sources.join("")).slice(0, 12);
}
