import { lazy } from "../../base/lazy.ts";
import { command, isSentence } from "./command.ts";

export const AUDIT_COMMAND = command({
	name: "audit",
	usage: "[session] [output]",
	about: "Review a recorded session; --model compares",
	uses: ["auditor", "core", "notices", "platform", "project", "settings"],
	// "audit the login code" is a question.
	fits: (args) => !isSentence(args) || /\.jsonl\b|(^|\s)--\w/.test(args),
	run: async (screen, args) => (await lazy(() => import("../audit/audit.ts"))).audit(screen, args),
});
