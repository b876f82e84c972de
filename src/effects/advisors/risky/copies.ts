/** The rescue copy of a risky call, as far as the call is concerned. `tree/rescue/` is the store. */
import { join } from "node:path";
import { lazy } from "../../base/lazy.ts";
import { type Protection, protectedBy } from "../../base/protected.ts";
import type { Settings } from "../../config/settings.ts";
import type { Ports } from "../../ports.ts";
import type { Call } from "../../transcript/call.ts";
import { shownSubject } from "../../transcript/call-blocks.ts";
import type { Stakes } from "../../tree/loss.ts";
import type { RescueStore } from "../../tree/rescue/store.ts";
import { type Rescue, shortened } from "./words.ts";

const COMMAND_CHARS = 150;
/** For finding the targets. It ends before the weighing's own limit does. */
const LONGEST_LOOK_MS = 2800;

type Needs = Pick<Ports, "project"> & { settings: Settings };

export function protectionOf({ config }: Settings): Protection {
	return protectedBy(config.values["privacy.protectedPaths"], config.root);
}

export async function storeOf(settings: Settings): Promise<RescueStore> {
	const { openRescueStore } = await lazy(() => import("../../tree/rescue/store.ts"));
	return openRescueStore({
		agentDir: settings.agentDir,
		root: settings.config.root,
		isProtected: protectionOf(settings),
	});
}

async function stakesOf({ project, settings }: Needs, call: Call, signal: AbortSignal): Promise<Stakes> {
	const { listStakes } = await lazy(() => import("../../tree/loss.ts"));
	return listStakes(call, { project, cwd: project.cwd(), root: settings.config.root }, signal);
}

/** A copy outlives its session, so its command is redacted whatever `privacy.redact` says. */
async function storedCommand(call: Call, settings: Settings): Promise<string> {
	const { redactAll } = await lazy(() => import("../../model/redact.ts"));
	const [subject = ""] = await redactAll([shownSubject(call, protectionOf(settings))]);
	return shortened(call, subject, COMMAND_CHARS);
}

/** The targets are listed afresh, because files may have come since the call was weighed. */
export async function rescue(needs: Needs, call: Call, signal: AbortSignal): Promise<Rescue> {
	const clock = AbortSignal.timeout(LONGEST_LOOK_MS);
	const { paths, commits, unreached } = await stakesOf(needs, call, AbortSignal.any([signal, clock]));
	const isCutShort = clock.aborted;
	// What could not be listed in time may well be in the project.
	const left = isCutShort ? { unsaved: unreached, unreached: [] } : { unsaved: [], unreached };
	if (paths.length + commits.length === 0) return { ...left, fellShort: isCutShort };
	const [store, command] = await Promise.all([storeOf(needs.settings), storedCommand(call, needs.settings)]);
	const { copy, unsaved, fellShort } = await store.save({ command, paths, commits }, signal);
	return {
		copy,
		unsaved: [...unsaved, ...left.unsaved],
		unreached: left.unreached,
		fellShort: fellShort || isCutShort,
	};
}

/** A phrase is a name with its cause in brackets. Either may hold brackets too, and a name that was cut cannot be judged. */
function withoutProtectedName(phrase: string, settings: Settings): string {
	const isProtected = protectionOf(settings);
	const names = [...phrase.matchAll(/ \(/g)].map(({ index }) => phrase.slice(0, index));
	const hidden = names.findLast((name) => name.endsWith("…") || isProtected(join(settings.config.root, name)));
	return hidden === undefined ? phrase : `a file${phrase.slice(hidden.length)}`;
}

/** What a copy would have to leave out, for the review. It gives nothing if that cannot be found out in time. */
export async function forecast(needs: Needs, call: Call, signal: AbortSignal): Promise<string[]> {
	const limit = AbortSignal.any([signal, AbortSignal.timeout(LONGEST_LOOK_MS)]);
	const { paths } = await stakesOf(needs, call, limit);
	if (paths.length === 0) return [];
	const short = await (await storeOf(needs.settings)).measure(paths, limit);
	return limit.aborted ? [] : short.map((phrase) => withoutProtectedName(phrase, needs.settings));
}
