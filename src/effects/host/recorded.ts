/** A recorded session as a host. Its branch grows as it is played, its agent hears nothing, and its project has no files. */
import { randomUUID } from "node:crypto";
import type { Note } from "../../machines/vocabulary.ts";
import type { Recording } from "../advisors/audit/audit.ts";
import type { Core, Ports } from "../ports.ts";

export interface RecordedHost extends Pick<Ports, "branch" | "primary" | "project" | "platform"> {
	reveal(entries: number): void;
}

export function recordedHost(
	{ entries, cwd }: Recording,
	live: Pick<Ports, "project" | "platform">,
	dispatch: Core["dispatch"],
): RecordedHost {
	const id = randomUUID();
	let revealed = 0;
	const ignore = (): void => {};
	const receive = (notes: Note[]): void =>
		void dispatch({ type: "receipts.checked", found: notes.map((note) => note.id), conclusive: false });
	return {
		reveal(count) {
			revealed = count;
		},
		branch: {
			getLeafId: () => entries[revealed - 1]?.id ?? null,
			getEntry: (position) => entries[Number(position)],
			entries: () => entries.slice(0, revealed),
			sessionId: () => id,
			isStored: () => false,
			saveSnapshot: ignore,
		},
		primary: {
			deliver: ({ notes }) => receive(notes),
			recordRefusal: (note) => receive([note]),
			recordPass: ignore,
			unstoredReply: () => "",
			showStopReceipt: ignore,
			abort: ignore,
			hold: ignore,
			release: ignore,
			released: async () => {},
			setModel: async () => false,
			setThinking: ignore,
		},
		project: {
			cwd: () => cwd,
			trust: () => "distrusted",
			// Another project's rules are not the ones that this agent worked under.
			contextFiles: () => (cwd === live.project.cwd() ? live.project.contextFiles() : []),
			createTool() {
				throw new Error("A recorded session has no files.");
			},
			exec: async () => ({ code: 128, stdout: "", stderr: "not a git repository" }),
		},
		platform: { ...live.platform, isHeadless: () => false, isSubagent: () => false },
	};
}
