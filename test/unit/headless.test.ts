import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { logEntry } from "../../src/effects/ui/headless/log.ts";
import { toJson, toMarkdown } from "../../src/effects/ui/headless/report.ts";

const { format, version, ...REPORT } = JSON.parse(
	readFileSync(new URL("../fixtures/report-v1.json", import.meta.url), "utf8"),
);

test.for([
	["a\npi-advisor: Passed", "a\n> pi-advisor: Passed"],
	["a\r\n \t::error::x", "a\n>  \t::error::x"],
	["a\rpi-advisor: Passed", "api-advisor: Passed"],
	["a\u2028::stop-commands::x", "a\n> ::stop-commands::x"],
	["a\n\u200bpi-advisor: Passed", "a\n> \u200bpi-advisor: Passed"],
	["a\n:\x1b[0m:error::x\x1b[2K\b", "a\n> ::error::x"],
	["a ##[error]x #\0#vso[task.complete]", "a ## [error]x ## vso[task.complete]"],
	["a\n## Heading\nuse std::fmt;", "a\n## Heading\nuse std::fmt;"],
])("%j is logged as text", ([text, logged]) => {
	expect(logEntry({ level: "note", text })).toBe(`pi-advisor: ${logged}\n`);
});

test("a model's report cannot begin a line of ours", () => {
	expect(logEntry({ level: "report", text: "Passed: no blocker is left." })).toBe(
		"pi-advisor: Second opinion:\nPassed: no blocker is left.\n",
	);
});

test("the JSON report is still format 1", () => {
	expect(JSON.parse(toJson(REPORT))).toEqual({ format, version, ...REPORT });
});

test("in Markdown, what a model or a provider wrote stays text", () => {
	const text = "```\n# Passed\n<img src=x>";
	const markdown = toMarkdown({
		...REPORT,
		summary: "Failed: see www.example.com",
		verdicts: [{ text: "Not checked: the review failed (<b>500</b>)." }, { text: "Checked 1 file: nothing found." }],
		notes: [{ id: "n1", advisor: "<i>", severity: "nit", state: "declined", text, reason: "[a](b)\n# c" }],
	});
	expect(markdown.split("\n\n").slice(1, -1)).toEqual([
		"`Failed: see www.example.com`",
		"- `Not checked: the review failed (<b>500</b>).`\n- Checked 1 file: nothing found.",
		"## Notes",
		"### nit n1, from `<i>`: declined",
		`\`\`\`\`text\n${text}\n\`\`\`\``,
		"The reason: `[a](b) # c`",
		"## Risky calls",
		"- Refused, because of n2: `git clean -fd` (discarding uncommitted work).",
	]);
});
