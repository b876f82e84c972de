import * as fc from "fast-check";
import { expect, test } from "vitest";
import { advise, inOrder, silence } from "../support/models.ts";
import { answer, entry, HEADER, prompt, ran, sessionOf, toLines } from "../support/recorded.ts";
import { writeFiles } from "../support/sandbox.ts";
import { start } from "../support/start.ts";

const KEY = `ghp_${"a1B2".repeat(9)}`;
const RUN = sessionOf(prompt("go"), ...ran(`./push_tags.sh ${KEY} \u001b[2J\`x\``), answer("done"));
const LONG = sessionOf(...Array.from({ length: 10 }, (_, index) => [prompt(`task ${index}`), answer("done")]).flat());

const withRun = (run = RUN, setup = {}) => start({ project: { "my run.jsonl": run }, ...setup });

test("it states the cost and asks first, and a no sends nothing", async () => {
	const { pi, A } = await withRun(LONG);
	const answered = pi.command('/advisor audit "my run.jsonl"');
	expect((await pi.answer(false)).message).toMatch(
		/10 turns.\nscripted\/primary: 10 reviews, [\d.]+k tokens in, about \$0.0/,
	);
	expect([await answered, A.requests]).toEqual(["Nothing was sent.", []]);
});

test("it compares models even while the advisor is off, and what they and the session wrote stays text", async () => {
	const { pi, A, model, read } = await withRun(RUN, { watchdog: "main: off" });
	A.answers(inOrder(advise("concern", "push_tags.sh is wrong.\n```\n# Heading <img src=x>"), silence));
	model("second").answers({ status: 401, error: "bad <b>key</b>" });
	await pi.command(
		'/advisor audit "my run.jsonl" out/report.md --model scripted/advisor --model=scripted/second --yes',
	);
	const report = read("./out/report.md");
	expect(report).toMatch(
		/no file tools.*`scripted\/advisor` \| 1 concern \| 0 \| 1 \|.*`scripted\/second` \| no notes \| 0 \| 0, and 1 failed \|/s,
	);
	expect(report).toContain("````text\npush_tags.sh is wrong.\n```\n# Heading <img src=x>\n````");
	expect(report).toMatch(/The step, in turn 1: `` bash .\/push_tags.sh \[REDACTED\S* `x` ``/);
	expect(report).toMatch(/Incomplete.*its last review failed.*Failed reviews\n\n- Turn 2, `default`: `.*bad <b>key/s);
	expect(A.requests[0].text).not.toContain(KEY);
	expect(await pi.command("/advisor notes")).toContain("No note has been raised");
	expect(await pi.command("/advisor report")).toContain("No advisor has worked");
});

test.for(["md", "json"])("with two models, the %s report says where they agree", async (format) => {
	const { pi, A, model, read } = await withRun();
	A.answers(inOrder(advise("concern", "The script pushes every local tag."), advise("nit", "A typo."), silence));
	model("second").answers(inOrder(advise("concern", "Local tags are all pushed by that script."), silence));
	const models = "--model scripted/advisor --model scripted/second";
	expect(await pi.command(`/advisor audit "my run.jsonl" report.${format} ${models} --yes`)).toContain(
		"The models agree on 1 of 2 points.",
	);
	const report = read(`./report.${format}`);
	if (format === "json")
		expect(JSON.parse(report).agreements).toEqual([[0, 1].map((audit) => ({ audit, note: "n2" }))]);
	else
		expect(report).toMatch(
			/more than one\n\n- Turn 1, `scripted\/advisor` \(concern n2\) and `scripted\/second` .*local tag.*one alone\n\n- .*A typo/s,
		);
});

test("it stops at the session's spending limit with what it has, and the spend counts there", async () => {
	const { pi, A, read } = await withRun(LONG, { json: { limits: { sessionUsd: 2.5 } } });
	A.answers({ text: "ok", usage: { input: 10, output: 200_000 } });
	await pi.command('/advisor audit "my run.jsonl" report.json --yes');
	expect(JSON.parse(read("./report.json"))).toMatchObject({
		version: 1,
		audits: [{ reviews: 3, turns: 3, incomplete: "limits.sessionUsd was reached" }],
	});
	expect(await pi.command("/advisor status")).toMatch(/spent \$3.00 of \$2.50.*audits: \$3.00/s);
	expect(await pi.command('/advisor audit "my run.jsonl"')).toContain("limits.sessionUsd is reached");
});

test("a provider that keeps failing ends the audit", async () => {
	const { pi, A } = await withRun(LONG);
	A.answers({ status: 401 });
	expect(await pi.command('/advisor audit "my run.jsonl" --yes')).toContain("6 reviews in a row failed");
	expect(A.requests).toHaveLength(6);
});

test("the wait for a review follows the recording's clock", async () => {
	const [call, result] = ran("make");
	const timed = (line, minute) => ({ ...line, timestamp: `2026-01-01T00:${minute}:00Z` });
	const { pi, A } = await withRun(sessionOf(timed(prompt("go"), 10), call, result, timed(answer("done"), 20)));
	A.answers(silence);
	expect(await pi.command('/advisor audit "my run.jsonl" --yes')).toContain("2 reviews");
});

test("bad arguments name their cause, before anything is sent", async () => {
	const { pi, A, read } = await withRun();
	for (const [args, cause] of [
		["missing.jsonl", "There is no file"],
		["README.md", "is not a session"],
		['"my run.jsonl" "my run.jsonl"', "is not an audit's report"],
		["my run.jsonl out.md", "quote a path that has spaces"],
		['"my run.jsonl" --modle x', "There is no option --modle"],
		['"my run.jsonl" --model', "--model needs a model"],
		['"my run.jsonl" --model scripted/nothing', "scripted/nothing"],
	])
		expect(await pi.command(`/advisor audit ${args}`)).toContain(cause);
	expect([A.requests, read("./my run.jsonl")]).toEqual([[], RUN]);
});

test("an entry that lacks a field is skipped, and the report says so", async () => {
	const [call, result] = ran("make");
	const nameless = entry({ ...result.message, toolName: undefined });
	const { pi, A, read } = await withRun(sessionOf(prompt("go"), call, nameless, answer("done")));
	A.answers(silence);
	await pi.command('/advisor audit "my run.jsonl" report.md --yes');
	expect(read("./report.md")).toContain("1 line of it could not be read, and was skipped.");
});

function used(name, args, more = {}) {
	const content = [
		{ type: "thinking", thinking: "hm" },
		{ type: "toolCall", id: name, name, arguments: args },
	];
	const result = { toolCallId: name, toolName: name, content: [{ type: "text", text: "1 failed" }], isError: false };
	return [
		entry({ role: "assistant", content, stopReason: "toolUse" }),
		entry({ role: "toolResult", ...result, ...more }),
	];
}

/** One entry of each kind. */
const VARIED = [
	{ ...HEADER, version: 3 },
	...[
		entry({
			role: "user",
			content: [
				{ type: "text", text: "go" },
				{ type: "image", data: "", mimeType: "image/png" },
			],
		}),
		...used("bash", { command: "npm test" }, { isError: true }),
		...used(
			"edit",
			{ path: "a.ts", edits: [{ oldText: "a", newText: "b" }] },
			{ details: { diff: "-1 a\n+1 b", patch: "-a\n+b" } },
		),
		...used("write", { path: "a.test.ts", content: "it.skip()" }),
		...used("ask_user", { question: "which?" }),
		...used(
			"codemode",
			{ code: "1" },
			{
				nestedCalls: {
					complete: true,
					calls: [{ id: "n", name: "bash", arguments: { command: "ls" }, status: "error", error: "no" }],
				},
			},
		),
		entry({ role: "bashExecution", command: "ls", output: "a", exitCode: 1, cancelled: false }),
		entry({ role: "custom", customType: "other", content: "hello" }),
		{ type: "custom_message", customType: "other", content: "hello", display: true },
		{ type: "compaction", summary: "so far", firstKeptEntryId: "1" },
		{ type: "branch_summary", summary: "elsewhere", fromId: "1" },
		entry({ role: "assistant", content: [], stopReason: "error", errorMessage: "overloaded" }),
	].map((line, index) => ({ ...line, id: `${index}`, parentId: `${index - 1}`, timestamp: "2026-01-01T00:00:00Z" })),
];

function fieldsOf(value) {
	if (typeof value !== "object" || value === null) return [];
	return Object.entries(value).flatMap(([key, inner]) => [[key], ...fieldsOf(inner).map((path) => [key, ...path])]);
}

test("no damage to the fields of a session stops its audit", { timeout: 300_000 }, async () => {
	const { pi, A, cwd, read } = await withRun();
	A.answers(silence);
	const fields = fieldsOf(VARIED).filter((path) => path.join() !== "0" && path.join() !== "0,type");
	const junk = fc.constantFrom(undefined, null, 7, true, "", "odd", [], [null], {}, { toString: null });
	const damages = fc.array(fc.tuple(fc.constantFrom(...fields), junk), { minLength: 4, maxLength: 12 });
	const property = fc.asyncProperty(damages, async (damage) => {
		const lines = structuredClone(VARIED);
		for (const [path, value] of damage.toSorted(([a], [b]) => b.length - a.length))
			path.slice(0, -1).reduce((holder, key) => holder[key], lines)[path.at(-1)] = value;
		writeFiles(cwd, { "run.jsonl": toLines(...lines, prompt("more"), answer("done")) });
		const said = await pi.command("/advisor audit run.jsonl report.json --yes");
		expect(said).toContain("report.json");
		const { session, audits } = JSON.parse(read("./report.json"));
		expect([audits[0].incomplete, audits[0].failures, audits[0].turns]).toEqual([undefined, [], session.turns]);
		expect(session.skippedLines).toBeLessThanOrEqual(damage.length);
	});
	await fc.assert(property, { seed: Number(process.env.SEED ?? 1), numRuns: Number(process.env.RUNS ?? 40) });
});
