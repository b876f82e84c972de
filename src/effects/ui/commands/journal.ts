/** Commands that read the journal. */
import type { Command } from "./command.ts";

export const JOURNAL_COMMANDS: Command[] = [];
