/** Follows the variables that a command line sets, in the order and the scope that a shell gives them. */

/** What each variable may hold at one point of a line. In a value, `$NAME` is what the shell was started with. */
export type Variables = ReadonlyMap<string, readonly string[]>;

export const NO_VARIABLES: Variables = new Map();
/** Where the line does not set them, these are trusted to name a temporary folder. */
export const TEMPORARY_FOLDERS: Variables = new Map(
	["TMPDIR", "TMP", "TEMP", "RUNNER_TEMP"].map((name) => [name, ["/tmp"]]),
);
const UNKNOWN_VALUE = "$(unknown)";
/** Each assignment copies the map, so these limits keep the work linear. What lies past them is unknown. */
const MOST_VARIABLES = 32;
const MOST_VALUES = 16;
const LONGEST_JOINED_CHARS = 1024;
const LEADING_VARIABLE = /^\$(?:(\w+)|\{(\w+)(?::\?[^}]{0,80}|:-\/tmp|\[[@*]\])?\})/;
const DECLARES = /^(?:export|local|declare|typeset|readonly)$/;
const FORGETS = /^(?:read|unset|mapfile|readarray)$/;

interface Assignment {
	name: string;
	values: readonly string[];
}

/** The words that a word may turn into, as far as a variable at its start decides that. */
export function valuesOfWord(word: string, variables: Variables = NO_VARIABLES): string[] {
	const [start = "", bare, braced] = LEADING_VARIABLE.exec(word) ?? [];
	const rest = word.slice(start.length);
	const joined = (value: string): string =>
		rest !== "" && value.length + rest.length > LONGEST_JOINED_CHARS ? UNKNOWN_VALUE : value + rest;
	return variables.get(bare ?? braced ?? "")?.map(joined) ?? [word];
}

function limited(values: readonly string[]): readonly string[] {
	return values.length > 0 && values.length <= MOST_VALUES ? values : [UNKNOWN_VALUE];
}

export function assigned(variables: Variables, assignments: readonly Assignment[]): Variables {
	if (assignments.length === 0) return variables;
	const next = new Map(variables);
	for (const { name, values } of assignments) {
		if (next.size >= MOST_VARIABLES && !next.has(name) && !TEMPORARY_FOLDERS.has(name)) continue;
		next.set(name, limited(values.flatMap((value) => valuesOfWord(value, next))));
	}
	return next;
}

/** The variables after assignments that may or may not have taken effect. */
export function either(before: Variables, after: Variables): Variables {
	if (before === after) return before;
	const next = new Map(after);
	for (const [name, values] of after) {
		const earlier = before.get(name) ?? [`\${${name}}`];
		if (earlier !== values) next.set(name, limited([...new Set([...earlier, ...values])]));
	}
	return next;
}

/** An assignment in front of a program is for that program alone, so it is not among those that last. */
export function variablesAfter(
	variables: Variables,
	{ name, words, assignments }: { name: string; words: readonly string[]; assignments: readonly Assignment[] },
): Variables {
	if (name === "") return assigned(variables, assignments);
	if (FORGETS.test(name)) {
		const forgotten = words.filter((word) => /^\w+$/.test(word)).map((word) => ({ name: word, values: [] }));
		return assigned(variables, forgotten);
	}
	if (!DECLARES.test(name)) return variables;
	const declared = words.flatMap((word) => {
		const [, variable, value = ""] = /^(\w+)=(.*)$/s.exec(word) ?? [];
		return variable ? { name: variable, values: [value] } : [];
	});
	return assigned(variables, declared);
}
