/** The text of `/advisor status`. */
import { usageOf } from "../../machines/ledger.ts";
import { noteSummaries, tallyStates } from "../../machines/note-states.ts";
import type { Phase, WatcherView } from "../../machines/views.ts";
import { AUDITOR, CONSULTANT } from "../../machines/vocabulary.ts";
import { tierServesConsults } from "../advisors/consult-route.ts";
import { describeUsage, showAge, showDollars, showTokens } from "../base/amounts.ts";
import { tokensIn } from "../base/spend.ts";
import { count, cut, oneLine } from "../base/text.ts";
import { shortPath, showValue } from "../config/describe.ts";
import type { Advisor, Config } from "../config/resolve.ts";
import { budgetOf, FOLLOW_CHAT, type Route } from "../config/routes.ts";
import { sealNotice } from "../config/sealed.ts";
import { KEYS, keysAt, SETTINGS } from "../config/table.ts";
import { withheldOf } from "../config/trust.ts";
import { errorLogPath } from "../journal/error-log.ts";
import type { PastReviews } from "../trace/past-reviews.ts";
import type { Parts } from "./parts.ts";
import { whyUnwatched } from "./remarks.ts";
import { consultantOf, tierLines } from "./roles/routes-in-use.ts";

type Needs = Parts<"core" | "models" | "platform" | "roles" | "runs" | "settings">;

export const PHASES: Record<Phase, string> = {
	off: "off",
	paused: "paused",
	no_model: "waiting for a model",
	out_of_budget: "stopped by the spending limit (limits.sessionUsd)",
	reviewing: "reviewing",
	retrying: "about to retry",
	blocked: "failed, and waiting for your next prompt",
	idle: "watching",
};

function budgetText(route: Route, { values }: Advisor): string {
	if (values.contextChars) return ` tokens (its conversation may take ${showTokens(values.contextChars)} characters)`;
	return ` of ${showTokens(budgetOf(route, values.contextTokens))} tokens`;
}

function watcherLines(
	parts: Needs,
	{ spec, phase, model, unseen, resets, usage, failure }: WatcherView,
	past: PastReviews,
	advisor?: Advisor,
): string[] {
	const history = parts.runs.historySize(spec.id);
	const route = advisor?.routes.find(({ id }) => id === model);
	const budget = route && advisor ? budgetText(route, advisor) : " tokens";
	const { reviews, toolCalls, cost, last, lastFailure } = past.of(spec.id);
	const partial = tokensIn(cost.usage) < tokensIn(usage);
	const since = partial ? ` in the last ${showAge(Date.now() - past.since)} (the journal goes back no further)` : "";
	const time = lastFailure && new Date(lastFailure.at).toLocaleTimeString();
	return [
		`Advisor ${spec.name}: ${PHASES[phase]} · ${model ?? (advisor?.values.model || FOLLOW_CHAT)} · tools: ${showValue(advisor?.tools)}`,
		`  ${describeUsage(usage)} · ${count(reviews, "review")}, ${count(cost.requests, "request")}, ${count(toolCalls, "tool call")}${since}`,
		...(last
			? [
					`  last review, ${last.id}, ${showAge(Date.now() - last.at)} ago: ${last.result}`,
					`    ${describeUsage(last.usage)}`,
				]
			: []),
		`  ${count(unseen, "turn")} to review · memory: ${count(history.messages, "message")}, ${showTokens(history.tokens)}${budget}, ${count(resets, "reset")}`,
		...(lastFailure
			? [`  ${failure ? "failing" : "last failure"}, ${time}, ${lastFailure.model}: ${lastFailure.cause}`]
			: []),
	];
}

/** Every value that is not a default, under the file that set it. */
function sourceLines(parts: Needs, config: Config): string[] {
	const bySource = new Map<string, string[]>();
	for (const owner of [config, ...config.advisors]) {
		for (const key of owner === config ? KEYS : keysAt("advisor")) {
			const source = owner.sources[key];
			const inherited =
				owner !== config &&
				source === config.sources[key] &&
				showValue(owner.values[key]) === showValue(config.values[key]);
			if (!source || inherited || SETTINGS[key].home === "state") continue;
			const setting = `${"name" in owner ? `${owner.name}.` : ""}${key}=${cut(oneLine(showValue(owner.values[key])), 40)}`;
			bySource.set(source, [...(bySource.get(source) ?? []), setting]);
		}
	}
	for (const { source } of config.instructing) bySource.set(source, [...(bySource.get(source) ?? []), "instructions"]);
	return [...bySource].map(([source, settings]) => `${shortPath(parts.settings, source)}: ${settings.join("; ")}`);
}

async function consultLines(parts: Needs): Promise<string[]> {
	const { values, consultRoute } = parts.settings.config;
	const who = `Second opinions: ${await consultantOf(parts)}`;
	if (!consultRoute && !tierServesConsults(parts)) return [who];
	const automatic = [
		`on done: ${showValue(values["consult.onDone"])}`,
		`when stuck: ${values["consult.whenStuck"] || "off"}`,
	];
	const limits = [`timeout ${values["consult.timeoutMs"] / 1000} s`, `${values["consult.maxPerPrompt"]} per prompt`];
	return [
		// A tier's advisor is never consulted automatically.
		[who, ...(consultRoute ? automatic : []), ...limits].join(" · "),
		`  ${describeUsage(usageOf(parts.core.view().usage, CONSULTANT))}`,
	];
}

export async function statusReport(parts: Needs, past: PastReviews): Promise<string> {
	const { config } = parts.settings;
	const { values } = config;
	const view = parts.core.view();
	const notes = noteSummaries(view.notes);
	const limit = values["limits.sessionUsd"];
	const mode = { on: "on", off: "off until you quit", paused: "paused", unwatched: "off by its settings" }[view.mode];
	const { undoing, others } = withheldOf(config.grants);
	const failed = view.watchers.some(({ spec }) => past.of(spec.id).lastFailure);
	return [
		`The advisor is ${view.sealed ? "off, because its settings are broken" : mode} · spent ${showDollars(view.spentUsd)}${limit === null ? "" : ` of ${showDollars(limit)}`} · ${view.inbox.length} in the inbox, ${view.underway.length} being rechecked or sent`,
		...(view.spentUsd > 0 ? ["The session's total cost in the footer already includes what advisors spent."] : []),
		...(notes.length > 0 ? [`Notes: ${tallyStates(notes)}`] : []),
		...config.seals,
		...sealNotice(parts),
		...whyUnwatched(parts),
		...(view.primary.stopped ? ["The agent was stopped, so notes wait for your next prompt."] : []),
		...view.watchers.flatMap((watcher) =>
			watcherLines(
				parts,
				watcher,
				past,
				config.advisors.find(({ id }) => id === watcher.spec.id),
			),
		),
		...(await consultLines(parts)),
		...(await tierLines(parts)),
		...Object.entries(view.usage)
			.filter(([id]) => id.startsWith("@role:"))
			.map(([id, usage]) => `role ${id.slice("@role:".length)}: ${describeUsage(usage)}`),
		...(view.usage[AUDITOR] ? [`audits: ${describeUsage(usageOf(view.usage, AUDITOR))}`] : []),
		...sourceLines(parts, config),
		...(others.length > 0 ? [`Needs /${parts.platform.command} trust: ${others.join("; ")}`] : []),
		...(undoing.length > 0 ? [`Your own settings keep off what this project asks for: ${undoing.join("; ")}`] : []),
		...config.problems.filter((problem) => !config.seals.includes(problem)).slice(0, 5),
		...(failed ? [`Failures are logged in ${shortPath(parts.settings, errorLogPath(parts.platform.agentDir))}`] : []),
	].join("\n");
}
