/** Where the conversation goes is where the commands say that it goes. */
import { describe, expect, test } from "vitest";
import { say } from "../support/models.ts";
import { card, onProvider, ROUTES, startInTier, submit } from "../support/roles.ts";
import { start } from "../support/start.ts";

describe("in a tier", () => {
	test("status and /mode name the advisor that stands in for a consult model", async () => {
		const { pi, use, E } = await startInTier();
		expect(await pi.command("/advisor status")).toMatch(
			/Second opinions: scripted\/expert:high \(the advisor of \/mode medium\) · timeout.*roles: \/mode medium · advisor: scripted\/expert:high · search: scripted\/second/s,
		);
		expect(await pi.command("/mode")).toContain("also gives second opinions, on the whole conversation");
		E.answers(say("an opinion"));
		expect(await use("advisor")).toContain("an opinion");
	});

	test("/advisor none keeps the conversation from every role, however it is asked for, until /advisor default", async () => {
		const { pi, use, E, S, model } = await startInTier({ project: { "fork.md": card("contextMode: fork") } });
		const others = [S, model("third")];
		E.answers(submit);
		for (const other of others) other.answers(say("an answer"));
		expect(await pi.command("/advisor none user")).toMatch(/Saved.*still get tasks.*but not the conversation/s);
		expect(await pi.command("/advisor status")).toContain("Second opinions: off\n");
		expect(await pi.command("/advise")).toContain("Nothing was sent: second opinions are turned off");
		expect(await use("advisor")).toContain("Nothing was sent: second opinions are turned off");
		expect(E.requests).toEqual([]);

		for (const [tool, args] of [
			["advisor", { inheritConversation: true }],
			["subagent", { agent: "search", inheritConversation: true }],
			["subagent", { agent: "fork.md" }],
		] as const)
			expect(await use(tool, { task: "Check it.", ...args })).toContain("It was not sent the conversation");
		for (const { requests } of [E, ...others])
			expect(requests.map(({ text }) => text.includes("go on"))).toEqual([false]);

		expect(await pi.command("/advisor default user")).toContain("also gives second opinions");
		await use("advisor", { task: "Check it.", inheritConversation: true });
		expect(E.requests[1]?.text).toContain("go on");
	});

	test("the tier's model does not stand in for a consult model that is missing", async () => {
		const { pi, use, E } = await startInTier({ watchdog: "main: off\nconsult: { model: private/gone }" });
		for (const answer of [await pi.command("/advise"), await use("advisor"), await pi.command("/advisor status")])
			expect(answer).toContain('the consult model "private/gone" is unknown or has no credentials');
		expect(E.requests).toEqual([]);
	});

	test("/advise asks an advisor that runs on a runtime provider's own model", async () => {
		const { pi } = await startInTier({ json: onProvider("advisor", "judge"), extensions: ["judge-provider"] });
		expect(await pi.command("/advisor status")).toContain(
			"Second opinions: on Judge far (the advisor of /mode medium)",
		);
		await pi.command("/advise");
		await pi.says(/You asked: Review the work so far/);
		await pi.command("/advise show is this safe?");
		await pi.says(/You asked: is this safe/);
		expect(await pi.command("/advise steer")).toMatch(/Nothing was sent.*can only be shown.*model consult/s);
	});
});

describe("under a profile", () => {
	const json = { profiles: { company: { ...ROUTES, parentModel: "scripted/expert" } } };

	test("/mode and status name every model in use that it does not have", async () => {
		const watchdog = `consult: { model: "scripted/expert,scripted/tiny" }
advisors:
  - { name: own, model: "scripted/second,elsewhere/stranger" }
  - { name: follower }
  - { name: idle, model: scripted/third, enabled: false }`;
		const { pi } = await start({ watchdog, json });
		const outside = async (command: string) => (await pi.command(command)).match(/(?<=\n {2})\S+, for .*/g);
		const always = ['elsewhere/stranger, for the watcher "own"', "scripted/tiny, for second opinions"];
		expect(await outside("/mode profile company")).toEqual([
			"scripted/primary, for the agent",
			always[0],
			'scripted/primary, for the watcher "follower"',
			always[1],
		]);
		for (const command of ["/mode low", "/mode", "/advisor status"]) expect(await outside(command)).toEqual(always);
		await pi.command("/advisor none user");
		await pi.command("/advisor off own");
		expect(await pi.command("/mode")).not.toContain("not in profile");
	});
});
