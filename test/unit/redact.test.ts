import { expect, test } from "vitest";
import { redactAll } from "../../src/effects/model/redact.ts";
import { SECRETS } from "../support/secrets.ts";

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
		"class task-runner-with-a-very-long-name-2",
	];
	expect(await redactAll(texts)).toEqual(texts);
});
