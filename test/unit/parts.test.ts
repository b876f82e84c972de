import { expect, test } from "vitest";
import { command } from "../../src/effects/ui/commands/command.ts";
import { panel } from "../../src/effects/ui/parts.ts";

const parts = { core: "the core", journal: "the journal", settings: "the settings" };
const ctx = { hasUI: true };

test("a command is handed only the parts that it names, to fit, to complete and to run", () => {
	const echo = (...given) => given;
	const row = command({ name: "x", about: "", uses: ["core"], fits: echo, options: echo, run: echo });
	const own = { core: "the core" };
	expect(row.fits("n2", parts)).toEqual(["n2", own]);
	expect(row.options(parts, ["n2"])).toEqual([own, ["n2"]]);
	expect(row.run({ parts, ctx }, "n2")).toEqual([{ parts: own, ctx }, "n2"]);
});

test("a panel is handed only the parts that it names", () => {
	const show = panel(["journal"], (...given) => given);
	expect(show({ parts, ctx }, "n2")).toEqual([{ parts: { journal: "the journal" }, ctx }, "n2"]);
});
