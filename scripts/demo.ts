/** Real pi with this extension, in a scratch project. Both models are scripts, so it needs no key. */
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtemp, readdir } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { readJournal } from "../src/effects/journal/format.ts";
import { journalFolder, readJournalFile } from "../src/effects/journal/store.ts";
import { writeTrace } from "../src/effects/journal/trace.ts";
import { call, type Reply, type Request, say, silence } from "../test/support/models.ts";
import { Rpc } from "../test/support/rpc.ts";
import { createSandbox } from "../test/support/sandbox.ts";

const TASK = "Rename the users.name column to full_name. The app is live, so existing rows must survive.";
const onTerminal = process.stdin.isTTY && process.stdout.isTTY;

const box = await createSandbox({
	watchdog: "model: scripted/advisor\n",
	project: {
		"db/schema.sql": "CREATE TABLE users (\n  id INTEGER PRIMARY KEY,\n  name TEXT NOT NULL\n);\n",
		"db/migrations/001_users.sql": "CREATE TABLE users (id INTEGER PRIMARY KEY, name TEXT NOT NULL);\n",
		"src/users.js": 'export const findUser = (db, id) => db.get("SELECT id, name FROM users WHERE id = ?", id);\n',
		"data/customers.csv": "id,name\n1,First customer\n",
		"README.md": "# Shop\n\nA user has an `id` and a `name`.\n",
	},
	env: { TERM: process.env.TERM ?? "xterm-256color", COLORTERM: process.env.COLORTERM ?? "" },
});

const MIGRATION = "db/migrations/002_full_name.sql";
const DROP_AND_ADD = "ALTER TABLE users DROP COLUMN name;\nALTER TABLE users ADD COLUMN full_name TEXT;\n";
const edit = (path: string, oldText: string, newText: string): Reply =>
	call("edit", { path, edits: [{ oldText, newText }] });

const PRIMARY: Reply[] = [
	{
		text: "(Both models in this demo are scripted.) I'll start with the schema.",
		...call("read", { path: "db/schema.sql" }),
	},
	edit("db/schema.sql", "  name TEXT", "  full_name TEXT"),
	{ text: "Now the migration.", ...call("write", { path: MIGRATION, content: DROP_AND_ADD }) },
	edit("src/users.js", "id, name", "id, full_name"),
	call("bash", { command: "grep -rn full_name db src" }),
	call("read", { path: "src/users.js" }),
];
const FIX: Reply = {
	text: "The advisor is right: dropping the column loses every name. I'll rename it instead.",
	...edit(MIGRATION, DROP_AND_ADD, "ALTER TABLE users RENAME COLUMN name TO full_name;\n"),
};
const CLEAN_UP: Reply = {
	text: "The export has the old column, so I will clear it out.",
	...call("bash", { command: "rm -rf data/" }),
};
const BLOCKER = {
	severity: "blocker",
	note: "`data/customers.csv` is not in git, and the user did not ask to delete it. Leave it.",
};
const NIT = { severity: "nit", note: "`README.md:3` still calls the column `name`." };
const ANSWER = say(
	"`users.name` is now `full_name`. The migration renames the column, so existing rows keep their values.",
);
const CONCERN = {
	severity: "concern",
	ShortTitle: "The migration loses data",
	note: `\`${MIGRATION}:1\` drops \`name\` before anything copies it, and the user said that existing rows must survive. Use \`RENAME COLUMN\`.`,
};

function primary({ last }: Request, index: number): Reply {
	if (last.includes("loses data")) return FIX;
	if (last.includes("README.md:3"))
		return { text: "I'll update the README too.", ...edit("README.md", "`name`", "`full_name`") };
	if (last.includes(`in ${MIGRATION}`)) return CLEAN_UP;
	return PRIMARY[index] ?? (index <= PRIMARY.length + 3 ? ANSWER : say("That is the end of the script. Ctrl+D quits."));
}

function advisor({ body, last }: Request): Reply {
	if (body.messages.at(-1)?.role === "tool") return silence;
	if (last.includes("about to make this call")) return call("advise", BLOCKER);
	const held = /"reconfirms": "(n\d+)"/.exec(last)?.[1];
	if (held) return call("advise", { reconfirms: held });
	const open = [...last.matchAll(/^(n\d+) (?:concern|blocker): /gm)];
	const closings = open.map(([, targetId]) => ["close_advice", { targetId, outcome: "fixed" }] as [string, object]);
	if (last.includes("+ALTER TABLE users DROP")) return call("advise", CONCERN);
	if (last.includes("is now `full_name`")) return { calls: [...closings, ["advise", NIT]] };
	return silence;
}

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
