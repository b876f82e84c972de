import { expect, test } from "vitest";
import { say, silence } from "../support/models.ts";
import { start } from "../support/start.ts";

const ROSTER = `advisors:
  - name: main
  - name: Spare Pair Of Eyes
    model: scripted/second
  - name: idle
    enabled: false
`;

test("one advisor of several is switched by name, for the process, and misses what happens meanwhile", async () => {
	const { pi, P, A, model } = await start({ watchdog: ROSTER });
	const spare = model("second");
	P.answers(say("done"));
	A.answers(silence);
	spare.answers(silence);
	expect(await pi.command("/advisor off spare pair of eyes")).toContain("Spare Pair Of Eyes is off");
	await pi.send("new_session");
	await pi.run("first");
	await pi.reaches({ reviews: 1, reviewing: false });
	expect(spare.requests).toEqual([]);
	expect(await pi.command("/advisor status")).toMatch(/main: watching.*Spare Pair Of Eyes: off/s);
	expect(await pi.command("/advisor why review")).toContain("because you switched it off");
	await pi.command("/advisor on spare-pair-of-eyes");
	await pi.run("second");
	await pi.reaches({ reviews: 3 });
	expect(spare.requests).toHaveLength(1);
});

test("while all are off, on with a name starts that one alone, and on without one starts the rest", async () => {
	const { pi } = await start({ watchdog: ROSTER });
	await pi.command("/advisor off");
	expect(await pi.command("/advisor on MAIN")).toBe("main is on. Still off: Spare Pair Of Eyes.");
	await pi.send("new_session");
	expect(await pi.command("/advisor status")).toMatch(/main: watching.*Eyes: off/s);
	await pi.command("/advisor on");
	await pi.send("new_session");
	expect(await pi.command("/advisor status")).toMatch(/main: watching.*Eyes: watching/s);
});

test("a name that is wrong switches nothing", async () => {
	const { pi } = await start({ watchdog: ROSTER });
	expect(await pi.command("/advisor off mian")).toContain('Did you mean "main"?');
	expect(await pi.command("/advisor on idle")).toContain("WATCHDOG.yml, but does not run here");
	expect(await pi.command("/advisor status")).toMatch(/main: watching.*Eyes: watching/s);
});
