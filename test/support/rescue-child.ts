/** Saves or restores in a process of its own, which a test can kill, limit, or run as another user. */
import { openRescueStore } from "../../src/effects/tree/rescue/store.ts";

const { options, paths, id, overwrite = [], uid } = JSON.parse(process.argv[2]);
if (uid !== undefined) process.setuid(uid);
const store = openRescueStore({ ...options, isProtected: () => false });
const result = id
	? await store.restore(id, { overwrite })
	: await store.save({ command: "rm", paths, commits: [] }, new AbortController().signal);
console.log(JSON.stringify(result));
