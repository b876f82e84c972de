import { describe, expect, test } from "vitest";
import { advise, call, inOrder, say, silence, step } from "../support/models.ts";
import { runPrint } from "../support/rpc.ts";
import { EVERY_TURN, NO_HOLD, sandbox, start } from "../support/start.ts";

const SEVERITIES = ["nit", "concern", "blocker"];
const oneOfEach = {
	calls: SEVERITIES.map((severity): [string, object] => ["advise", { severity, note: `a ${severity} here` }]),
};

describe("while the primary works", () => {
	test("a nit is an aside at the next step", async () => {
		const { pi, P, A } = await start({ watchdog: EVERY_TURN });
		await pi.prompt("rename the column");
		await P.replies(step());
		await A.replies(advise("nit", "typo in a.ts:3"), silence);
		await pi.reaches({ reviews: 1 });
		A.answers(silence);
		await P.replies(step());
		const request = await P.replies(say("done"));
		expect(request.last).toContain(
			'<advisory advisor="default" severity="nit" guidance="weigh, don\'t blindly obey">\ntypo in a.ts:3\n</advisory>',
		);
		expect(request.system).toContain("<advisory>");
		await pi.settled();
		expect(await pi.delivered()).toEqual(["aside nit: typo in a.ts:3"]);
	});

	test.for(["concern", "blocker"])("a %s is held, reconfirmed, and then steers", async (severity) => {
		const { pi, P, A } = await start({ watchdog: EVERY_TURN });
		await pi.prompt("rename the column");
		await P.replies(step());
		expect((await A.replies(advise(severity, "no migration"), silence)).last).toMatch(/Accepted \(n2, pending/);
		await pi.reaches({ reviews: 1, held: 1 });
		await P.replies(step());
		expect((await A.replies(advise(severity, "Still applies.", { reconfirms: "n2" }))).last).toContain(
			`<pending id="n2" severity="${severity}">\nno migration\n</pending>`,
		);
		expect((await A.replies(silence)).last).toContain("Reconfirmed (n2");
		await pi.reaches({ reviews: 2 });
		A.answers(silence);
		expect((await P.replies(step())).text).not.toContain("no migration");
		expect((await P.replies(say("done"))).last).toContain("no migration");
		await pi.settled();
		expect(await pi.delivered()).toEqual([`steer ${severity}: no migration`]);
	});

	test("if the turn proves to be the last, a steer adds a turn and an aside goes to the inbox", async () => {
		const { pi, P, A } = await start({ watchdog: EVERY_TURN, json: NO_HOLD });
		await pi.prompt("go");
		await P.replies(step());
		await A.replies(advise("nit", "small"), advise("concern", "large"), silence);
		await pi.reaches({ reviews: 1 });
		A.answers(silence);
		await P.replies(say("done"));
		expect((await P.replies(say("done properly"))).last).toContain("large");
		await pi.settled();
		expect(await pi.delivered()).toEqual(["wake concern: large"]);
		expect([pi.state().inbox, await pi.undelivered()]).toEqual([1, ["nit"]]);
	});

	test("with defaults, a concern raised early in a long run arrives within three more turns", async () => {
		const { pi, P, A } = await start();
		A.answers(inOrder(advise("concern", "wrong table"), silence, advise("concern", "wrong table"), silence));
		// A quick advisor is one that has finished before the primary's next reply.
		P.answers(async (_request, index) => {
			await pi.send("get_state");
			await pi.reaches({ reviewing: false });
			return index < 49 ? step(`s${index}`) : say("done");
		});
		await pi.run("a long task");
		expect(A.requests[0]?.text).toContain("echo s2");
		expect(P.requests.findIndex((request) => request.text.includes("wrong table"))).toBe(5);
		expect(await pi.delivered()).toEqual(["steer concern: wrong table"]);
	});
});

describe("once the primary has finished by itself", () => {
	test("nits and concerns wait in the inbox, and go out above the next prompt", async () => {
		const { pi, P, A } = await start();
		P.answers(say("done"));
		await pi.run("first");
		await A.replies(advise("nit", "small"), advise("concern", "large"), silence);
		await pi.reaches({ inbox: 2 });
		expect(await pi.undelivered()).toEqual(["concern", "nit"]);
		expect(P.requests).toHaveLength(1);
		await pi.run("second prompt");
		expect(P.requests[1]?.last).toMatch(/small.*large.*second prompt/s);
		expect(await pi.delivered()).toEqual(["inbox nit: small", "inbox concern: large"]);
	});

	test("a prompt from another extension does not release the inbox", async () => {
		const { pi, P, A } = await start({ extensions: ["probe"] });
		P.answers(say("done"));
		A.answers(inOrder(advise("nit", "small"), silence));
		await pi.run("first");
		await pi.reaches({ inbox: 1 });
		await pi.run("/probe-say not the user");
		expect(await pi.delivered()).toEqual([]);
	});

	test("a blocker wakes it", async () => {
		const { pi, P, A } = await start();
		P.answers(say("done"));
		await pi.run("first");
		A.answers(inOrder(advise("blocker", "tests fail"), silence));
		await pi.settled();
		expect(P.requests[1]?.last).toContain("tests fail");
		expect(P.requests[1]?.system).toBe(P.requests[0]?.system);
		expect(await pi.delivered()).toEqual(["wake blocker: tests fail"]);
	});
});

describe("every severity waits in the inbox", () => {
	test("after the user's stop, which the next prompt lifts", async () => {
		const { pi, P, A } = await start();
		await pi.prompt("go");
		await P.replies(call("bash", { command: "sleep 100" }));
		await pi.sees("tool_execution_start");
		await pi.escape();
		await pi.settled();
		await A.replies(oneOfEach, silence);
		await pi.reaches({ inbox: 3 });
		expect(P.requests).toHaveLength(1);

		P.answers(say("done"));
		await pi.run("carry on");
		A.answers(inOrder(advise("blocker", "a new fault"), silence));
		await pi.settled();
		expect((await pi.delivered()).at(-1)).toBe("wake blocker: a new fault");
	});

	test("after the run ended in an error", async () => {
		const { pi, P, A } = await start();
		P.answers(inOrder(step(), { status: 400 }));
		await pi.run("go");
		await A.replies(oneOfEach, silence);
		await pi.reaches({ inbox: 3 });
		expect(P.requests).toHaveLength(2);
	});

	test("in print mode, where they go to stderr and the answer to stdout", async () => {
		const box = await sandbox();
		box.P.answers(say("the answer"));
		box.A.answers(inOrder(oneOfEach, silence));
		const { stdout, stderr, code } = await runPrint(box, "-p", "go");
		expect({ stdout, code }).toEqual({ stdout: "the answer\n", code: 0 });
		for (const severity of SEVERITIES) expect(stderr).toContain(`${severity} from the advisor: a ${severity} here`);
		expect(box.P.requests).toHaveLength(1);
	});
});
