/** Says whether a call of any tool deserves a look before it runs. */
import { homedir } from "node:os";
import type { Finding } from "../shell/code.ts";
import { inFolder } from "../shell/files.ts";
import { someProgramMatches } from "../shell/match.ts";
import { risksIn, type Surroundings, UNREADABLE_LABEL } from "../shell/risk.ts";
import { DATA_LABEL, destructiveStatements } from "../shell/sql.ts";
import type { Call } from "./call.ts";

const MOST_PARTS = 10;
const COMMITS = { "git commit": "a commit", "git push": "a push", "gh pr create": "a pull request" };
/** A script in code mode has no file system of its own, and each call that it makes is checked by itself. */
const NEVER_RISKY_TOOL = /^(?:advisor|search|subagent(?:_result|_send)?|codemode)$/;
const RUNS_CODE = /exec|run|eval|repl(?![a-z])/i;
const TALKS = /(?<!elastic|open)search|grep|docs|todo|issue|comment|memory|explain|lint|format/i;
const SQL_ARGUMENT = /sql|^(?:query|queries|statements?|stmt|ddl|cql|command|script|migration)$/i;
const SQL_TOOL = /sql|postgres|database|(?<![a-z])db(?![a-z])/i;
const PROSE_ARGUMENT = /^(?:title|description|body|comment|message|reason|prompt|name)$/i;
const DROPS_BY_NAME = /(?:(?:drop|truncate)[-_](?:table|collection|schema)|(?:drop|delete|reset)[-_]database)s?$/i;

export interface CallRisk {
	/** Fixed text such as "a forced push", which never quotes the call. */
	label: string;
	/** The text of each risky simple command or stretch of code. */
	parts: string[];
}

export interface RiskOptions {
	ownPatterns: readonly string[];
	/** Whether there is a file or folder at a path, which is absolute or relative to the session's folder. */
	exists(path: string): boolean;
}

/** An issue's body or a search may read like SQL, so the name of the tool or of the argument must say that it is run. */
function risksInArguments(call: Call): Finding[] {
	if (DROPS_BY_NAME.test(call.tool)) return [{ label: DATA_LABEL, part: `${call.tool} ${call.json}` }];
	const talks = TALKS.test(call.tool);
	const isForSql = SQL_TOOL.test(call.tool);
	const isRun = (name: string): boolean => SQL_ARGUMENT.test(name) || (isForSql && !PROSE_ARGUMENT.test(name));
	return call.texts
		.filter(({ name }) => (talks ? name === "sql" : isRun(name)))
		.flatMap(({ text }) => destructiveStatements(text))
		.map((part) => ({ label: DATA_LABEL, part }));
}

function risksOf(call: Call, { ownPatterns, exists }: RiskOptions): Finding[] {
	if (["read", "edit", "question"].includes(call.kind) || NEVER_RISKY_TOOL.test(call.tool)) return [];
	const surroundings: Surroundings = {
		ownPatterns,
		env: new Map(Object.entries(call.env).map(([name, value]) => [name, [value]])),
		exists: (path) => exists(inFolder(call.folder, path).replace(/^~(?=\/|$)/, homedir)),
	};
	const { command, line, code } = call;
	const runsCode = call.kind === "code" || RUNS_CODE.test(call.tool);
	return [
		...(call.kind === "other" ? risksInArguments(call) : []),
		...(command !== undefined && line ? risksIn(command, line, surroundings) : []),
		...(code !== undefined && runsCode ? risksIn(code, "code", surroundings) : []),
	];
}

export function riskOfCall(call: Call, options: RiskOptions): CallRisk | undefined {
	const all = risksOf(call, options);
	// The part of what cannot be read is the whole text, which would bury the parts that are known.
	const known = all.filter(({ label }) => label !== UNREADABLE_LABEL);
	const findings = known.length > 0 ? known : all;
	const [first] = findings;
	return first && { label: first.label, parts: [...new Set(findings.map(({ part }) => part))].slice(0, MOST_PARTS) };
}

/** The step by which a call hands work on, if it takes one. That harms nothing, but is the last moment for a note. */
export function commitOfCall({ line }: Call): CallRisk | undefined {
	const found = line && Object.entries(COMMITS).find(([command]) => someProgramMatches(line, [command]) === "yes");
	return found && { label: found[1], parts: [] };
}
