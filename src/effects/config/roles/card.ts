/** A role card: Markdown whose body is the system prompt and whose front matter says how it runs. */
import { basename } from "node:path";
import { fileURLToPath } from "node:url";
import type { ThinkingLevel } from "@earendil-works/pi-agent-core";
import { messageOf, oneLine } from "../../base/text.ts";
import type { ProjectTool } from "../../ports.ts";
import { parseYaml, readText } from "../files.ts";
import { choice, listOf, milliseconds, text } from "../kinds.ts";
import { readFields } from "../read-layer.ts";
import { CARD_SETTINGS, kindsOf } from "../table.ts";
import { readGrants } from "../tool-grants.ts";

export const BUILT_IN = ["advisor", "search"] as const;
export const CONTEXT_MODES = ["fresh", "selected", "fork"] as const;

export interface Rules {
	allow?: string[];
	deny?: string[];
}

export interface RoleCard {
	name: string;
	description: string;
	systemPrompt: string;
	model?: string;
	thinkingLevel?: ThinkingLevel;
	tools: ProjectTool[];
	/** `fresh` gets the task alone, `selected` also what the caller picks, and `fork` always the conversation too. */
	contextMode: (typeof CONTEXT_MODES)[number];
	maxTurns: number;
	finalizeTurns: number;
	contextMaxBytes: number;
	timeoutMs: number;
	/** With `schema`, it ends by calling `submit_result`. */
	output: "text" | "schema";
	permission: { write: Rules; bash: Rules };
}

const texts = listOf(text);
const FIELDS = {
	...kindsOf(CARD_SETTINGS),
	name: text,
	description: text,
	tools: texts,
	contextMode: choice(CONTEXT_MODES),
	timeoutMs: milliseconds(0, 24 * 3_600_000),
	output: choice(["text", "schema"]),
	"permission.write.allow": texts,
	"permission.write.deny": texts,
	"permission.bash.allow": texts,
	"permission.bash.deny": texts,
};

/** A mistake fails the whole card, because a misspelt `deny` must not grant more than was meant. */
export async function loadCard(path: string): Promise<RoleCard> {
	try {
		const source = readText(path)?.replaceAll("\r\n", "\n");
		if (source === undefined)
			throw new Error(`there is no such file. The built-in roles are ${BUILT_IN.join(" and ")}`);
		// The opening line stays, so that an error's line is the file's.
		const [, front = "", body = ""] = /^(?:(\s*---[ \t]*\n.*?)^---[ \t]*$)?(.*)/msy.exec(source) ?? [];
		if (!front && source.trimStart().startsWith("---")) throw new Error("its front matter has no closing --- line");
		const problems: string[] = [];
		const fields = readFields(await parseYaml(front), FIELDS, problems);
		const grants = readGrants(fields.tools ?? ["read", "grep", "find"], (problem) => problems.push(problem));
		if (!body.trim()) problems.push("it has no prompt below its front matter.");
		if (problems.length > 0) throw new Error(problems.join(" "));
		const { model, thinkingLevel, contextMode = "selected", output = "text", description = "" } = fields;
		const { maxTurns = CARD_SETTINGS.maxTurns.default, finalizeTurns = CARD_SETTINGS.finalizeTurns.default } = fields;
		const { contextMaxBytes = CARD_SETTINGS.contextMaxBytes.default, timeoutMs = 600_000 } = fields;
		const rules = (kind: "write" | "bash"): Rules => ({
			allow: fields[`permission.${kind}.allow`],
			deny: fields[`permission.${kind}.deny`],
		});
		return {
			name: oneLine(fields.name || basename(path, ".md")).slice(0, 40),
			systemPrompt: body.trim(),
			tools: grants.filter((grant) => grant !== "request_stop"),
			permission: { write: rules("write"), bash: rules("bash") },

			description,
			model,
			thinkingLevel,
			contextMode,
			output,
			maxTurns,
			finalizeTurns,
			contextMaxBytes,
			timeoutMs,
		};
	} catch (error) {
		throw new Error(`Role card ${path}: ${messageOf(error)}`);
	}
}

export function loadBuiltInAgent(name: (typeof BUILT_IN)[number]): Promise<RoleCard> {
	return loadCard(fileURLToPath(new URL(`./cards/${name}.md`, import.meta.url)));
}
