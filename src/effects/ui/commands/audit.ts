import { lazy } from "../../base/lazy.ts";
import type { AuditNeeds } from "../audit/audit.ts";
import { type Command, isSentence } from "./command.ts";

export const AUDIT_COMMAND: Command<AuditNeeds> = {
	name: "audit",
	usage: "[session] [output]",
	about: "Review a recorded session; --model compares",
	// "audit the login code" is a question.
	fits: (args) => !isSentence(args) || /\.jsonl\b|(^|\s)--\w/.test(args),
	run: async (screen, args) => (await lazy(() => import("../audit/audit.ts"))).audit(screen, args),
};
