import { expect, test } from "vitest";
import { UNKNOWN_FOLDER } from "../../src/effects/shell/folder.ts";
import { LONGEST_COMMAND_CHARS, readCommandLine } from "../../src/effects/shell/parse.ts";

test.for([
	[`a "b c" 'd'e\\ f && g || h; i &`, ["a|b c|de f", "g", "h", "i"]],
	['echo `a 1` "$(b 2)" <(c 3)', ["echo|`a 1`|$(b 2)|<(c 3)", "a|1", "b|2", "c|3"]],
	[`cat f/{a,b{1..2}}"x" '{c,d}' {"e f",g}`, ["cat|f/ax|f/b1x|f/b2x|{c,d}|e f|g"]],
	["if a; then b; else while c; do d; done; fi", ["a", "b", "c", "d"]],
	[`sudo /bin/bash -lc 'a; eval "b 1"'`, [`sudo|/bin/bash|-lc|a; eval "b 1"`, "a", "eval|b 1", "b|1"]],
	["sh <<EOF\na 1\nEOF", ["sh", "a|1"]],
	["cat <<EOF | bash\na 1\nEOF", ["cat", "bash", "a|1"]],
	["cat <<EOF\na $(b)\nEOF\ncat <<'EOF'\n$(c)\nEOF", ["cat", "b", "cat"]],
	["bash run.sh <<EOF\nit's data\nEOF", ["bash|run.sh"]],
	["a # b; c", ["a"]],
] as const)("%j runs %j", ([source, expected]) => {
	const { commands, unread } = readCommandLine(source);
	expect(commands.map(({ name, words }) => [name, ...words].join("|"))).toEqual(expected);
	expect(unread).toBeUndefined();
});

test("assignments, redirects, input, globs and loose words are kept apart", () => {
	const line = readCommandLine(`A=1 B=(2 3) a *.ts '*.js' >out <<EOF\ntext\nEOF\nfor f in x y; do b; done <in`);
	expect(line.commands).toMatchObject([
		{
			name: "a",
			words: ["*.ts", "*.js"],
			assignments: [
				{ name: "A", values: ["1"] },
				{ name: "B", values: ["2", "3"] },
			],
			redirects: [{ operator: ">", target: "out" }],
			input: ["text\n"],
		},
		{ name: "", redirects: [{ operator: "<", target: "in" }] },
		{ name: "b" },
	]);
	expect(line).toMatchObject({ globs: ["*.ts"], otherWords: ["f", "x", "y"] });
});

test("a command knows its neighbours in a pipeline", () => {
	const names = (commands: { name: string }[]) => commands.map(({ name }) => name).join("");
	const { commands } = readCommandLine("a $(x) | (b; c) | d; e");
	expect(commands.map(({ name, pipedFrom, pipedTo }) => `${names(pipedFrom)}>${name}>${names(pipedTo)}`)).toEqual([
		">a>bc",
		">x>",
		"a>b>d",
		"a>c>d",
		"bc>d>",
		">e>",
	]);
});

test.for([
	["it is not valid Bash", `echo "open`],
	["it is not valid Bash", `sh -c 'echo "open'`],
	["its braces expand too far", "echo {1..999999999}"],
	["its braces expand too far", `echo ${"{a,b}".repeat(40)}`],
	["it nests too many scripts", `${"eval ".repeat(20)}a`],
	["it nests too many scripts", `${"$(".repeat(100)}${"a ".repeat(10_000)}${")".repeat(100)}`],
	["it nests too many scripts", `${"$(".repeat(20)}${"a ".repeat(20_000)}${")".repeat(20)}`],
	["it pipes too much into a group of commands", `echo ${"a ".repeat(1000)} | (${"b;".repeat(1000)})`],
	["it has too many here-documents", "<<a ".repeat(3000)],
	["it is longer than 200000 characters", "a".repeat(LONGEST_COMMAND_CHARS + 1)],
] as const)("a line is marked unread when %s, case %#", ([reason, source]) => {
	expect(readCommandLine(source).unread).toBe(reason);
});

test.for([
	["x; cd a && x; cd ../b/; cd c; x", [undefined, "a", "a/../b/c"]],
	["cd a; cd /b; x; cd; x; cd -P -- $HOME/c; x", ["/b", "~", "~/c"]],
	["(cd a; x); x; { cd b; }; x", ["a", undefined, "b"]],
	["cd a | x; cd b & x; echo $(cd c; x); x", [undefined, undefined, "c", undefined]],
	["cd a && x | x; cd b || exit; x", ["a", "a", "a/b"]],
	["cd a; sh -c 'x; cd b; x'; x", ["a", "a/b", "a"]],
	["pushd a; pushd b; x; popd; x; popd; x; popd; x", ["a/b", "a", undefined, UNKNOWN_FOLDER]],
	['cd "$(x)"; cd a; x; cd /b; x; cd -; x', [undefined, UNKNOWN_FOLDER, "/b", UNKNOWN_FOLDER]],
	["if t; then cd a; x; else x; fi; x", ["a", undefined, UNKNOWN_FOLDER]],
	["cd a || cd b; x", [UNKNOWN_FOLDER]],
	["eval 'cd a'; x", [UNKNOWN_FOLDER]],
	["docker exec c sh -c x", [UNKNOWN_FOLDER]],
] as const)("in %j, x runs in %j", ([source, folders]) => {
	const found = readCommandLine(source).commands.filter(({ name }) => name === "x");
	expect(found.map(({ folder }) => folder)).toEqual(folders);
});

test("a script's commands follow the command that runs it", () => {
	expect(readCommandLine("sh -c 'a; b'; c").commands.map(({ name }) => name)).toEqual(["sh", "a", "b", "c"]);
});
