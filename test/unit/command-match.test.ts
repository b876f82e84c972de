/** The commands here are only text. Nothing runs them. */
import { expect, test } from "vitest";
import { everyProgramMatches, someProgramMatches } from "../../src/effects/shell/match.ts";
import { readCommandLine } from "../../src/effects/shell/parse.ts";
import { OWN_LABEL, riskOf } from "../../src/effects/shell/risk.ts";

const some = (command: string, patterns = ["git push"]) => someProgramMatches(readCommandLine(command), patterns);

test.for([
	"A=1 git push",
	"/usr/bin/git push",
	"git.exe push",
	"env git push",
	"sudo -u me timeout 5 git push",
	"git -C x push",
	"git --no-pager -c a=b --git-dir=x push origin",
	"sh -c 'git push'",
	`"git" pu's'h`,
	"\\git \\\n push",
	"git {push,origin}",
	"if true; then git push; fi",
	"ssh host 'cd a && git push'",
	"find . -exec git push ';'",
	`python -c 'os.system("git push")'`,
])("%j is a push to a deny list and to the risky commands", (command) => {
	expect(some(command)).toBe("yes");
	expect(riskOf(command, ["git push"])).toBe(OWN_LABEL);
});

test.for([
	"git pull",
	"git pushy",
	"echo git push",
	"git commit -m push",
	'git -C "$dir" status',
	"git log $a",
	"$HOME/bin/ls",
	"[ -f a ] && ls *",
])("%j is no push", (command) => expect(some(command)).toBe("no"));

test.for([
	"$git push",
	"git $verb",
	"git -C x $verb",
	"git pu*",
	"$(which git) push",
	'eval "$a"',
	"echo push | xargs git",
	"cat a | sh",
	'echo "open',
])("%j may be a push", (command) => {
	expect(some(command)).toBe("unknown");
	expect(some(command, [])).toBe("no");
});

test("a pattern may hold quotes, a variable or a script", () => {
	expect(some("git commit -m 'a b'", ['git commit -m "a b"'])).toBe("yes");
	expect(some("ENV=prod make", ["ENV=prod make"])).toBe("yes");
	expect(some("bash -e tools/deploy.sh now", ["./deploy.sh *"])).toBe("yes");
});

test.for([
	["cd a && timeout 60 npm test 2>&1 | tail -3", true],
	["npx vitest run >/dev/null", true],
	["CI=1 make", true],
	["ls | xargs tail", true],
	["npm test; rm a", false],
	["npm test $(rm a)", false],
	["npm test > a", false],
	["ls | xargs rm", false],
	["find . -exec rm {} +", false],
	["sudo npm test", false],
	["./timeout 5 npm test", false],
	["PATH=. npm test", false],
	["PATH=.; npm test", false],
	['npm test "open', false],
] as const)("every program of %j matches: %s", ([command, expected]) => {
	const patterns = ["npm test", "tail", "ls", "xargs", "find", "npx vitest", "CI=1 make"];
	expect(everyProgramMatches(readCommandLine(command), patterns)).toBe(expected);
});
