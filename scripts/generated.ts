/** What derives from the settings table: two JSON Schemas, and the tables in docs/configuration.md. */
import { readFileSync } from "node:fs";
import { showValue } from "../src/effects/config/describe.ts";
import { flag, listOf, text } from "../src/effects/config/kinds.ts";
import { type Home, JSON_KEYS, type Key, keysAt, SETTINGS, WATCHDOG_KEYS } from "../src/effects/config/table.ts";

interface ObjectSchema {
	type: "object";
	properties: Record<string, object>;
}

function schemaOf(keys: Key[], more: Record<string, object> = {}): ObjectSchema {
	const root: ObjectSchema = { type: "object", properties: { ...more } };
	for (const key of keys) {
		const path = key.split(".");
		const name = path.pop() ?? key;
		const parent = path.reduce(
			(node, part) => (node.properties[part] ??= { type: "object", properties: {} }) as ObjectSchema,
			root,
		);
		const { kind, about, default: fallback } = SETTINGS[key];
		parent.properties[name] = { description: about, ...kind.schema, default: fallback };
	}
	return root;
}

function json(title: string, schema: ObjectSchema): string {
	return `${JSON.stringify({ $schema: "http://json-schema.org/draft-07/schema#", title, ...schema }, null, "\t")}\n`;
}

function table(home: Home): string {
	const rows = keysAt(home).map((key) => {
		const { kind, about, default: fallback } = SETTINGS[key];
		const shown = showValue(fallback);
		const literal = shown === "not set" || shown === "{}" ? "" : `\`${shown}\``;
		return `| \`${key}\` | ${literal} | ${kind.label} | ${about} |`;
	});
	return ["| Key | Default | Takes | Meaning |", "|---|---|---|---|", ...rows].join("\n");
}

/** By path from the repository's root. */
export function generatedFiles(): Record<string, string> {
	const dialect = {
		instructions: text.schema,
		reviewInterval: SETTINGS.maxBehind.kind.schema,
		reviewMode: { enum: ["turn", "agent-end"] },
	};
	const when = { type: "object", properties: { files: listOf(text).schema } };
	const entry = {
		...schemaOf(keysAt("advisor"), { name: text.schema, enabled: flag.schema, inherit: flag.schema, when, ...dialect }),
		required: ["name"],
	};
	const advisors = { type: "array", items: { anyOf: [entry, text.schema] } };
	const page = readFileSync(new URL("../docs/configuration.md", import.meta.url), "utf8");
	return {
		"schemas/watchdog.schema.json": json("WATCHDOG.yml", schemaOf(WATCHDOG_KEYS, { ...dialect, advisors })),
		"schemas/pi-advisor.schema.json": json("pi-advisor.json", schemaOf(JSON_KEYS)),
		"docs/configuration.md": page.replace(
			/<!-- keys: (\w+) -->.*?<!-- end -->/gs,
			(_all, home) => `<!-- keys: ${home} -->\n\n${table(home)}\n\n<!-- end -->`,
		),
	};
}
