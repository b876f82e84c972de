/** What an advisor knows after the session was reloaded, compacted, rewound or killed. */
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { call, inOrder, type Request, say, silence, step } from "../support/models.ts";
import { start, startIn } from "../support/start.ts";
import { until } from "../support/until.ts";

const updates = (requests: Request[]) => requests.map(({ text }) => text.slice(text.lastIndexOf("<update"))).join("\n");

test("questions and answers, the user's ! commands and nested calls are seen, and !! commands are not", async () => {
	const { pi, P, A } = await start({ extensions: ["probe"] });
	A.answers(silence);
	await pi.send("bash", { command: "echo SHOWN | rev" });
	await pi.send("bash", { command: "echo HIDDEN", excludeFromContext: true });
	P.answers(inOrder(call("ask_user", { question: "Drop it?" }), call("nesting"), say("done")));
	await pi.run("go");
	await pi.reaches({ reviews: 1 });
	const { text } = A.requests[0] as Request;
	expect(text).toMatch(
		/the user ran\(echo SHOWN \| rev\) ⇒ exit 0 · 1 line.*Drop it\?.*The user answered: Yes, drop.*↳ bash\(echo from-inside\) ⇒ ok/s,
	);
	expect(text).not.toMatch(/HIDDEN|NWOHS/);

	await pi.prompt("/probe-reload");
	await pi.run("after the reload");
	await pi.reaches({ reviews: 1 });
	expect(A.requests[1]?.text).toMatch(/<brief>.*go.*Yes, drop.*<\/brief>/s);
});

test("compaction and /tree neither skip nor repeat an observation", async () => {
	const { pi, P, A } = await start({
		watchdog: "triggers: [turn_end]\nmaxBehind: 2",
		settings: { compaction: { keepRecentTokens: 1 } },
		extensions: ["probe"],
	});
	A.answers(silence);
	P.answers(inOrder(say("answer-1"), say("a summary")));
	await pi.run("prompt-1");
	await pi.send("compact");
	P.answers(inOrder(say("answer-2"), say("answer-3"), say("answer-4")));
	await pi.run("prompt-2");
	await pi.reaches({ reviews: 1 });
	await pi.run("prompt-3");
	const leaf = (await pi.entries()).at(-1)?.id;
	await pi.send("bash", { command: "echo abandoned" });
	await pi.prompt(`/probe-tree ${leaf}`);
	await pi.run("prompt-4");
	await pi.reaches({ reviews: 2 });
	expect(
		updates(A.requests)
			.match(/(prompt|answer)-\d|abandoned|compacted/g)
			?.join(" "),
	).toBe("prompt-1 answer-1 compacted prompt-2 answer-2 prompt-3 answer-3 prompt-4 answer-4");
});

describe("work whose review was in flight", () => {
	test.for(["a reload", "a kill"])("is reviewed after %s, once the user goes on", async (how) => {
		const { pi: first, box, P, A, agentDir } = await start({ extensions: ["probe"] });
		P.answers(inOrder(say("reviewed already"), step("unreviewed"), say("done")));
		await first.run("first");
		await A.replies(silence);
		await first.reaches({ reviews: 1 });
		await first.run("second");
		await A.next();
		if (how === "a reload") await first.prompt("/probe-reload");
		else await first.kill();
		const pi = how === "a reload" ? first : await startIn(box, ["--continue"]);
		await pi.says(/had not finished reviewing the last 2 turns/);
		expect(await pi.command("/advisor why")).toContain("none is due, with 2 turns unseen");
		expect(A.requests).toHaveLength(2);

		A.answers(silence);
		await pi.run("third");
		const { last } = await until(() => A.requests[2]);
		expect(last).toContain("echo unreviewed");
		expect(last).not.toContain("reviewed already");
		const folder = join(agentDir, "pi-advisor/backlog");
		await until(() => readdirSync(folder).length === 0);
		expect(await pi.snapshots()).toEqual([]);
	});
});
