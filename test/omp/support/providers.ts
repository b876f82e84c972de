/** Oh My Pi has no offline switch. It probes local model ports and remote catalogs for every provider that is enabled. */
import { execFileSync } from "node:child_process";
import type { TestProject } from "vitest/node";
import { BUN, OMP_DIR } from "./install.ts";

declare module "vitest" {
	interface ProvidedContext {
		ompProviders: string[];
	}
}

const LIST = `
	import { getBundledProviders, PROVIDER_DESCRIPTORS } from "@oh-my-pi/pi-catalog";
	console.log(JSON.stringify([...getBundledProviders(), ...PROVIDER_DESCRIPTORS.map((each) => each.providerId)]));
`;

/** Reads their names from the catalog package, without starting Oh My Pi. */
export function providerNames() {
	const listed = JSON.parse(execFileSync(BUN, ["--no-install", "-e", LIST], { cwd: OMP_DIR, encoding: "utf8" }));
	const names = [...new Set<string>([...listed, "ollama", "llama.cpp", "lm-studio"])];
	if (names.length < 70 || !names.every(Boolean)) throw new Error(`The list of providers looks incomplete: ${names}`);
	return names;
}

export default (project: TestProject) => project.provide("ompProviders", providerNames());
