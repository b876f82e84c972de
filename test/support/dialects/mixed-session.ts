/** One long session with everything in it that changes the shape of a request. */
import { expect } from "vitest";
import { advise, call, type Request, say, silence } from "../models.ts";
import { ROUTES, submit } from "../roles.ts";
import type { DialectName } from "./server.ts";
import { startOn } from "./start.ts";

const PROMPTS = 6;
const thought = { thinking: "Let me look.", thoughtTokens: 900 };
const read = (path: string) => call("read", { path });
const afterCall = ({ body }: Request) => body.messages.at(-1)?.role === "tool";

export async function playMixedSession(name: DialectName) {
	const { pi, P, A, E, model, refused } = await startOn(name, {
		watchdog: [
			"model: scripted/advisor:low",
			"contextTokens: 8000",
			"maxBehind: 1",
			"syncBacklog: strict",
			"consult: { model: 'scripted/second:low' }",
		].join("\n"),
		json: { ...ROUTES, delivery: { holdHighSeverity: "off" } },
		project: { "big.txt": "a line of text\n".repeat(1000), "other.txt": "another line\n".repeat(1200) },
		models: { primary: { compat: { requiresAssistantAfterToolResult: name === "template" } } },
	});
	// Each list is one review. They end in words, in thinking alone, in nothing, and at the limit of requests.
	const reviews = [
		[{ ...thought, ...read("README.md") }, { ...thought, ...advise("concern", "The migration is missing.") }, silence],
		[thought],
		[{ ...thought, ...read("big.txt") }, { ...thought, ...read("other.txt") }, read("README.md"), silence],
		[{}],
		Array(8).fill(call("pending_advice")),
		[
			{ ...thought, ...advise("nit", "A name is misspelt.") },
			{ ...thought, ...silence },
		],
	].flat();
	A.answers((_request, index) => reviews[index] ?? { ...thought, ...silence });
	model("second").answers({ ...thought, text: "A second opinion." });
	E.answers((request) => ({ ...thought, ...(afterCall(request) ? submit : read("big.txt")) }));

	for (let prompt = 0; prompt < PROMPTS; prompt++) {
		if (prompt === 4) await pi.command("/mode medium");
		const third = { 2: call("advisor"), 4: call("advisor", { task: "Check the importer." }) }[prompt];
		const turns = [read("README.md"), third ?? read("big.txt")];
		P.answers(() => turns.shift() ?? say(`Part ${prompt} is done.`));
		await pi.run(`Now part ${prompt}.`);
		await pi.reaches(({ unseen, reviewing, failing }) => failing || (unseen === 0 && !reviewing));
		expect(refused).toEqual([]);
	}

	expect(pi.notices().filter((notice) => /failed/.test(notice))).toEqual([]);
	expect(A.requests.length).toBeGreaterThan(reviews.length);
	expect(A.requests.at(-1)?.text).toMatch(/^<brief>.*Now part 0/s);
	for (const heard of ["The migration is missing.", "A second opinion.", "It loses data."]) {
		expect(P.requests.at(-1)?.text).toContain(heard);
	}
}
