/** The sessions that test the charts, each with the reducer's own records beside the journal that it leaves. */
import * as fc from "fast-check";
import { chartsHash } from "../../src/effects/journal/charts-hash.ts";
import { checkpointLine, eventLine, readJournal, toText } from "../../src/effects/journal/format.ts";
import { pageData } from "../../src/effects/trace/page-data.ts";
import { scripts, simulate } from "../charts/simulate.ts";
import { RARE_SESSIONS } from "./rare-sessions.ts";

/** SEED and RUNS look further than the suite does. */
const PARAMETERS = { seed: Number(process.env.SEED ?? 1), numRuns: Number(process.env.RUNS ?? 150) };
const SEGMENT = 60;
const charts = chartsHash();

const played = [...(await fc.sample(scripts, PARAMETERS)).map(simulate), ...RARE_SESSIONS];

/** Every other journal has lost its first segment, as a rotated one has. */
export const sessions = played.map(({ log: all, state }, number) => {
	const changes = all.filter((record) => record.state !== record.before);
	const log = number % 2 && changes.length > SEGMENT ? changes.slice(SEGMENT) : changes;
	const lines = log.flatMap((record, at) => [
		...(at % SEGMENT === 0 ? [checkpointLine(record.before, at, charts)] : []),
		eventLine(record, at),
	]);
	const reading = readJournal(toText(lines));
	return { number, log, whole: changes, state, reading, page: pageData(reading) };
});
