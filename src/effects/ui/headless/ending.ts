/** The end of a headless process: the notes that are left, the report and the exit code. */
import { EXIT_CODES, FAILING_LEVELS, type FailingLevel, isLeft, resultOf } from "../../../machines/result.ts";
import { theAdvisor } from "../../../machines/wording.ts";
import { lazy } from "../../base/lazy.ts";
import { cut, messageOf, oneLine } from "../../base/text.ts";
import type { Settings } from "../../config/settings.ts";
import type { Exit, Ports, ResultFlags } from "../../ports.ts";
import { type History, keepHistory } from "./history.ts";

type Needs = Pick<Ports, "branch" | "core" | "notices" | "platform" | "project"> & { exit: Exit; settings: Settings };

interface Wanted {
	failOn?: FailingLevel;
	reportPath?: string;
}

export interface Ending {
	/** Reads the flags. A bad one ends a headless process before the agent has cost anything. */
	begin(): Promise<void>;
	owesResult(): boolean;
	/** For when the charts have closed, and every verdict is in. */
	conclude(): Promise<void>;
}

function levelOf(typed: string): FailingLevel {
	const level = FAILING_LEVELS.find((known) => known === typed.trim().toLowerCase());
	if (level) return level;
	const given = typed ? `not "${cut(oneLine(typed), 60)}"` : "and got no value";
	throw new Error(`--advisor-fail-on takes ${FAILING_LEVELS.join(" or ")}, ${given}.`);
}

export function followEnding(parts: Needs): Ending {
	const { core, exit, notices, platform, project } = parts;
	const reportFile = () => lazy(() => import("./report-file.ts"));
	let hasBegun = false;
	/** Only a headless process has one. */
	let history: History | undefined;
	let wanted: Wanted | undefined;

	async function read({ failOn, report }: ResultFlags): Promise<Wanted> {
		if (!platform.isHeadless())
			throw new Error("--advisor-fail-on and --advisor-report work only in print and JSON mode. Add -p.");
		return {
			failOn: failOn === undefined ? undefined : levelOf(failOn),
			reportPath: report === undefined ? undefined : await (await reportFile()).checkPath(project.cwd(), report),
		};
	}

	function complain(error: unknown): void {
		exit.failWith(EXIT_CODES.badFlag);
		notices.autonomous({ level: "error", text: messageOf(error) });
	}

	return {
		owesResult: () => wanted !== undefined,

		async begin() {
			if (hasBegun) return;
			hasBegun = true;
			if (platform.isHeadless()) history = keepHistory(parts);
			const flags = platform.resultFlags?.();
			try {
				wanted = flags && (await read(flags));
			} catch (error) {
				complain(error);
				if (platform.isHeadless()) exit.now(EXIT_CODES.badFlag);
			}
		},

		async conclude() {
			if (!history) return;
			const { failOn, reportPath } = wanted ?? {};
			const result = resultOf(core.view(), failOn ?? "concern");
			if (failOn && result.status !== "passed") exit.failWith(EXIT_CODES[result.status]);
			for (const note of result.notes.filter(isLeft)) {
				const { advisorName, text } = history.inFull(note);
				const kind = note.state === "open" ? `open ${note.severity}` : note.severity;
				notices.autonomous({ level: "note", text: `${kind} from ${theAdvisor(advisorName)}: ${text}` });
			}
			if (failOn) notices.autonomous({ level: "note", text: result.summary });
			if (reportPath === undefined) return;
			const findings = { result, failOn, history };
			await reportFile()
				.then(({ writeReport }) => writeReport(parts, reportPath, findings))
				.catch(complain);
		},
	};
}
