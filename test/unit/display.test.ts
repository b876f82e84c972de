import { visibleWidth } from "@earendil-works/pi-tui";
import { expect, test } from "vitest";
import { showSetting, titleOfSetting } from "../../src/effects/config/describe.ts";
import { DEFAULTS, KEYS, SETTINGS } from "../../src/effects/config/table.ts";
import { statusRow } from "../../src/effects/ui/status-text.ts";

function busy(title: string, failure?: { cause: string }) {
	const note = { severity: "concern", title };
	const watcher = (model: string, reviews: number) => ({ phase: "idle", model, reviews, unseen: 0, failure });
	const watchers = [watcher("a/large-model-4-5:medium", 20), watcher("b/spare-model:medium", 7)];
	return { mode: "on", watchers, inbox: [note, note], underway: [], runs: [], spentUsd: 0.13 };
}

const TITLE = "The migration drops a column that is still read";

test.for([
	[
		200,
		`large-model-4-5, spare-model · medium thinking · 27 reviews · 2 notes waiting · 2 concerns · ▲ "${TITLE}" · $0.13 (part of the session's cost)`,
	],
	[120, `27 reviews · 2 notes waiting · 2 concerns · ▲ "${TITLE}" · $0.13`],
	[80, '2 notes waiting · ▲ "The migration drops a column tha…" · $0.13'],
	[40, "2 notes waiting · $0.13"],
] as const)("at %i columns the row keeps what is most useful", ([columns, rest]) => {
	expect(statusRow(busy(TITLE), DEFAULTS, columns)).toBe(`⚠️ advisor: ON · ${rest}`);
});

test("the row fits any width, also with a wide script and a long failure", () => {
	const view = busy("这个迁移会删除所有用户的数据".repeat(4), { cause: `401 ${"bad key ".repeat(20)}` });
	for (let columns = 44; columns < 260; columns++) {
		const row = statusRow(view, DEFAULTS, columns);
		expect(visibleWidth(row)).toBeLessThanOrEqual(columns);
		expect(row).toMatch(/ERROR — 401.*\$0.13/);
	}
});

test.for([
	["flushTimeoutMs", 240_000, "4 min"],
	["midPauseMs", 1500, "1500 ms"],
	["delivery.riskyWaitMs", 90_000, "90 s"],
	["limits.sessionUsd", 2.5, "$2.50"],
	["limits.sessionUsd", 0.125, "$0.125"],
	["limits.sessionUsd", null, "none"],
	["contextTokens", 32_000, "32k"],
	["inboxWidget", "aboveEditor", "above editor"],
] as const)("%s %s is shown as %s, which can be typed back", ([key, value, shown]) => {
	expect([showSetting(key, value), SETTINGS[key].kind.parse(shown)]).toEqual([shown, value]);
});

test("no two settings share a title, and one without a title has its key spelled out", () => {
	expect(new Set(KEYS.map(titleOfSetting)).size).toBe(KEYS.length);
	expect(titleOfSetting("modelFilter")).toBe("Model filter");
});
