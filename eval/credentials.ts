/** Lends the user's models and credentials to a scratch pi. Their own agent directory is only ever read. */
import { existsSync, readFileSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { parse } from "jsonc-parser";
import { splitLevel } from "../src/effects/config/routes.ts";
import type { Files } from "./case.ts";

/** A mistake of the user's, which needs a message and no stack. */
export class UsageError extends Error {}

const MODEL_FILES = ["models.json", "models-store.json"];
/** pi renews a login that has less than this left. */
const RENEWAL_MS = 5 * 60_000;

interface Credential {
	type?: string;
	expires?: number;
}

export interface Loan {
	agent: Files;
	env: Record<string, string>;
}

export function userAgentDir(): string {
	return process.env.PI_CODING_AGENT_DIR?.replace(/^~(?=$|\/)/, homedir()) || join(homedir(), ".pi", "agent");
}

function readIfThere(name: string): string | undefined {
	const path = join(userAgentDir(), name);
	return existsSync(path) ? readFileSync(path, "utf8") : undefined;
}

function credentialOf(provider: string): Credential | undefined {
	const credential: Credential | undefined = parse(readIfThere("auth.json") ?? "{}")?.[provider];
	if (credential?.type !== "oauth") return credential;
	if ((credential.expires ?? 0) < Date.now() + RENEWAL_MS) {
		throw new UsageError(
			`Your login to ${provider} has expired or is about to. Send one prompt to it in pi, which renews it.`,
		);
	}
	// A renewal from the copy could use up the refresh token, and so log the user out.
	return { ...credential, refresh: "" } as Credential;
}

export function borrow(selector: string): Loan {
	const [provider = ""] = splitLevel(selector).name.split("/");
	const agent: Files = { "auth.json": JSON.stringify({ [provider]: credentialOf(provider) }) };
	// An empty list replaces the sandbox's scripted models, which are not the user's to choose.
	agent["models.json"] = '{ "providers": {} }';
	for (const name of MODEL_FILES) {
		const content = readIfThere(name);
		if (content !== undefined) agent[name] = content;
	}
	// Keys may come from any variable, or from files under HOME. pi's own variables could point back at the user's files.
	const inherited = Object.entries(process.env).flatMap(([name, value = ""]) =>
		name.startsWith("PI_") ? [] : [[name, value]],
	);
	const direct = [process.env.no_proxy ?? process.env.NO_PROXY, "127.0.0.1"].filter(Boolean).join(",");
	return { agent, env: { ...Object.fromEntries(inherited), NO_PROXY: direct, no_proxy: direct } };
}
