/** The nouns that charts, effects and the UI share. */

export const SEVERITIES = ["nit", "concern", "blocker"] as const;
export type Severity = (typeof SEVERITIES)[number];

export const TRIGGERS = ["turn_end", "agent_settled", "tool_error", "tool_result", "mid_pause", "input"] as const;
export type Trigger = (typeof TRIGGERS)[number];

/** What can be seen in the agent's work without a model, and makes a review due at once. */
export const SIGNAL_NAMES = ["loop", "weakenedTest"] as const;
export type SignalName = (typeof SIGNAL_NAMES)[number];

/** What the transcript says of a turn. */
export interface TurnAssessment {
	/** It had calls, and they only read or searched. */
	onlyRead?: boolean;
	/** Its calls say that they changed a file in the project. */
	wrote?: boolean;
	/** The signals whose episode began in it. */
	signals?: SignalName[];
	/** How often its last call has now given the same result. */
	repeats?: number;
}

export function rank(severity: Severity): number {
	return SEVERITIES.indexOf(severity);
}

/** What an advisor wrote, before it is admitted. */
export interface Draft {
	text: string;
	severity: Severity;
	title?: string;
	model: string;
	raisedAt: number;
	/** A destructive command that the text orders and that the primary's own work never mentioned. */
	hazard?: string;
}

/**
 * Where a consult's report goes. `done` and `stuck` are automatic, and the user asked for the others. `pipe` and `steer`
 * become `inbox` if the user then stops the primary.
 */
export type Destination = "done" | "stuck" | "pipe" | "steer" | "inbox" | "show";
export type Origin = "review" | "after-run" | Exclude<Destination, "show">;

export function interrupts({ channel }: Delivery["notes"][number]): boolean {
	return channel === "steer" || channel === "wake";
}

export interface Note extends Draft {
	id: string;
	advisor: string;
	advisorName: string;
	origin: Origin;
	/** It left deferral or hold without the review that would have confirmed it. */
	unconfirmed?: boolean;
	/** The delivered note that this one follows up. */
	follows?: string;
}

/** The report of a consult that nobody asked for. It skips the hold and immunity, whatever its severity. */
export function isReport({ origin }: Note): boolean {
	return origin === "done" || origin === "stuck";
}

/** A watcher raised it, and not a consult. */
export function isFromWatcher({ origin }: Pick<Note, "origin">): boolean {
	return origin === "review" || origin === "after-run";
}

/** It tells the primary what the user has restored. It travels as a note does, but is a fact and no advice. */
export function isUndoNotice({ advisor }: Pick<Note, "advisor">): boolean {
	return advisor === UNDO;
}

/** Its watcher never interrupts, or the user stopped the primary after asking for it. */
export function mayOnlyWait({ origin }: Note): boolean {
	return origin === "after-run" || origin === "inbox";
}

export function byAge(a: { id: string }, b: { id: string }): number {
	return Number(a.id.slice(1)) - Number(b.id.slice(1));
}

export const FATES = ["delivered", "dismissed", "withdrawn", "dropped"] as const;
export type Fate = (typeof FATES)[number];

/** What is remembered of a note whose life is over. */
export interface ClosedNote {
	id: string;
	advisor: string;
	severity: Severity;
	fingerprint: string;
	gist: string;
	fate: Fate;
}

export type FollowedNote = Pick<ClosedNote, "id" | "advisor" | "severity" | "gist">;

/** How a delivered note turned out. The advisor may say the first three, and the user the last two. */
export const NOTE_OUTCOMES = ["fixed", "declined", "wrong", "useful"] as const;
export type NoteOutcome = (typeof NOTE_OUTCOMES)[number];

/** Somebody's judgement of a note. */
export interface Mark {
	id: string;
	outcome: NoteOutcome;
	by: "advisor" | "user";
	reason?: string;
}

/** A delivered concern or blocker is followed until it has a mark. Nits and consults' reports are not. */
export function isFollowed({ fate, severity, advisor }: ClosedNote): boolean {
	return fate === "delivered" && severity !== "nit" && !advisor.startsWith("@");
}

export type Channel = "aside" | "steer" | "wake" | "inbox" | "hand" | "refusal";

/** One message to the primary. */
export interface Delivery {
	notes: (Note & { channel: Channel })[];
	/** The ends of tasks that it left in the background. */
	news?: News[];
	addsTurn: boolean;
}

/** The part of a watcher's settings that its charts decide on. */
export interface AdvisorSpec {
	id: string;
	name: string;
	/** Changes with the prompt, tools or models, that is, whenever a review in flight becomes stale. */
	build: string;
	/** The usable models of its fallback chain, in order. */
	models: string[];
	triggers: Trigger[];
	maxBehind: number;
	/** How many finished runs the `agent_settled` trigger gathers. Without it, each is reviewed. */
	runsPerReview?: number;
	/** Whether turns that only read count toward `maxBehind`. */
	reviewReads: boolean;
	flushTimeoutMs: number;
	midPauseMs: number;
	maxToolRounds: number;
	maxNotesPerUpdate: number;
	maxRetries: number;
	immuneTurns: number;
	minSeverity: Severity;
	syncBacklog: { pauseAt: number; resumeAt: number } | null;
	mayStop: boolean;
	/** The kind of run that its reviews are, which is also the origin of its notes. */
	kind: "review" | "after-run";
	/** Its notes can steer or wake the primary and stop a risky call, so that it is worth waiting for. */
	interrupts: boolean;
	/** It answers through tools, with which it can also close a note. */
	usesTools: boolean;
	/** Work in which the primary said less than this is not worth a request. */
	leastAgentChars: number;
}

/** The session-wide settings that charts decide on. */
export interface Policy {
	/** Whether watchers run here unless the user says otherwise. */
	watchByDefault: boolean;
	/** A settings file that may have held a switch, a cap or a protection could not be used as written. */
	broken?: boolean;
	/** Print or JSON mode: nobody is there to answer a question or to open the inbox. */
	headless: boolean;
	/** The process must end in an exit code or a report, so every prompt gets a verdict, whatever it seems to have changed. */
	owesResult?: boolean;
	hold: "all" | "concerns" | "off";
	catchUp: { enabled: boolean; baseMs: number; capMs: number };
	interruptFrom: Severity | "never";
	notifyBlockers: boolean;
	/** `askMs` is how long a question to the user stays open. Journals of the first release have none of this. */
	risky?: { mode: "review" | "ask" | "off"; waitMs: number; askMs: number };
	beforeCommit?: "pending" | "review" | "off";
	/** Whether the targets of a risky call are copied before it runs. */
	rescue?: boolean;
	/** Only the project's files keep the watchers off. They have no say in rescue copies. */
	offByProject?: boolean;
	reviewTimeoutMs: number;
	/** For a run whose plan does not say. */
	maxRetries?: number;
	wakesPerPrompt: number;
	sessionUsd: number | null;
	concurrentRuns: number;
	consult: {
		model: string | null;
		fallbacks?: string[];
		onDone: boolean;
		whenStuck: number;
		timeoutMs: number;
		/** How often the primary may ask for a consult between two prompts of the user's. */
		maxPerPrompt?: number;
	};
}

/** Everything that is fixed when a run is requested. */
export interface RunPlan {
	purpose: "review" | "after-run" | "consult" | "role";
	/** Whose run it is. Consults and roles start with `@`, which no watcher's id does. */
	advisor: string;
	name: string;
	model: string;
	/** The models to try next, and how often to try the last one again after a transient failure. */
	fallbacks?: string[];
	maxRetries?: number;
	/** Requests that may investigate. */
	rounds: number;
	/** Requests allowed beyond `rounds`. */
	spareRequests: number;
	/** 0 means no limit. */
	timeoutMs: number;
	report?: Destination;
	background?: boolean;
	/** The task that a role's run belongs to, and the folder of its artifacts. */
	task?: string;
	artifacts?: string;
}

export function isReview({ purpose }: RunPlan): boolean {
	return purpose !== "consult" && purpose !== "role";
}

/** The user typed a command for this run. */
export function isAskedFor({ report }: RunPlan): boolean {
	return report !== undefined && report !== "done" && report !== "stuck";
}

export const TIERS = ["low", "medium", "high", "ultra"] as const;
export type Tier = (typeof TIERS)[number];

/** Without a tier, the role tools are off. */
export interface ModeChoice {
	tier: Tier | null;
	profile: string | null;
}

export interface Task {
	id: string;
	plan: RunPlan;
	status: "queued" | "running" | "completed" | "failed" | "aborted" | "interrupted";
	unread: boolean;
	/** The primary last saw it at work, and has not heard of its end. */
	awaited?: boolean;
}

export function isOver({ status }: Pick<Task, "status">): boolean {
	return status !== "queued" && status !== "running";
}

/** What the primary is told of a task that has ended. */
export interface News extends Pick<Task, "id" | "status"> {
	role: string;
}

export interface Usage {
	input: number;
	output: number;
	cacheRead: number;
	cacheWrite: number;
	usd: number;
}

export interface Failure {
	cause: string;
	transient: boolean;
	/** How long the provider asked us to wait. */
	waitMs?: number;
	/** What was sent may be the cause, as it cannot be of a bad key or a spent quota. */
	refusal?: boolean;
}

export type RunOutcome =
	| { status: "completed"; capped: boolean }
	| { status: "failed"; cause: string }
	| { status: "cancelled" }
	| { status: "skipped" };

/** Why an advisor's history was swapped for the brief. */
export type ExpiryReason =
	"rebuilt" | "nearWindow" | "newPrompt" | "coldCache" | "ceiling" | "refused" | "overflow" | "otherBranch";

/** A call of the primary's that could destroy work. Its command stays in the effects layer. */
export interface RiskyCall {
	id: string;
	/** What kind of harm, such as "recursive deletion". */
	risk: string;
	/** A hash of the command and its folder, by which a repeat is known. */
	fingerprint: string;
	/** Another call made it, as a script does in code mode. */
	isNested?: boolean;
	/** It matches `delivery.safeCommands`. */
	isSafe?: boolean;
	/** It commits, pushes or opens a pull request: `only` that, or that `too`, as a forced push does. */
	commits?: "only" | "too";
}

/** A command that was refused, and the note that stopped it, if one did. */
export interface Refusal {
	fingerprint: string;
	note?: string;
}

/** `refused`: a blocker or the user stopped it. `unanswered`: it needed the user's word, and got none. */
export type CallOutcome = "run" | "refused" | "unanswered" | "cancelled";

/** What is known of a change without a model. */
export interface ChangeFacts {
	/** The user asked for it to be checked. Otherwise it is the work for a prompt. */
	isAsked: boolean;
	files: number;
	/** False where the review was shown only a part of it. */
	isWhole?: boolean;
	/** `stale`: code changed after the last test run. It is absent where no run of tests says anything about the change. */
	tests?: "passed" | "failed" | "unfinished" | "stale";
}

/** What became of some notes. `sent` counts the delivered ones that are not followed, such as nits. */
export interface Tally {
	fixed: number;
	declined: number;
	sent: number;
	open: Severity[];
	waiting: Severity[];
}

export interface Verdict extends Tally, Partial<ChangeFacts> {
	isAsked: boolean;
	/** Why the change was not checked. A change that was checked has none. */
	cause?: string;
}

export interface StopReceipt {
	advisorName: string;
	target: string;
	tool: string;
	reason: string;
	/** What was seen of the call after the abort. */
	observed: "nothing" | "failed" | "succeeded";
}

export interface Notice {
	level: "note" | "warning" | "error";
	text: string;
}

export const CONSULTANT = "@consult";
/** The author of the message that tells the primary what the user has restored. */
export const UNDO = "@undo";
export const AUDITOR = "@audit";
