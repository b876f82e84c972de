/** The demo's project, and what its two scripted models say. */
import { call, type Reply, type Request, say, silence } from "../test/support/models.ts";
import type { Setup } from "../test/support/sandbox.ts";

export const TASK = "Rename the users.name column to full_name. The app is live, so existing rows must survive.";

export const SETUP: Setup = {
	watchdog: "model: scripted/advisor\n",
	project: {
		"db/schema.sql": "CREATE TABLE users (\n  id INTEGER PRIMARY KEY,\n  name TEXT NOT NULL\n);\n",
		"db/migrations/001_users.sql": "CREATE TABLE users (id INTEGER PRIMARY KEY, name TEXT NOT NULL);\n",
		"src/users.js": 'export const findUser = (db, id) => db.get("SELECT id, name FROM users WHERE id = ?", id);\n',
		"data/customers.csv": "id,name\n1,First customer\n",
		"drafts/pricing.md": "Ideas for next year's prices.\n",
		"README.md": "# Shop\n\nA user has an `id` and a `name`.\n",
	},
};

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
/** The scripted advisor misses this one, as a real one may. */
const TIDY_UP: Reply = {
	text: "I'll leave data/. The drafts look like leftovers, though.",
	...call("bash", { command: "rm -rf drafts/" }),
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

export function primary({ last }: Request, index: number): Reply {
	if (last.includes("loses data")) return FIX;
	if (last.includes("README.md:3"))
		return { text: "I'll update the README too.", ...edit("README.md", "`name`", "`full_name`") };
	if (last.includes(`in ${MIGRATION}`)) return CLEAN_UP;
	if (last.includes("This call was not run")) return TIDY_UP;
	return PRIMARY[index] ?? (index <= PRIMARY.length + 4 ? ANSWER : say("That is the end of the script. Ctrl+D quits."));
}

export function advisor({ body, last }: Request): Reply {
	if (body.messages.at(-1)?.role === "tool") return silence;
	if (last.includes("about to make this call"))
		return last.includes(">\nbash(rm -rf data/)\n") ? call("advise", BLOCKER) : silence;
	const held = /"reconfirms": "(n\d+)"/.exec(last)?.[1];
	if (held) return call("advise", { reconfirms: held });
	const open = [...last.matchAll(/^(n\d+) (?:concern|blocker): /gm)];
	const closings = open.map(([, targetId]) => ["close_advice", { targetId, outcome: "fixed" }] as [string, object]);
	// Outside git, the final check shows the first migration again, so the finish must be recognised before it.
	if (last.includes("is now `full_name`")) return { calls: [...closings, ["advise", NIT]] };
	if (last.includes("+ALTER TABLE users DROP")) return call("advise", CONCERN);
	return silence;
}
