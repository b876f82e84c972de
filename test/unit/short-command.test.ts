/** The commands here are only text. Nothing runs them. */
import { expect, test } from "vitest";
import { shortCode, shortCommand } from "../../src/effects/shell/short.ts";

test("two lines of a command do not read as one command", () => {
	expect(shortCode("echo a\r\n\n  rm -rf b\n", 120)).toBe("echo a ⏎ rm -rf b");
	expect(shortCode("rm -rf \\\n  b", 120)).toBe("rm -rf b");
});

test("long code is cut, but not at the cost of a destructive end", () => {
	const padding = `echo ${"x".repeat(300)}`;
	expect(shortCode("ls -l", 120)).toBe("ls -l");
	expect(shortCode(`${padding} && ls`, 120)).toMatch(/^echo x+…$/);
	expect(shortCode(`${padding} && rm -rf data`, 120)).toMatch(/^echo x+… rm -rf data$/);
	expect(shortCode(`${padding} && rm -rf ${padding}`, 120).length).toBeLessThanOrEqual(241);
	expect(shortCode(`${padding}; rm -rf a; ${padding}; git reset --hard; ${padding}; rm b.db; ${padding}`, 120)).toMatch(
		/^echo x+… rm -rf a … git reset --hard … rm b.db$/,
	);
	expect(shortCode(`${padding.repeat(400)}; git push --force origin main; ls`, 120)).toMatch(/--force origin main$/);
	expect(shortCode(`echo ${"x".repeat(70)}; rm -rf ${"d".repeat(50)}/data; ${padding}`, 120)).toMatch(/d\/data$/);
	expect(shortCode(`${padding}\nfind . -name ${"y".repeat(200)} -delete\nls`, 120)).toMatch(/find .*y -delete$/);
	expect(shortCode(`${padding}; python - <<E\nos.system("rm -r a")\nq("DROP TABLE b")\nE`, 120)).toMatch(
		/rm -r a.*DROP TABLE b/,
	);
	expect(shortCode(JSON.stringify({ command: `${padding}\nrm -r a\nls` }), 120)).toMatch(/… rm -r a$/);
	expect(shortCode(`${padding}; echo flushall | redis-cli`, 120)).toMatch(/\[includes dropping or emptying data\]$/);
	const many = Array.from({ length: 25 }, (_, index) => `rm -rf d${index}`).join("; ");
	expect(shortCode(`${padding}; ${many}`, 120)).toMatch(/rm -rf d19 \[and 5 more destructive parts\]$/);
});

const cd = "cd /Users/someone/workspaces/a-rather-long-name/packages/coding-agent";
const message = "Explain at some length why the change was needed, and what it does. ".repeat(3);
const padding = `echo ${"x".repeat(300)}`;

test.for([
	[
		`${cd} && git add -A && git commit -m "${message}" && git push origin main`,
		/^cd …\/coding-agent && git add -A && git commit -m "Explain.*… && git push origin main$/,
	],
	[
		`${cd} && git commit -m "$(cat <<'E'\n${message}\nE\n)" --no-verify || git push`,
		/git commit .*--no-verify \|\| git push$/,
	],
	[`${cd} && TOKEN=[REDACTED] A=${"a".repeat(90)} timeout 60 npm run build | tail`, /timeout 60 npm run build/],
	[`git -C pushed/${"d".repeat(200)} push`, /^git -C pushed.*… push$/],
	[
		`cat > a.py <<'E'\n${message}\nE\npython -m pytest tests`,
		/^cat > a.py <<'E' ⏎ Explain.* ⏎ python -m pytest tests$/,
	],
	[`echo "${message}" >> notes.md`, /^echo "Explain.*… >> notes.md$/],
	[`sed -i 's/${message}/b/' src/a.ts`, /^sed -i 's.*… src\/a.ts$/],
	[`bash -c '${padding} && git push'`, /^bash -c .*… && git push'$/],
	[`ssh host '${padding}; systemctl restart app'`, /^ssh host .*; systemctl restart app'$/],
	[`${padding}; g"i"t push`, /\[runs git push\]$/],
	[`${padding} "[REDACTED] && git push`, /git push$/],
	[
		`${padding}; rm -rf a; ${padding}; git reset --hard; ${padding}; rm b.db`,
		/; rm -rf a; .*; git reset --hard; .*; rm b.db$/,
	],
	[`${padding}; python - <<E\n${message}\nos.system("rm -r a")\nq("DROP TABLE b")\nE`, /rm -r a.*DROP TABLE b/],
	[`${padding}; echo flushall | redis-cli`, /\| redis-cli \[includes dropping or emptying data\]$/],
] as const)("a long command names what acts in it, case %#", ([command, expected]) => {
	const line = shortCommand(command, 120);
	expect(line).toMatch(expected);
	expect(line.replace(/ \[(?:runs|includes) .*/, "").length).toBeLessThanOrEqual(120);
});

test("a command that fits is shown as it is", () => {
	expect(shortCommand("cd /a/b && ls\nrm c", 120)).toBe("cd /a/b && ls ⏎ rm c");
});

test("what is not named is counted", () => {
	const many = Array.from({ length: 50 }, (_, index) => `tool${index} a`).join("; ");
	expect(shortCommand(many, 120)).toMatch(/tool19 … \[and 30 more commands\]$/);
});

test.for([shortCommand, shortCode])("overlapping commands hide no deletion after them, case %#", (shorten) => {
	expect(shorten(`${"find -exec ".repeat(1000)}; rm -rf data`, 120)).toContain("rm -rf data");
});
