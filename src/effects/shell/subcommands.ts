/** Finds a program's subcommands among its options, as `compose down` in `docker compose --env-file x down -v`. */

const DEEPEST_SUBCOMMAND = 3;
const MOST_OPERANDS = 16;
const MOST_READINGS = 64;
const LONGEST_SUBCOMMAND_CHARS = 60;

export interface Subcommands {
	/** With spaces between them. */
	text: string;
	/** Where the first one stands among the words. */
	at: number;
}

/**
 * Only the program knows which of its options take a value, so a word after an option is read both ways. `valued`
 * names the options that are known to take one.
 */
export function subcommandsOf(words: readonly string[], valued: RegExp): Subcommands[] {
	const readings: Subcommands[] = [];
	let open: { chosen: string[]; at: number }[] = [{ chosen: [], at: 0 }];
	let operands = 0;
	for (const [at, word] of words.entries()) {
		const before = words[at - 1] ?? "";
		if (/^[-+]/.test(word) || valued.test(before)) continue;
		if (open.length === 0 || operands++ >= MOST_OPERANDS || readings.length >= MOST_READINGS) break;
		const longer = open.map((reading) => ({
			chosen: [...reading.chosen, word.slice(0, LONGEST_SUBCOMMAND_CHARS)],
			at: reading.chosen.length === 0 ? at : reading.at,
		}));
		readings.push(...longer.map(({ chosen, at }) => ({ text: chosen.join(" "), at })));
		const mayBeValue = /^-[^=]+$/.test(before) && before !== "--";
		open = [...(mayBeValue ? open : []), ...longer.filter(({ chosen }) => chosen.length < DEEPEST_SUBCOMMAND)];
	}
	return readings;
}
