/** Passwords on command lines. `-p` is a port or a path to most programs, so a flag counts only after its own program. */
import type { Range } from "./readings.ts";

/** A program, and what stands just before its password. */
const PROGRAMS: [name: RegExp, flag: RegExp][] = [
	[/mysql(?:dump|admin|import|check|show|sh)?|mariadb(?:-dump|-admin)?|7z[az]?|unrar|rar/, /\s-p|\s--password /],
	[/sshpass/, /^ -p ?/],
	[/(?:docker|podman|nerdctl|skopeo|oras|registry|az|oc|cf) login/, /\s(?:-p|--password) /],
	[/mongo(?:sh|dump|restore|export|import)?|cqlsh/, /\s(?:-p|--password) /],
	[/(?:redis|valkey)-cli/, /\s(?:-a|--pass) /],
	[/sqlcmd|bcp|zip|unzip|mosquitto_[ps]ub|ipmitool/, /\s-P /],
	[/ldap(?:search|add|modify|delete|passwd|whoami)/, /\s-w /],
	[/openssl/, /\spass:|\s-k /],
	[/keytool|jarsigner/, /\s-(?:src|dest)?(?:store|key)pass /],
	[/gpg2?|wget|svn|psql|twine|clickhouse-client/, /\s--pass(?:phrase|word) /],
	[/htpasswd/, /^ -[a-zA-Z]{0,4}b[a-zA-Z]{0,4} \S{1,200} \S{1,100} /],
	[/smbclient|rpcclient/, /\s-U ?[^\s%]{1,100}%/],
];

/** A command's arguments, which end at a line's end or at a shell's operator. */
const ARGUMENTS = /^(?:"[^"\n]{0,200}"|'[^'\n]{0,200}'|\\\n|[^\n;|&"']){0,400}/;
const VALUE = /^(?:"([^"\n]+)"|'([^'\n]+)'|([^\s"'`\\]+))/d;
/** A variable, a placeholder, another flag or a mapping of ports. */
const NO_PASSWORD = /^[$<{[-]|^[\d.]+:[\d:]+$/;
const LONGEST_COMMAND_CHARS = 1000;

/** One scan finds them all. Its groups are in the order of `PROGRAMS`. */
const ANY_PROGRAM = new RegExp(`\\b(?<![.-])(?:${PROGRAMS.map(([name]) => `(${name.source})`).join("|")})(?= )`, "g");

export function passwordArguments(content: string): Range[] {
	return [...content.matchAll(ANY_PROGRAM)].flatMap((program): Range[] => {
		const [, flag] = PROGRAMS[program.slice(1).findIndex(Boolean)] ?? [];
		const from = program.index + program[0].length;
		const [args = ""] = ARGUMENTS.exec(content.slice(from, from + LONGEST_COMMAND_CHARS)) ?? [];
		const found = flag?.exec(args);
		if (!found) return [];
		const at = found.index + found[0].length;
		const [first, last] = VALUE.exec(args.slice(at))?.indices?.findLast(Boolean) ?? [0, 0];
		const value = args.slice(at + first, at + last);
		return value.length < 3 || NO_PASSWORD.test(value) ? [] : [[from + at + first, from + at + last]];
	});
}
