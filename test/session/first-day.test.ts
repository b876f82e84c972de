import { describe, expect, test } from "vitest";
import { COMMANDS } from "../../src/effects/ui/commands/dispatch.ts";
import { advise, call, say, silence, step } from "../support/models.ts";
import { withConsultant } from "../support/roles.ts";
import { EVERY_TURN, NO_HOLD, openIn, resume, start } from "../support/start.ts";

test("help has the everyday commands, and help all has every name and alias", async () => {
	const { pi } = await start();
	const names = (help: string) =>
		[...help.matchAll(/^ {2}([\w-]+)(?:, ([\w-]+))?/gm)].flatMap((found) => found.slice(1));
	const known = COMMANDS.flatMap(({ name, aliases = [] }) => [name, ...aliases]);
	const everyday = names(await pi.command("/advisor help")).filter(Boolean);
	expect(everyday).toEqual(expect.arrayContaining(["model", "review", "undo", "disable"]));
	expect(known).toEqual(expect.arrayContaining(everyday));
	expect(names(await pi.command("/advisor help all"))).toEqual(expect.arrayContaining(known));
});

test("without overlays too, the picker names its file, and that can be changed", async () => {
	const { pi, read } = await start();
	const picked = pi.command("/advisor model");
	expect((await pi.answer(/^Change where/)).title).toContain("in ./WATCHDOG.yml, which may get committed");
	expect((await pi.answer(/scripted\/second/)).title).toContain("all your projects, in ~/.pi/agent/WATCHDOG.yml");
	await picked;
	expect([read("WATCHDOG.yml"), read("./WATCHDOG.yml")]).toEqual(["model: scripted/second\n", undefined]);
});

describe("with no model for second opinions", () => {
	const watchdog = "model: scripted/second\n";

	test.for([
		["this once", [/second, this once/], "second", watchdog],
		["from now on", [/second, from now on/], "second", `${watchdog}consult:\n  model: scripted/second\n`],
		["another", [/Another model/, /scripted\/third/], "third", `${watchdog}consult:\n  model: scripted/third\n`],
	] as const)("the advisor's is offered: %s", async ([, answers, asked, saved]) => {
		const { pi, model, read } = await start({ watchdog });
		const answered = pi.command("/advise is this safe?");
		for (const answer of answers) await pi.answer(answer);
		expect(await answered).toContain(`Asking scripted/${asked}`);
		expect((await model(asked).replies(say("It is."))).text).toContain("is this safe?");
		await pi.says(/not sent to the agent:\nIt is/);
		expect(read("WATCHDOG.yml")).toBe(saved);
	});

	test("backing out sends nothing, and whoever turned them off gets no offer", async () => {
		const { pi, model } = await start({ watchdog });
		const answered = pi.command("/advise");
		await pi.answer(undefined);
		expect(await answered).toBe("Nothing was sent.");
		await pi.command("/advisor none user");
		expect(await pi.command("/advise")).toMatch(/nothing was sent/i);
		expect([pi.ui("select").length, model("second").requests]).toEqual([1, []]);
	});
});

describe("/advise send", () => {
	test("passes on the latest opinion that was shown, once and at no cost, after a restart too", async () => {
		const { pi, box, P, C } = await withConsultant();
		P.answers(say("done"));
		await pi.run("go");
		expect(await pi.command("/advise send")).toContain("No second opinion has been shown");
		for (const opinion of ["An old opinion.", "Add an index."]) {
			await pi.command("/advise show");
			await C.replies(say(opinion));
			await pi.says(new RegExp(`${opinion}\\n/advise send passes it on`));
		}
		const later = await resume(pi, box);
		await later.command("/advise send");
		await later.settled();
		expect(await later.delivered()).toEqual(["hand concern: Add an index."]);
		expect(P.requests[1].text).not.toContain("An old opinion.");
		expect(await later.command("/advise send")).toContain("already has");
		expect(await later.command("/advisor why")).toMatch(/Add an index.*sent it on/s);
		expect([C.requests.length, P.requests.length]).toEqual([2, 2]);
	});

	test("twice while the agent works reaches it once, at its next step", async () => {
		const { pi, P, C } = await withConsultant();
		await pi.prompt("go");
		const working = await P.next();
		await pi.command("/advise show");
		await C.replies(say("Add an index."));
		await pi.says(/Add an index/);
		await pi.command("/advise send");
		await pi.command("/advise send");
		working.reply(step());
		expect((await P.replies(say("done"))).last).toContain("Add an index.");
		await pi.settled();
		expect(await pi.delivered()).toEqual(["hand concern: Add an index."]);
	});
});

test("the next session lists the notes that the report counts as open or waiting, and no others", async () => {
	const { pi, box, P, A } = await start({ watchdog: EVERY_TURN, json: NO_HOLD });
	await pi.prompt("go");
	await P.replies(step("one"));
	await A.replies(advise("concern", "No backup."), advise("concern", "No index."), silence);
	await pi.reaches({ reviews: 1 });
	await P.replies(step("two"));
	await A.replies(silence);
	await pi.reaches({ reviews: 2 });
	await P.replies(say("done"));
	await A.replies(call("close_advice", { targetId: "n3", outcome: "fixed" }), advise("nit", "A typo."), silence);
	await pi.reaches({ inbox: 1 });
	expect(await pi.command("/advisor notes")).not.toContain("earlier sessions");
	await pi.quit();

	const next = await openIn(box);
	expect(await next.command("/advisor report")).toMatch(
		/1 open.*1 waiting.*\/advisor notes lists what earlier sessions/s,
	);
	expect(await next.command("/advisor notes")).toMatch(
		/earlier sessions in this project:\n.* nit · left waiting: A typo.\n.* concern · left open: No backup.$/,
	);
});
