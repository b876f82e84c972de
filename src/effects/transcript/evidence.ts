/**
 * The few lines of a command's output that say why it failed, or how its tests or build ended. The rules go by the
 * shapes that tools share, and not by the exit status, which `npm test | tail` hides.
 */

import { cut, oneLine, printable } from "../base/text.ts";
import { editsInPlace, redirectedTo } from "../shell/files.ts";
import { type CommandLine, readCommandLine, type SimpleCommand } from "../shell/parse.ts";
import { programsOf } from "../shell/programs.ts";
import type { Call } from "./call.ts";

const MOST_LINES = 6;
const MOST_SUMMARIES = 3;
const LAST_LINES = 3;
const LINE_CHARS = 200;
/** Only the start of a line is matched, so that a minified file costs no more than a short one. */
const MATCHED_CHARS = 400;

/** Whether an output comes from programs that ran, from files that were printed, or from both. */
export type Origin = "program" | "files" | "both";

function anyOf(...patterns: RegExp[]): RegExp {
	return new RegExp(patterns.map(({ source }) => source).join("|"));
}

const PRINTS =
	/^(?:cat|bat|tac|nl|head|tail|less|more|sed|g?awk|[efz]?grep|rg|ag|jq|yq|cut|sort|uniq|diff|strings|xxd|od|zcat)$/;
const GIT_PRINTS = /^(?:show|diff|log|grep|blame|cat-file)$/;
const RUNS_NOTHING = /^(?:|cd|pushd|popd|pwd|echo|printf|ls|tree|find|fd|wc|tr|tee|true|test|\[|export|set|sleep)$/;

const SUMMARY = anyOf(
	// "2 failed, 5 passed", "Found 3 errors", "4 tests completed, 1 failed"
	/(?:^|[\s(])\d+ (?:tests? )?(?:passed|failed|passing|failing|failures?|errors?|problems?)(?:$|[,.;)]| [(|=]| (?:in|out|generated)\b)/,
	/^(?:\[\w+\] )?Tests(?: run)?: +\d|^[#ℹ] (?:pass \d|(?:fail|skipped) [1-9])|^\d+ (?:pass|fail)$/,
	/^Ran \d+ tests?\b|^(?:OK|FAILED)(?: \(.*\))?$|^\[ +(?:PASSED|FAILED) +\] \d+ tests?|\b[Nn]o tests? (?:ran|found|files found)\b/,
	/^(?:ok|FAIL)\s+\S+\s+(?:[\d.]+s|\(cached\)|\[\w+ failed\])/,
	/\bBUILD (?:SUCCESS|FAIL)|^Finished .*target|\bbuilt in \d|\b[Cc]ompiled successfully|^g?make(?:\[\d+\])?: \*\*\*/,
);
const BAD_NEWS = /\b[1-9]\d* (?:tests? )?(?:fail|error)|FAIL|(?:fail|Failures:|Errors:) [1-9]|\*\*\*/;
const CAUSE = anyOf(
	// "TypeError: …", "Caused by: java.io.IOException: …", pytest's "E   assert 1 == 2"
	/^(?:E +|Uncaught |Caused by: |Exception in thread "[^"]*" )?[\w.$:]*(?:Error|Exception)(?: \[\w+\])?(?:: |$)|^E +assert\b/,
	// "a.c:3:1: error: …", "error[E0308]: …", "a.ts(3,1): error TS2322: …", "[ERROR] A.java:[3,1] …"
	/(?:^|: | - |^#\d+ [\d.]+ )(?:fatal error|fatal|error|Error|ERROR|panic)(?:\[\w+\]| [A-Z]+\d+)?: |^\[ERROR\] .*:\[?\d|^\d+:\d+ +error /,
	/^\S+\.go:\d+:\d+: |^\S+_test\.go:\d+: |\bpanicked at |\bundefined reference to |\bAssertion .* failed/,
	/\bSegmentation fault\b|: (?:command )?not found$|: (?:No such file or directory|Permission denied)$|: No module named /,
);
const FAILED_TEST = /^(?:--- )?FAIL(?:ED)?:? +\S|^not ok \d|^[✖✗×●] (?!failing tests|Console)|\S FAILED$/;
/** The message of such a line is on the next one. */
const CONTINUES = /(?:panicked at .*|Error: .*):$/;
const TRACEBACK = "Traceback (most recent call last):";
/** Stack frames, rules, and what the host or a runner adds to every failure. */
const NOISE =
	/^[^\p{L}\p{N}]*$|^at .*[:(]|^File ".*", line |^Command exited with code |^\(no output\)$|^\[Showing |^Wall time: |^Node\.js v|A complete log of this run/u;

/** A script of the project, such as `bin/test`, is not the system's program of that name. */
const SYSTEM_PATH = /^(?:\/(?:[\w.-]+\/){0,3}bin\/)?[^/]*$/;

function roleOf(command: SimpleCommand): "prints" | "runs" | "nothing" {
	const { path = "", name = "", words = [] } = programsOf(command).programs.at(-1) ?? {};
	if (!SYSTEM_PATH.test(path)) return "runs";
	// The parser lists the commands of a shell's script by themselves.
	const handsOn = /^(?:ba|z)?sh$/.test(name) && words.some((word) => /^-[a-bd-z]*c/.test(word));
	if (handsOn || RUNS_NOTHING.test(name) || editsInPlace({ name, words })) return "nothing";
	return PRINTS.test(name) || (name === "git" && words.some((word) => GIT_PRINTS.test(word))) ? "prints" : "runs";
}

function originOfLine(line: CommandLine): Origin {
	// What `ssh host 'cat log'` prints is a file too.
	const commands = line.commands.flatMap((made) => {
		const { scripts } = programsOf(made);
		return scripts.length > 0 ? readCommandLine(scripts.join("\n")).commands : made;
	});
	const running = commands.filter((made) => roleOf(made) === "runs");
	if (running.length === 0) return "files";
	const written = new Set(running.flatMap(redirectedTo).map(({ path }) => path));
	const printsFile = (made: SimpleCommand): boolean =>
		roleOf(made) === "prints" &&
		(made.pipedFrom.length === 0 || made.name === "xargs") &&
		made.input.length === 0 &&
		!made.words.some((word) => written.has(word));
	return commands.some(printsFile) ? "both" : "program";
}

/** Without a command or code, nothing ran. A script's output is that of the calls that it made. */
export function originOf(call: Call): Origin | undefined {
	const own = (made: Call): Origin | undefined => {
		if (made.line) return originOfLine(made.line);
		// An edit answers with a line of its own, and any other tool may answer with a file.
		return made === call || made.kind === "edit" ? undefined : "files";
	};
	const made = [call, ...call.nested];
	if (!made.some(({ line }) => line)) return call.code === undefined ? undefined : "both";
	const [first, ...rest] = made.flatMap((one) => own(one) ?? []);
	return rest.every((origin) => origin === first) ? first : "both";
}

/** Python names the cause on the first line below the frames, which are indented. */
function tracebackCauses(lines: string[]): number[] {
	let indent: number | undefined;
	return lines.flatMap((line, index) => {
		const depth = line.search(/\S/);
		if (line.endsWith(TRACEBACK)) indent = depth;
		else if (indent !== undefined && depth >= 0 && depth <= indent && /^[\w.]+(?::|$)/.test(line.trim())) {
			indent = undefined;
			return index;
		}
		return [];
	});
}

/** In the order in which they were printed. Give it redacted text, because it cuts lines. */
export function keyLines(output: string, failed: boolean, origin: Origin): string[] {
	const raw = output.split(/\r\n|[\r\n]/).map((line) => printable(line.slice(0, MATCHED_CHARS)).trimEnd());
	const lines = raw.map((line) => line.trim());
	const text = (index: number): string => lines[index] ?? "";
	const distinct = (indexes: number[]): number[] => [...new Map(indexes.map((index) => [text(index), index])).values()];
	const where = (test: (line: string) => boolean): number[] =>
		distinct(lines.flatMap((line, index) => (test(line) ? index : [])));
	const shown = (indexes: number[]): string[] =>
		distinct(indexes)
			.slice(0, MOST_LINES)
			.sort((a, b) => a - b)
			.map((index) => cut(oneLine(text(index).replace(/^[=-]{3,} | [=-]{3,}$/g, "")), LINE_CHARS));

	// The complaint of the printing program itself is all that may be taken from among a file's lines.
	const complains = (line: string): boolean => {
		const speaker = /^(\w+): /.exec(line)?.[1];
		return speaker ? [PRINTS, RUNS_NOTHING, /^(?:fatal|bash|sh)$/].some((names) => names.test(speaker)) : false;
	};
	const complaints = failed ? where((line) => complains(line) || /^Command (?:timed out|aborted)/.test(line)) : [];
	if (origin === "files") return shown(complaints.slice(-1));

	const all = where((line) => SUMMARY.test(line)).reverse();
	const summaries = distinct([...all.filter((index) => BAD_NEWS.test(text(index))), ...all]).slice(0, MOST_SUMMARIES);
	const raised = distinct(tracebackCauses(raw)).reverse();
	if (origin === "both" && !failed) return shown([...summaries, ...raised]);

	const causes = where((line) => CAUSE.test(line) && !SUMMARY.test(line)).flatMap((index) =>
		CONTINUES.test(text(index)) && text(index + 1) ? [index, index + 1] : index,
	);
	const tests = where((line) => FAILED_TEST.test(line) && !SUMMARY.test(line));
	// The last traceback ended the program, while a compiler's first error is the one that the rest follow from.
	const reasons = distinct([...raised, ...causes]);
	const unexplained = failed && origin === "program" && reasons.length + tests.length === 0;
	const last = unexplained ? where((line) => !NOISE.test(line)).sort((a, b) => a - b) : [];
	return shown([
		...summaries,
		...reasons.slice(0, 2),
		...complaints.slice(-1),
		...tests.slice(0, 1),
		...reasons.slice(2, 4),
		...tests.slice(1, 2),
		...last.slice(-LAST_LINES),
	]);
}
