/** The names under which people, editors and tools keep a copy of a file. */

/** Each finds one mark, so `.env.bak.2` takes two rounds. */
const MARKS = [
	// Editors: `x~`, `x.~2~`, `#x#`, `.#x`, and vim's `.x.swp`, which adds no second dot to a name that has one.
	/(?:\.~\d{1,4})?~$/,
	/^#(.+)#$/,
	/^\.#/,
	/^\.(.+)\.(?:sw[a-p]|un~)$/,
	/\.(?:sw[a-p]|un~)$/,
	// A word, a number or a date, at the end or before the extension.
	/[._ -](?:bac?k|bkp?|backup|orig|original|old|new|saved?|prev|previous|copy|te?mp|rej|base|local|remote)$/i,
	/[._ -](?:bak|bkp?|backup|orig|original|old|saved?|prev|copy)\d{0,14}(?=\.\w{1,10}$)/i,
	/[._ -]\d[\d:TZ]{0,24}(?=(?:\.\w{1,10})?$)/,
	/\.(?:dpkg-(?:old|new|dist)|rpm(?:save|new|orig)|pac(?:save|new))$/,
	// File managers: `x (1).json`, `x - Copy.json` and `Copy of x`.
	/ ?\((?:\d{1,4}|(?:another )?copy(?: \d{1,4})?)\)| - copy|^copy of /i,
	// `sed -ibak` glues its suffix on. BSD's sed takes the `-e` or `''` after `-i` for one.
	/(?<=\.\w{1,20})(?:bak|backup|orig|old|\d{1,14}|-e|''|"")$/i,
];
const MOST_NAMES = 40;

/** The name itself, and then every name of which it could be a copy. */
export function originalsOf(name: string): string[] {
	const names = new Set([name]);
	for (const copy of names) {
		if (names.size >= MOST_NAMES) break;
		for (const mark of MARKS) {
			const original = copy.replace(mark, (_mark, inner: unknown) => (typeof inner === "string" ? inner : ""));
			if (original) names.add(original);
		}
	}
	return [...names];
}
