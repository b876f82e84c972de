/** Accepts a change of behaviour: rewrites the named journals, or every fixture, with what the charts do now. */
import { readFileSync, writeFileSync } from "node:fs";
import { readJournal } from "../src/effects/journal/format.ts";
import { describeReplay, replay } from "../src/effects/trace/replay.ts";
import { BEHAVIOUR, fixturePaths, rerecord } from "./regression.ts";

const named = process.argv.slice(2);
for (const path of named.length > 0 ? named : fixturePaths()) {
	const reading = readJournal(readFileSync(path, "utf8"));
	console.log(`${path}\n${describeReplay(replay(reading, BEHAVIOUR))}`);
	if (reading.segments.length > 0 && reading.damage.length === 0) writeFileSync(path, rerecord(reading));
	else {
		console.error("It is left as it is, since rewriting would lose what could not be read.");
		process.exitCode = 1;
	}
}
