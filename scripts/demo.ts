/** Real pi with this extension, in a scratch project. Both models are scripts, so it needs no key. */
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtemp, readdir } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { readJournal } from "../src/effects/journal/format.ts";
import { journalFolder, readJournalFile } from "../src/effects/journal/store.ts";
import { writeTrace } from "../src/effects/trace/trace.ts";
import type { Reply } from "../test/support/models.ts";
import { Rpc } from "../test/support/rpc.ts";
import { createSandbox } from "../test/support/sandbox.ts";
import { advisor, primary, SETUP, TASK } from "./demo-story.ts";

const onTerminal = process.stdin.isTTY && process.stdout.isTTY;
const env = { TERM: process.env.TERM ?? "xterm-256color", COLORTERM: process.env.COLORTERM ?? "" };
const box = await createSandbox({ ...SETUP, env });

async function inTerminal(): Promise<void> {
	box.P.answers((request, index) => setTimeout(2500, primary(request, index)));
	box.A.answers((request) => setTimeout(400, advisor(request)));
	const [program = "", ...args] = box.command;
	await once(spawn(program, [...args, TASK], { cwd: box.cwd, env: box.env, stdio: "inherit" }), "exit");
}

function inWords(args: object): string {
	if ("reconfirms" in args) return `confirms ${args.reconfirms}`;
	if ("targetId" in args) return `closes ${args.targetId} as fixed`;
	return "note" in args ? `raises: ${args.note}` : "stays silent";
}

async function asTranscript(): Promise<void> {
	const pi = new Rpc(box);
	const line = (who: string, text: string): void =>
		console.log(`${who.padEnd(19)}${text.replaceAll("\n", `\n${" ".repeat(19)}`)}`);
	const calls = ({ calls = [] }: Reply): string[] => calls.map(([name, args]) => `${name} ${Object.values(args)[0]}`);
	box.P.answers(async (request, index) => {
		await pi.send("get_state");
		await pi.reaches({ reviewing: false });
		const reply = primary(request, index);
		if (request.last.includes("<advisory"))
			line("agent receives", request.last.slice(request.last.indexOf("<advisory")));
		line("agent (scripted)", [...(reply.text ? [reply.text] : []), ...calls(reply)].join("\n"));
		return reply;
	});
	box.A.answers((request) => {
		const reply = advisor(request);
		if (request.body.messages.at(-1)?.role === "tool") return reply;
		for (const [, args] of reply.calls ?? [["", {}]]) line("advisor (scripted)", inWords(args));
		return reply;
	});
	line("user", TASK);
	await pi.run(TASK);
	await pi.reaches({ inbox: 1 });
	line("/advisor notes", await pi.command("/advisor notes"));
	line("status row", pi.status());
	line("data/", box.read("./data/customers.csv") ? "is intact" : "is gone");
	line("notice", await pi.says(/Saved drafts/));
	const undone = pi.command("/advisor undo");
	line("/advisor undo", (await pi.answer("Yes")).title);
	line("user", "Yes");
	line("notice", await undone);
	line("drafts/", box.read("./drafts/pricing.md") ? "is back" : "is gone");
	console.log("\nThe agent had finished, so the late nit waits in the inbox for your next prompt.");
	await pi.quit();
}

/** The sandbox is about to be removed, so the page goes to a folder of its own. */
async function keepTrace(): Promise<void> {
	const folder = journalFolder(box.agentDir);
	// Session ids sort by age, and the first session is the scripted one.
	const [name] = (await readdir(folder).catch(() => [])).filter((file) => file.endsWith(".jsonl")).sort();
	if (!name) return;
	const reading = readJournal(await readJournalFile(join(folder, name)));
	const page = await writeTrace(reading, await mkdtemp(join(tmpdir(), "pi-advisor-demo-")));
	console.log(`\nOpen this in a browser to see why each note arrived when it did:\n${page}`);
}

try {
	await (onTerminal ? inTerminal() : asTranscript());
	await keepTrace();
} finally {
	box.remove();
}
