/** One entry of `privacy.protectedPaths`. One that would protect nothing is refused, since its user relies on it. */
import { HOME } from "../base/paths.ts";
import { type Kind, text } from "./kinds.ts";

const FAULTS: [sign: RegExp, cause: string][] = [
	[/^!(?!\()/, "an entry cannot make an exception. List only what is to be protected"],
	[/^~[\w.-]+[/\\]/, "only your own home directory can be written with ~. Write the path out"],
	[
		/(?:^|[/\\])(?:\$[A-Z_][A-Z\d_]*(?:$|[/\\])|\$\{\w+\}|\$env:|%\w+%)/,
		"the only variable that is expanded is $HOME, at the start. Write the path out",
	],
	[/^(?!file:)[a-z][a-z\d]{1,20}:\/\//i, "it is a URL, and no path"],
	[/^\^|[^/\\]\$$/, "it looks like a regular expression. Write a glob, such as *.secret"],
	[/\n/, "it has several lines. Give each path as an item of the list"],
];

export const protectedPath: Kind<string> = {
	...text,
	label: "paths or globs",
	parse(raw) {
		const entry = text.parse(raw).replace(/^(["'])(.+)\1$/, "$2");
		const fault = FAULTS.find(([sign]) => sign.test(entry.replace(HOME, "~")));
		if (fault) throw new Error(`cannot use ${JSON.stringify(entry.slice(0, 60))}: ${fault[1]}.`);
		return entry;
	},
};
