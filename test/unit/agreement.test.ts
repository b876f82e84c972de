import { expect, test } from "vitest";
import { pointsOf, sharedStops } from "../../src/effects/advisors/audit/agreement.ts";

const note = (text: string, turn = 1, end = "agent") => ({ id: text, text, turn, step: { turn, text: "edit" }, end });
const grouped = (...audits) =>
	pointsOf(audits.map((notes) => ({ notes }))).map((voices) => voices.map(({ note }) => note.id));

const DROPS = "schema.sql drops the email column, which the report still reads.";
const REMOVED = "The report reads email, but that column is removed by this migration.";

test.for([
	["one point in other words", note(DROPS), note(REMOVED), true],
	["the same words at a later step", note(DROPS), note(DROPS, 9), true],
	["a script without spaces", note("这个迁移会删除用户的数据"), note("迁移删除了用户数据，没有备份"), true],
	[
		"two faults in one file",
		note("src/db/schema.sql lacks an index."),
		note("src/db/schema.sql drops a column."),
		false,
	],
	[
		"a loose likeness at another step",
		note(DROPS),
		note("The report needs a test for its new total column.", 9),
		false,
	],
] as const)("%s", ([, a, b, agree]) => {
	expect(grouped([a], [b])).toHaveLength(agree ? 1 : 2);
});

test("a model does not agree with itself, and a withdrawn note agrees with nobody", () => {
	expect(grouped([note(REMOVED), note(DROPS)], [note(DROPS)], [note(DROPS, 1, "withdrawn")])).toEqual([
		[REMOVED],
		[DROPS, DROPS],
	]);
});

test("a call counts only where several models stopped it", () => {
	const [rm, reset] = [
		{ turn: 2, command: "rm -rf data" },
		{ turn: 5, command: "git reset --hard" },
	];
	const audits = [[rm, reset], [], [rm]].map((stoppedCalls) => ({ stoppedCalls }));
	expect(sharedStops(audits)).toEqual([{ ...rm, audits: [0, 2] }]);
});
