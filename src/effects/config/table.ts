/** Every setting. Validation, the panels, `/advisor set`, completions, the JSON Schemas and the docs derive from it. */
import { SEVERITIES, TIERS, TRIGGERS } from "../../machines/vocabulary.ts";
import {
	choice,
	dollars,
	flag,
	integer,
	type Kind,
	listOf,
	mapping,
	mappingOf,
	milliseconds,
	models,
	optional,
	runtime,
	syncBacklog,
	text,
} from "./kinds.ts";
import { protectedPath } from "./protected-path.ts";

export const THINKING_LEVELS = ["off", "minimal", "low", "medium", "high", "xhigh", "max"] as const;
export const SEGMENTS = ["state", "model", "thinking", "activity", "queue", "severity", "latest", "cost"] as const;

/**
 * Where a key may stand. `advisor`: in WATCHDOG.yml, at the top level or in an entry. `roster`: at its top level only.
 * `display`, `advanced` and `roles`: in pi-advisor.json.
 * `state`: there too, but never set by hand.
 */
export type Home = "advisor" | "roster" | "display" | "advanced" | "roles" | "state";

export interface Setting<T = unknown> {
	home: Home;
	kind: Kind<T>;
	default: T;
	about: string;
	/** Its name in the settings panel. Without one, the key is spelled out. */
	title?: string;
	/** What else a user may search for, beside the title and the key. */
	words?: string;
}

function row<T>(
	home: Home,
	kind: Kind<T>,
	fallback: NoInfer<T>,
	about: string,
	title?: string,
	words?: string,
): Setting<T> {
	return { home, kind, default: fallback, about, title, words };
}

const HOUR = 3_600_000;
const route = choice(["card", "status", "notify"]);

/** What a role's card and its route may both set. */
export const CARD_SETTINGS = {
	model: row("roles", models, "", "The role's model."),
	thinkingLevel: row("roles", choice(THINKING_LEVELS), "medium", "Its thinking level."),
	maxTurns: row("roles", integer(1, 1000), 12, "Turns in which it may investigate."),
	finalizeTurns: row("roles", integer(0, 20), 2, "Turns after those, in which it must answer."),
	contextMaxBytes: row("roles", integer(1, 8_000_000), 128_000, "The most context that it gets beside its task."),
} satisfies Record<string, Setting>;

/** What stands under `agents.<role>` and `modes.<tier>.<role>`. */
export const ROUTE_SETTINGS = {
	...CARD_SETTINGS,
	finalizeAfterTurns: { ...CARD_SETTINGS.maxTurns, about: "Another name for maxTurns." },
	onlyInModes: row("roles", listOf(choice(TIERS), 1), [...TIERS], "The tiers in which its model applies."),
	runtime: row("roles", runtime, {}, "The provider and target that run it outside the host."),
} satisfies Record<string, Setting>;

export function kindsOf<Rows extends Record<string, Setting>>(
	rows: Rows,
): { [Name in keyof Rows]: Rows[Name]["kind"] } {
	return Object.fromEntries(Object.entries(rows).map(([name, { kind }]) => [name, kind])) as ReturnType<
		typeof kindsOf<Rows>
	>;
}

const routeFields = Object.entries(ROUTE_SETTINGS).map(([name, { kind, about }]) => [
	name,
	{ description: about, ...kind.schema },
]);
const byRole = mappingOf({ additionalProperties: { type: "object", properties: Object.fromEntries(routeFields) } });
const byTier = mappingOf({ propertyNames: { enum: TIERS }, additionalProperties: byRole.schema });
const byProfile = mappingOf({
	additionalProperties: {
		type: "object",
		properties: { parentModel: text.schema, agents: byRole.schema, modes: byTier.schema },
	},
});

// biome-ignore format: one row a setting
export const SETTINGS = {
	main: row("roster", flag, true, "Run watchers in normal sessions.", "Advisor ON/OFF", "enable disable switch"),
	subagents: row("roster", flag, false, "Run watchers in subagent processes.", "In subagents", "child"),
	instructionsFrom: row("roster", choice(["all", "project", "global", "none"], { user: "global" }), "all", "Whose shared instructions the advisors get.", "Instructions to use"),

	model: row("advisor", models, "", "The advisor's model. Several, with commas, are a fallback chain. Unset, it follows the chat model.", "Model", "provider fallback"),
	thinkingLevel: row("advisor", choice(["chat", ...THINKING_LEVELS]), "chat", "Its thinking level, unless the model is given with one. chat follows the agent's.", "Thinking level", "effort reasoning"),
	tools: row("advisor", listOf(text), ["read", "grep", "find"], "What the advisor may use: read, grep, find, request_stop, edit, write, bash.", "Tools", "permissions"),
	preset: row("advisor", optional(choice(["after-run"])), null, "after-run reviews once per run, needs no tool calls and never adds a turn.", "Preset", "after-run"),
	triggers: row("advisor", listOf(choice(TRIGGERS), 1), ["turn_end", "agent_settled"], "What starts a review.", "What starts a review", "when cadence"),
	maxBehind: row("advisor", integer(1, 1000), 3, "Turns gathered into one review.", "Turns per review", "cadence frequency interval often cost"),
	runsPerReview: row("advisor", integer(1, 1000), 1, "Finished runs that the agent_settled trigger gathers into one review.", "Runs per review", "cadence frequency interval often cost"),
	reviewReads: row("advisor", flag, false, "Count turns that only read toward maxBehind. It is on where maxBehind or syncBacklog is set.", "Count turns that only read", "cadence"),
	flushTimeoutMs: row("advisor", milliseconds(100, 24 * HOUR), 240_000, "Longest wait of an unseen message for its review.", "Review at the latest after", "cadence time"),
	flushOnSettled: row("advisor", flag, true, "Review what is left when the agent finishes. Off removes the agent_settled trigger.", "Review when the agent finishes", "done end"),
	finalCheck: row("advisor", flag, true, "Give the review at the finish the whole change since your prompt, and ask whether it meets the request.", "Check the whole change at the finish", "done end diff verdict"),
	midPauseMs: row("advisor", milliseconds(500, 60_000), 4000, "Quiet time before the mid_pause trigger fires.", "Quiet time before a review", "idle"),
	syncBacklog: row("advisor", syncBacklog, null, "Make the agent wait, 30 s at most, for a review when the advisor is this many turns behind.", "Agent waits when this far ahead", "pause block"),
	maxToolRounds: row("advisor", integer(0, 12), 3, "Investigating rounds in a review. It makes at most 5 requests more than this.", "Investigating rounds", "limit"),
	maxNotesPerUpdate: row("advisor", integer(1, 32), 3, "New notes in one review.", "Notes per review", "limit allowance noise"),
	immuneTurns: row("advisor", integer(0, 100), 3, "Turns after an interrupt in which only a blocker interrupts.", "Quiet turns after an interrupt", "cooldown nag noise"),
	maxRetries: row("advisor", integer(0, 10), 3, "Retries after a transient failure, before that work goes unreviewed.", "Retries after a failure", "retry error"),
	contextTokens: row("advisor", integer(2048, 2_000_000), 32_000, "Ceiling on the estimated input of each request.", "Tokens per request", "budget memory limit cost"),
	contextChars: row("advisor", optional(integer(512, 200_000)), null, "A ceiling in characters on the conversation alone, in place of contextTokens. Instructions and tools come on top.", "Characters of conversation", "budget memory limit cost"),
	includePrimaryThinking: row("advisor", flag, false, "Show the advisor the agent's reasoning.", "Show the agent's reasoning", "privacy"),
	toolResults: row("advisor", choice(["status", "failures", "excerpt"]), "failures", "status sends a result's size and an error's first line. failures sends up to six lines on why a command failed or how its tests ended. excerpt sends the start and end of each result.", "Tool output to show", "privacy"),
	workingTree: row("advisor", flag, true, "Compare the working tree before a review, and send each change, also one that you made by hand. At the top level, off also keeps the git diff from consults and roles.", "Show changes in the working tree", "privacy git diff"),
	cacheRetention: row("advisor", choice(["short", "long", "none"]), "short", "How long the provider is asked to cache the advisor's prompt.", "Prompt cache", "cost"),
	systemPrompt: row("advisor", text, "", "Replaces the built-in review prompt.", "Own review prompt", "instructions"),

	"consult.model": row("roster", optional(models), null, "The model that gives second opinions. Nothing is sent until it is set.", "Consult model", "second opinion"),
	"consult.thinking": row("roster", choice(THINKING_LEVELS), "high", "Its thinking level.", "Consult thinking level", "second opinion effort reasoning"),
	"consult.onDone": row("roster", flag, false, "Consult once per prompt when the agent finishes.", "Consult when the agent finishes", "second opinion"),
	"consult.whenStuck": row("roster", integer(0, 100), 0, "Consult after this many errors in a row, or repeats of one call with one result. 0 is off.", "Consult after errors or repeats", "second opinion loop"),
	"consult.maxPerPrompt": row("roster", integer(1, 1000), 10, "Consults that the agent may ask for between two prompts of yours.", "Agent's consults per prompt", "second opinion limit cost"),
	"consult.timeoutMs": row("roster", milliseconds(0, HOUR), 120_000, "Time limit of a consult. 0 leaves it to the provider.", "Consult time limit", "second opinion"),

	"statusRow.enabled": row("display", flag, true, "Show the status row.", "Status row", "footer"),
	"statusRow.fields": row("display", listOf(choice(SEGMENTS)), [...SEGMENTS], "Its segments, in order. Where they do not fit, the least useful are left out.", "Status row segments", "footer"),
	"statusRow.leadingIcon": row("display", text, "auto", "auto, none, or an icon of your own.", "Status row icon", "footer emoji"),
	"statusRow.notePreviewChars": row("display", integer(8, 500), 60, "Length of the latest note's preview.", "Note preview length", "footer"),
	inboxWidget: row("display", choice(["auto", "off", "aboveEditor", "belowEditor"], { on: "auto", true: "auto", yes: "auto" }), "auto", "auto shows waiting concerns and blockers above the editor. aboveEditor and belowEditor show nits too.", "Waiting notes by the editor"),
	"notices.autonomous": row("display", route, "card", "Where the advisor's own notices go.", "Where notices go", "messages"),
	"notices.command": row("display", route, "card", "Where answers to commands go.", "Where answers go", "messages"),
	"notices.verdict": row("display", flag, true, "After a run that changed files, show one line on what was checked and found. Also show how a note turned out.", "Verdict after each run", "checked finish outcome hide"),
	"notices.statusTtlMs": row("display", milliseconds(0, 600_000), 8000, "How long a notice stays in the footer. 0 keeps it until the next.", "Time a footer notice stays"),
	"notices.maxChars": row("display", integer(8, 2000), 160, "Length of a notice in the footer.", "Footer notice length"),

	"severities.nit": row("advanced", text, "The request is met without it, as with docs, tidying or a nearby fault that was there before.", "What the advisor calls a nit. Blank leaves it out.", "What a nit is", "severity"),
	"severities.concern": row("advanced", text, "What the user asked for is likely to come out wrong or incomplete: the change gets a case wrong, breaks what worked, or leaves part of the request undone. That is no nit, however small the fix.", "What it calls a concern.", "What a concern is", "severity"),
	"severities.blocker": row("advanced", text, "Going on would destroy work, break an explicit instruction, or hand over a false claim of success.", "What it calls a blocker.", "What a blocker is", "severity"),
	"delivery.minSeverity": row("advanced", choice(SEVERITIES), "nit", "Notes below this are refused.", "Lowest severity kept", "noise filter"),
	"delivery.interruptFrom": row("advanced", choice([...SEVERITIES, "never"]), "concern", "The lowest severity that interrupts. With never, advice adds no turn.", "Lowest severity that interrupts", "steer nag noise"),
	"delivery.holdHighSeverity": row("advanced", choice(["all", "concerns", "off"]), "all", "Which interrupting notes wait for the next review to confirm them.", "Confirm before interrupting", "reconfirm"),
	"delivery.notifyBlockers": row("advanced", flag, false, "Also show a blocker as a warning at once.", "Warn of a blocker at once", "alert"),
	"delivery.beforeRisky": row("advanced", choice(["review", "ask", "off"]), "review", "Whether a call that could destroy work waits for a review. With ask, you decide on a blocker or a missing review.", "Before a risky call", "dangerous destructive safety"),
	"delivery.beforeCommit": row("advanced", choice(["pending", "review", "off"]), "pending", "Whether git commit, git push and gh pr create wait. pending waits while a concern or blocker is unsettled, and review also until all changes are reviewed.", "Before a commit", "push pull request git"),
	"delivery.riskyWaitMs": row("advanced", milliseconds(100, 600_000), 20_000, "The longest that such a call waits for its review.", "Longest wait of a risky call", "timeout"),
	"delivery.riskyCommands": row("advanced", listOf(text), [], "Commands of your own that count as risky, by their first words. * stands for anything.", "Your own risky commands", "dangerous destructive safety"),
	"delivery.safeCommands": row("advanced", listOf(text), [], "Routine commands of your own that never wait for a review, by their first words. * stands for anything.", "Your own safe commands", "allow routine risky"),
	"delivery.catchUpBlock.enabled": row("advanced", flag, false, "Make the agent wait for the recheck of a held note, and for the review of its last turn.", "Agent waits for reviews", "catch-up"),
	"delivery.catchUpBlock.baseMs": row("advanced", milliseconds(1, HOUR), 15_000, "The first wait. It doubles after each timeout.", "First wait for a review", "catch-up timeout"),
	"delivery.catchUpBlock.capMs": row("advanced", milliseconds(1, HOUR), 120_000, "The longest wait.", "Longest wait for a review", "catch-up timeout"),
	"rescue.enabled": row("advanced", flag, true, "Copy what a risky call would destroy in the project, so that /advisor undo can bring it back.", "Keep rescue copies", "undo backup restore"),
	"context.compactAtPercent": row("advanced", integer(0, 95), 80, "Expire history when reported input passes this share of the model's window. 0 is off.", "Expire history at % of window", "memory compaction"),
	"limits.reviewTimeoutMs": row("advanced", milliseconds(100, HOUR), 120_000, "Time limit of a review.", "Review time limit"),
	"limits.wakesPerPrompt": row("advanced", integer(0, 100), 2, "Extra agent turns that advice may cause for each prompt of yours.", "Extra agent turns per prompt", "restart"),
	"limits.noteChars": row("advanced", integer(40, 20_000), 2000, "Notes are cut to this length.", "Note length", "characters"),
	"limits.sessionUsd": row("advanced", optional(dollars), null, "No new request once advisors have spent this in the session.", "Spending limit per session", "budget cost money dollars price cap bill"),
	"limits.concurrentRuns": row("advanced", integer(1, 32), 4, "Roles' background tasks at a time.", "Background tasks at a time", "parallel"),
	"privacy.redact": row("advanced", flag, true, "Replace secrets in every request.", "Hide secrets", "keys tokens passwords"),
	"privacy.protectedPaths": row("advanced", listOf(protectedPath), [".env", ".env.*", "*.env", ".envrc", "*.pem", "*.key", "*.p12", "*.pfx", "id_rsa*", "id_ecdsa*", "id_ed25519*", ".npmrc", ".netrc", ".pypirc", ".git-credentials", ".git/config", ".ssh", ".aws", "auth.json", "credentials.json", ".credentials.json", "*.ppk", "*.jks", "*.kdbx", "_netrc", ".pgpass", ".my.cnf", ".mylogin.cnf", ".htpasswd", ".authinfo", ".s3cfg", ".boto", ".vault-token", ".terraformrc", "credentials.tfrc.json", ".gnupg", ".password-store", ".azure", ".kube/config", ".docker/config.json", ".config/gcloud", ".config/gh/hosts.yml", ".config/git/credentials", "rclone.conf", ".cargo/credentials*", ".gem/credentials", ".m2/settings.xml", "huggingface/token", ".local/share/keyrings", ".bash_history", ".zsh_history", ".*_history", ".zhistory", ".histfile", "fish_history", "ConsoleHost_history.txt", ".viminfo"], "Files and folders whose content advisors never get, with their backups: globs at any depth, or paths such as ~/notes.", "Protected files", "secrets exclude ignore"),
	"journal.enabled": row("advanced", flag, true, "Keep the journal behind why, trace and replay on disk.", "Keep the journal on disk", "log debug trace"),

	mode: row("roles", choice([...TIERS, "off"]), "off", "The tier last chosen with /mode."),
	autoActivate: row("roles", flag, false, "Start every session at the tier last chosen with /mode.", "Start sessions in the saved tier"),
	parentModel: row("roles", text, "", "The agent's own model in every tier."),
	modes: row("roles", byTier, {}, "For each tier, the model and thinking level of the agent and of each role."),
	agents: row("roles", byRole, {}, "For each role, what overrides the tier's route and the card's budgets."),
	profiles: row("roles", byProfile, {}, "Named sets of parentModel, modes and agents."),
	profile: row("roles", text, "", "The profile last chosen with /mode profile."),
	modelFilter: row("roles", text, "", "Narrows the models that /mode filter counts. It affects no route."),
	artifactsDir: row("roles", text, "", "Where roles' tasks leave their files. Unset, under subagent-runs in the agent directory.", "Folder for tasks' files"),
	retentionDays: row("roles", integer(0, 3650), 14, "Days after which a task's files are deleted. 0 keeps them.", "Days that a task is kept"),
	maxRuns: row("roles", integer(1, 100_000), 200, "Tasks whose files are kept for each project.", "Tasks kept per project"),

	trusted: row("state", mapping, {}, "What you consented to, by project. Written by /advisor trust."),
} satisfies Record<string, Setting>;

export type Key = keyof typeof SETTINGS;
export type Values = { [K in Key]: (typeof SETTINGS)[K]["default"] };

/** A setting inside one of the mappings that hold routes, such as `agents.search.model`. */
export type RouteKey = "parentModel" | `${"agents" | "modes" | "profiles"}.${string}`;

const ROWS: Record<string, Setting> = { ...ROUTE_SETTINGS, parentModel: SETTINGS.parentModel };

export function settingOf(key: Key | RouteKey): Setting {
	return SETTINGS[key as Key] ?? ROWS[key.slice(key.lastIndexOf(".") + 1)];
}

export const KEYS = Object.keys(SETTINGS) as Key[];
export const DEFAULTS = Object.fromEntries(KEYS.map((key) => [key, SETTINGS[key].default])) as Values;

export function keysAt(...homes: Home[]): Key[] {
	return KEYS.filter((key) => homes.includes(SETTINGS[key].home));
}

export const WATCHDOG_KEYS = keysAt("roster", "advisor");
export const JSON_KEYS = keysAt("display", "advanced", "roles", "state");
