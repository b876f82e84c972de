/** `/advisor audit`: chooses the session, states the cost, runs the audit and hands over the report. */
import { constants } from "node:fs";
import { access, mkdir, readFile, stat } from "node:fs/promises";
import { dirname, join } from "node:path";
import { parseArgs } from "node:util";
import { SessionManager } from "@earendil-works/pi-coding-agent";
import writeFileAtomic from "write-file-atomic";
import type { Audit, AuditOrder, Recording } from "../../advisors/audit/audit.ts";
import { agreementOf, OPENINGS, summaryOf, toJson, toMarkdown } from "../../advisors/audit/report.ts";
import { showAge, showDollars, showTokens } from "../../base/amounts.ts";
import { count, cut, oneLine } from "../../base/text.ts";
import { shortPath } from "../../config/describe.ts";
import { journalFolder } from "../../journal/store.ts";
import { markdown } from "../cards.ts";
import { typedPath } from "../commands/command.ts";
import { choose } from "../panels/menu.ts";
import { showPage } from "../panels/pager.ts";
import type { Parts, Screen } from "../parts.ts";
import { withProgress } from "./progress.ts";

type Needs = Parts<"auditor" | "core" | "notices" | "platform" | "project" | "settings">;

const MOST_MODELS = 8;
const SESSIONS_OFFERED = 20;
const OPTIONS = { model: { type: "string", multiple: true }, yes: { type: "boolean" } } as const;

interface AuditRequest {
	session?: string;
	output?: string;
	models: string[];
	yes: boolean;
}

function readRequest(parts: Needs, typed: string): AuditRequest {
	const usage = `Write /${parts.platform.command} audit [session] [output] [--model provider/id:level] [--yes], and quote a path that has spaces.`;
	const args = typed.match(/"[^"]*"|'[^']*'|\S+/g) ?? [];
	const { values, positionals, tokens } = parseArgs({ args, options: OPTIONS, strict: false, tokens: true });
	const unknown = tokens.find((token) => token.kind === "option" && !Object.hasOwn(OPTIONS, token.name));
	if (unknown?.kind === "option") throw new Error(`There is no option ${cut(unknown.rawName, 40)}. ${usage}`);
	if (positionals.length > 2) throw new Error(`That is more than two paths. ${usage}`);
	const models = [values.model ?? []].flat();
	if (models.some((model) => typeof model !== "string" || /^(-|$)/.test(model)))
		throw new Error(`--model needs a model. ${usage}`);
	if (models.length > MOST_MODELS) throw new Error(`An audit compares ${MOST_MODELS} models at most.`);
	const [session, output] = positionals.map((path) => typedPath(parts, path));
	return { session, output, models: [...new Set(models.map(String))], yes: values.yes === true };
}

async function chooseSession(screen: Screen<Needs>): Promise<string | undefined> {
	const { ctx, parts } = screen;
	const sessions = (await SessionManager.list(ctx.cwd, ctx.sessionManager.getSessionDir() || undefined))
		.filter(({ messageCount }) => messageCount > 1)
		.slice(0, SESSIONS_OFFERED)
		.map(({ path, name, firstMessage, modified, messageCount }) => ({
			is: path,
			label: cut(oneLine(name || firstMessage), 50),
			value: `${count(messageCount, "message")}, ${showAge(Date.now() - modified.getTime())} ago`,
			about: shortPath(parts.settings, path),
		}));
	if (sessions.length === 0) throw new Error("This project has no recorded session. Name a session's .jsonl file.");
	if (ctx.hasUI) return choose(screen, "Audit which session?", sessions);
	const listed = sessions.map(({ is, label, value }) => `${is}\n  ${label} (${value})`);
	throw new Error(["Name the session to audit. These are this project's latest:", ...listed].join("\n"));
}

/** Before anything is paid for. */
async function checkOutput(path: string): Promise<void> {
	const existing = await stat(path).catch(() => undefined);
	const text = existing?.isFile() ? await readFile(path, "utf8") : undefined;
	if (existing && text !== "" && !Object.values(OPENINGS).some((opening) => text?.startsWith(opening)))
		throw new Error(`${path} exists and is not an audit's report, so it is left alone. Choose another path.`);
	await mkdir(dirname(path), { recursive: true });
	await access(dirname(path), constants.W_OK);
}

function estimateOf(parts: Needs, { turns }: Recording, rehearsals: Audit[]): string {
	const lines = rehearsals.map(({ models, reviews, usage: { usd, input, cacheRead } }) => {
		const cost = usd > 0 ? `about ${showDollars(usd)}` : "no known price";
		return `${models.join(", ").replaceAll(":off", "")}: ${count(reviews, "review")}, ${showTokens(input + cacheRead)} tokens in, ${cost}`;
	});
	const limit = parts.settings.config.values["limits.sessionUsd"];
	const left =
		limit === null
			? ""
			: ` It stops at limits.sessionUsd, of which ${showDollars(limit - parts.core.view().spentUsd)} is left.`;
	return [`The session has ${count(turns, "turn")}.`, ...lines, `Each note adds a request or two.${left}`].join("\n");
}

interface Saved {
	report: string;
	summaries: string[];
}

async function performAndSave(
	screen: Screen<Needs>,
	order: Pick<AuditOrder, "recording" | "models">,
	output: string | undefined,
): Promise<Saved> {
	const { parts } = screen;
	// The host's handles may be stale by the time that the audit ends.
	const { hasUI, mode } = screen.ctx;
	const auditor = await parts.auditor();
	const audits = await withProgress(screen, "Auditing", (following) => auditor.perform({ ...order, ...following }));
	if (!hasUI && audits.some(({ incomplete }) => incomplete)) auditor.failProcess();
	const report = (/\.json$/i.test(output ?? "") ? toJson : toMarkdown)(order.recording, audits);
	const summaries = [...audits.map(summaryOf), ...(audits.length > 1 ? [agreementOf(audits)] : [])];
	if (!output && mode !== "tui") return { report, summaries };
	// What was paid for must outlast the panel. It goes beside the journals, and is pruned with them.
	const path = output ?? join(journalFolder(parts.platform.agentDir), `audit-${Date.now()}.md`);
	await mkdir(dirname(path), { recursive: true, mode: 0o700 });
	await writeFileAtomic(path, report, { mode: 0o600 });
	return { report, summaries: [...summaries, `The report is in ${shortPath(parts.settings, path)}`] };
}

async function show(screen: Screen<Needs>, { report, summaries }: Saved, output: string | undefined): Promise<void> {
	if (!output) {
		const body = screen.ctx.mode === "tui" ? markdown(report) : undefined;
		await showPage(screen, { title: () => "Audit", lines: (width) => body?.render(width) ?? [], text: () => report });
	}
	screen.parts.notices.card({ level: "plain", text: summaries.join("\n") });
}

async function run(screen: Screen<Needs>, typed: string): Promise<string | undefined> {
	const { parts, ctx } = screen;
	const { session, output, models, yes } = readRequest(parts, typed);
	await parts.settings.reload();
	if (parts.core.view().overBudget) throw new Error("limits.sessionUsd is reached, so nothing was sent.");
	const path = session ?? (await chooseSession(screen));
	if (!path) return undefined;
	const auditor = await parts.auditor();
	const recording = await auditor.read(path);
	if (output) await checkOutput(output);

	const rehearsals = await withProgress(screen, "Estimating the audit", ({ signal, onProgress }) =>
		auditor.rehearse({ recording, models, signal, onProgress: ctx.hasUI ? onProgress : () => {} }),
	);
	const failed = rehearsals.find(({ incomplete }) => incomplete);
	if (failed) throw new Error(`Nothing was sent, because ${failed.failures.at(-1)?.cause ?? failed.incomplete}.`);
	const estimate = estimateOf(parts, recording, rehearsals);
	if (!ctx.hasUI || yes) parts.notices.answer(estimate);
	else if (!(await ctx.ui.confirm("Send this session for an audit?", estimate))) return "Nothing was sent.";

	const saving = performAndSave(screen, { recording, models }, output);
	const showing = saving.then((saved) => show(screen, saved, output));
	// A panel stays open until the user closes it, so only a log is waited for.
	await Promise.all([auditor.holdExit<unknown>(ctx.hasUI ? saving : showing), showing]);
	return undefined;
}

/** From a shell, the exit code says whether there is a whole report. */
export function audit(screen: Screen<Needs>, typed: string): Promise<string | undefined> {
	const { hasUI } = screen.ctx;
	return run(screen, typed).catch(async (error) => {
		if (!hasUI) (await screen.parts.auditor()).failProcess();
		throw error;
	});
}
