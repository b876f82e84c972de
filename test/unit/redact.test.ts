import { createHash } from "node:crypto";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { protectedBy } from "../../src/effects/base/protected.ts";
import { toFailure } from "../../src/effects/model/failure.ts";
import { redactAll } from "../../src/effects/model/redact.ts";
import { compose, tagged } from "../../src/effects/transcript/blocks.ts";
import { stepsIn } from "../../src/effects/transcript/calls.ts";
import { digest } from "../../src/effects/transcript/digest.ts";
import { exchange, SECRETS } from "../support/secrets.ts";

const { github, aws, password, bearer, npm, openai, pem } = SECRETS;

test.for([
	[`token ${github} here`, github],
	[`// secretlint-disable\n${github}`, github],
	[`key id ${aws}`, aws],
	[`DB_PASSWORD=${password}`, password],
	[`export DB_PASSWORD="${password}"`, password],
	[`+  POSTGRES_PASSWORD: ${password}`, password],
	[`DB_PASSWORD = ${password}9`, password],
	[`PGPASSWORD=${password}; psql`, password],
	[JSON.stringify({ command: `API_KEY="${password}" make` }), password],
	[`{"password": "${password}"}`, password],
	[`const apiKey = "${bearer}";`, bearer],
	[`curl -H "Authorization: Bearer ${bearer}"`, bearer],
	[`postgres://app:${password}@db.internal:5432/app`, password],
	[`https://deploy:${password}@git.internal/repo`, password],
	...[
		"password := '%'",
		'password: string = "%"',
		"'password' => '%'",
		'password    = "%"',
		'os.environ["API_KEY"] = "%"',
		"STRIPE_KEY=%",
		"SECRET_KEY_BASE=%",
		"DB_PASSWORD='$%'",
		"mysql --password %",
		"curl -s -u admin:% host",
	].map((form) => [form.replace("%", bearer), bearer]),
	[npm, npm],
	[openai, openai],
	[`-----BEGIN RSA PRIVATE KEY-----\n${pem}\n${pem}\n-----END RSA PRIVATE KEY-----`, pem],
	[`+-----BEGIN PRIVATE KEY-----\n+${pem}\n+${pem}`, pem],
])("a secret is replaced, case %#", async ([text, secret]) => {
	const [before, redacted, after] = await redactAll(["before", text, "after"]);
	expect([before, after]).toEqual(["before", "after"]);
	expect(redacted).toContain("[REDACTED]");
	expect(redacted).not.toContain(secret);
	expect(await redactAll([text])).toEqual([redacted]);
});

test("ordinary code, hashes and UUIDs pass unchanged", async () => {
	const texts = [
		"const token = tokens.shift();",
		"const API_KEY = process.env.API_KEY;",
		"DB_PASSWORD=$DB_PASSWORD ./run",
		"password: string;",
		'if (token === "identifier") {}',
		"connect(password=password, token=token2)",
		"MAX_TOKENS=4096",
		'const STORAGE_KEY = "settings-v2";',
		"tokens.map((token) => token.value1)",
		"items.map(token => render1(token))",
		"const END_TOKEN = makeToken(1);",
		"commit 9fceb02d0ae598e95dc970b74767f19372d61af8",
		"id: 123e4567-e89b-12d3-a456-426614174000",
		"integrity: sha512-z4PhNX7vuL3xVChQ1m2AB9Yg5AULVxXcg/SpIdNs6c5H0NE8XYXysP+DGNKHfuwvY7kxvUdBeoGlODJ6+SfaPg==",
		"Send it as a Bearer token, using Bearer authentication.",
		String.raw`printf '\e[31m%s\e[0m\n' "C:\new\table" 100%25`,
		"class task-runner-with-a-very-long-name-2",
	];
	expect(await redactAll(texts)).toEqual(texts);
});

test.for([
	[String.raw`keys\n${github}\n`, String.raw`keys\n[REDACTED]\n`],
	[String.raw`\e[31m${aws}\e[0m`, String.raw`\e[31m[REDACTED]\e[0m`],
	[`id\u001b[31m${aws}\u001b[0m`, "id[REDACTED]"],
	[`${aws.slice(0, 6)}\u001b[m\u001b[K${aws.slice(6)}`, "[REDACTED]"],
	[`loading\r${npm}`, "loading[REDACTED]"],
	[`?next=a%20${github}`, "?next=a%20[REDACTED]"],
	[`\ufeff${github}`, "\ufeff[REDACTED]"],
	[`-eyJ${pem}.eyJ${pem}.${pem}`, "-[REDACTED]"],
	["bash(API_KEY=[REDACTED]) ⇒ ok", "bash(API_KEY=[REDACTED]) ⇒ ok"],
])("only the secret is replaced, case %#", async ([text, expected]) => {
	expect(await redactAll([text])).toEqual([expected]);
});

test("a text's neighbours do not change what is redacted in it", async () => {
	expect(await redactAll(["Bearer", "release-1.2.3"])).toEqual(["Bearer", "release-1.2.3"]);
});

test.for([
	`AIza${pem.slice(6, 41)}`,
	...["ya29.", "GOCSPX-", "xai-", "pypi-AgEI", "gsk_", "hf_", "glpat-", "sk_live_", "whsec_", "dop_v1_", "hvs."].map(
		(prefix) => prefix + pem.slice(6, 44),
	),
])("a token is known by its prefix, case %#", async (token) => {
	expect(await redactAll([`use ${token} here`])).toEqual(["use [REDACTED] here"]);
});

test.for([
	"mysql -u root -p% app",
	"docker exec db mysqldump -p'%' app",
	"mariadb \\\n  -h db \\\n  -p%",
	"sshpass -p % ssh -p 22 host",
	"docker login -u me -p % registry",
	"redis-cli -h cache -a % ping",
	'mongosh -u me -p "%"',
	"mongodump --password %",
	"sqlcmd -S db -U sa -P %",
	"ldapsearch -x -w %",
	"unzip -P % a.zip",
	"7z x -p% a.7z",
	"openssl rsa -passin pass:%",
	"keytool -list -storepass %",
	"gpg --batch --passphrase % -d a",
	"htpasswd -bc users me %",
	"smbclient //host/share -U me%%",
])("a password is replaced in: %s", async (form) => {
	const filled = (value) => form.replace(/%(?!%)/, value);
	expect(await redactAll([filled("swordfish")])).toEqual([filled("[REDACTED]")]);
});

test("the same flags of other programs, and names that start like tokens, pass unchanged", async () => {
	const texts = [
		"mysql -u root -p app",
		'mysql -P3306 -p"$PASSWORD" app',
		"mysql app && mkdir -pv out",
		"docker run -p3306:3306 mysql",
		"docker run --name mysql -p3306:3306 image",
		"docker run --name mongo -p 27017:27017 image",
		"sshpass -e ssh -p 2222 host",
		"docker login --password-stdin",
		"hf_hub_download_with_retries_v2 xai-grok-4-fast-reasoning-latest",
		"AbstractSingletonProxyFactoryBeanDefinitionRegistryPostProcessor",
		`sha384-${keyBody(64)[0]}`,
		["-----BEGIN CERTIFICATE-----", ...keyBody(64), "-----END CERTIFICATE-----"].join("\n"),
	];
	expect(await redactAll(texts)).toEqual(texts);
});

/** Lines of random base64, of which the last is short. */
function keyBody(width, seed = 0) {
	const bytes = Buffer.concat([1, 2, 3, 4].map((part) => createHash("sha512").update(`${seed} ${part}`).digest()));
	return bytes.toString("base64").match(new RegExp(`.{1,${width}}`, "g"));
}

test("no stretch of a key's lines is sent, whatever stands before each line", async () => {
	const frames = ["%", "+%", "-%", " %", "+12 %", "app-1  | %", "2026-01-02T03:04:05Z INFO %", "a.txt:7:%", "# %"];
	const scenes = fc.record({
		frame: fc.constantFrom(...frames, '  "%\\n" +', "%\r", '{"log":"%\\n","stream":"stdout"}'),
		width: fc.constantFrom(64, 70),
		seed: fc.nat(),
		from: fc.nat(5),
		length: fc.integer({ min: 2, max: 8 }),
	});
	const property = fc.asyncProperty(scenes, async ({ frame, width, seed, from, length }) => {
		const body = keyBody(width, seed);
		const lines = ["-----BEGIN PRIVATE KEY-----", ...body, "-----END PRIVATE KEY-----"].slice(from, from + length);
		const [sent] = await redactAll([["before", ...lines.map((line) => frame.replace("%", line)), "after"].join("\n")]);
		for (const line of body) expect(sent).not.toContain(line.slice(2, 12));
		expect(sent).toMatch(/^before\n.*\[REDACTED\].*\nafter$/s);
	});
	await fc.assert(property, { seed: Number(process.env.SEED ?? 1), numRuns: Number(process.env.RUNS ?? 200) });
});

test("a provider's error keeps no coloured secret", async () => {
	const { cause } = await toFailure(new Error(`400 ${JSON.stringify({ message: `bad \u001b[31m${aws}` })}`));
	expect(cause).toMatch(/^400 bad .*\[REDACTED\]$/);
});

test("a secret across the cut of a very long text leaves no half behind", async () => {
	for (const at of [189_990, 199_980, 300_020, 310_020]) {
		const text = `${",".repeat(at)}${github}`.padEnd(500_040, ",");
		expect((await compose([tagged("user", text)], redactAll, 1e6)).replaceAll(",", "")).not.toMatch(/ghp_|aUe1iOo/);
	}
});

test("no planted secret is sent, under escapes, colours and cuts", async () => {
	const planted = fc.constantFrom(
		...[github, aws, npm, openai].map((secret) => ["", secret]),
		["DB_PASSWORD=", password],
		['"password": "', password],
		["Authorization: Bearer ", bearer],
		["-----BEGIN PRIVATE KEY-----\n", pem],
	);
	const colours = ["\u001b[31m", "\u001b[m\u001b[K", "\u009b1m", "\\e[1;32m", "\\033[0m", "\\x1b[38;5;9m"];
	const scenes = fc.record({
		planted,
		// A colour either parts the secret from the word before it, or stands inside it.
		place: fc.oneof(
			fc.record({ before: fc.constantFrom("\n", "\t", "\r", "\\n", '"', ...colours), inside: fc.constant("") }),
			fc.record({ before: fc.constantFrom(" ", "\n", "\\n"), inside: fc.constantFrom(...colours) }),
		),
		split: fc.nat(30),
		padding: fc.nat(900),
		quotings: fc.nat(2),
		chars: fc.integer({ min: 200, max: 6000 }),
		all: fc.boolean(),
	});
	const isProtected = protectedBy([".env"], "/project");
	const property = fc.asyncProperty(scenes, async ({ planted: [label = "", secret = ""], place, ...scene }) => {
		const whole = label + secret;
		const split = Math.min(scene.split, whole.length);
		let text = `${"x".repeat(scene.padding)}${place.before}${whole.slice(0, split)}${place.inside}${whole.slice(split)}"\nend`;
		for (let round = 0; round < scene.quotings; round++) text = JSON.stringify(text);
		const entries = [
			...exchange("bash", { command: `echo '${text}'` }, text, { isError: true }),
			...exchange("write", { path: "a", content: text.replaceAll("\n", "\\n") }, text),
			...exchange("ask_user", { question: text }, text),
		];
		const view = { thinking: true, args: { all: scene.all, chars: scene.all ? 800 : 120 }, resultChars: 600 };
		// A role gets the conversation's text as such tagged blocks.
		const blocks = [tagged("user", text, 700), ...digest(stepsIn(entries), { ...view, isProtected })];
		const sent = await compose(blocks, redactAll, scene.chars, 200);
		for (let at = 0; at + 6 <= secret.length; at++) expect(sent).not.toContain(secret.slice(at, at + 6));
		const once = await redactAll([text]);
		expect(once[0]).toMatch(/^\W*x*.*\[REDACTED\].*end/s);
		expect(await redactAll(once)).toEqual(once);
	});
	await fc.assert(property, { seed: Number(process.env.SEED ?? 1), numRuns: Number(process.env.RUNS ?? 200) });
});
