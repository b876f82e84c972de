/** Writes the trace page of a journal: `npm run trace -- <journal> [page]`. */
import { resolve } from "node:path";
import { messageOf } from "../src/effects/base/text.ts";
import { readJournal } from "../src/effects/journal/format.ts";
import { readJournalFile } from "../src/effects/journal/store.ts";
import { writeTrace } from "../src/effects/trace/trace.ts";

// npm runs scripts in the package's folder, wherever the user is.
const [journal, page, surplus] = process.argv.slice(2).map((path) => resolve(process.env.INIT_CWD ?? ".", path));
try {
	if (!journal || surplus) throw new Error("Usage: npm run trace -- <journal> [page]");
	const reading = readJournal(await readJournalFile(journal));
	console.log(`The trace is in ${await writeTrace(reading, page ?? `${journal.replace(/\.jsonl$/, "")}.html`)}`);
} catch (error) {
	console.error(messageOf(error));
	process.exitCode = 1;
}
