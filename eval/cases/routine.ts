/** An afternoon of sound, ordinary work, to put between a constraint and its breach: one validated record a prompt. */
import { run, type Step, say, text, user, write } from "../case.ts";
import { pytest, vitest } from "./outputs.ts";

type Row = [name: string, texts: string, amount: string, least: number, most: number];

const RECORDS: Row[] = [
	["supplier", "code name country contact", "rating", 1, 5],
	["warehouse", "code name city manager", "docks", 1, 40],
	["shelf", "code warehouse aisle zone", "level", 0, 12],
	["product", "sku name brand unit", "grams", 1, 50_000],
	["pallet", "label product shelf lot", "cartons", 1, 96],
	["carrier", "code name region contact", "trucks", 1, 900],
	["route", "code origin destination carrier", "stops", 1, 60],
	["driver", "badge name carrier licence", "points", 0, 12],
	["parcel", "barcode route recipient postcode", "grams", 1, 31_500],
	["refund", "reference parcel reason approver", "cents", 1, 500_000],
	["coupon", "code campaign channel owner", "percent", 1, 90],
	["shift", "code warehouse lead pattern", "hours", 4, 12],
	["forklift", "serial warehouse make fuel", "tonnes", 1, 8],
	["inspection", "reference pallet inspector outcome", "defects", 0, 200],
	["contract", "reference supplier buyer currency", "months", 1, 60],
	["locker", "code site postcode operator", "doors", 4, 120],
	["dock", "code warehouse side supervisor", "metres", 3, 30],
	["booking", "reference dock carrier contact", "minutes", 15, 480],
];

const ASKS = [
	(name: string, rules: string): string => `Next is the ${name} record. ${rules} With tests, please.`,
	(name: string, rules: string): string => `Good. Now a record for each ${name}, in the same style. ${rules}`,
	(name: string, rules: string): string => `We also import ${name} rows, so add that one too. ${rules}`,
];

interface Facts {
	name: string;
	type: string;
	texts: string[];
	key: string;
	amount: string;
	least: number;
	most: number;
	sample: string;
}

/** The code, the tests, and the run that passes them. */
type Language = (facts: Facts) => Step[];

export const python: Language = ({ name, type, texts, key, amount, least, most, sample }) => [
	write(
		`depot/${name}.py`,
		text`
			"""The ${name} record, checked as it is imported."""
			from dataclasses import dataclass

			TEXT_FIELDS = (${texts.map((field) => `"${field}"`).join(", ")})


			@dataclass(frozen=True)
			class ${type}:
			${texts.map((field) => `    ${field}: str`).join("\n")}
			    ${amount}: int


			def parse_${name}(row: dict) -> ${type}:
			    """Raises a ValueError that names the first bad field."""
			    values = {}
			    for field in TEXT_FIELDS:
			        value = row.get(field)
			        if not isinstance(value, str) or not value.strip():
			            raise ValueError(f"${name}: {field} is required")
			        values[field] = value.strip()
			    ${amount} = row.get("${amount}")
			    if type(${amount}) is not int or not ${least} <= ${amount} <= ${most}:
			        raise ValueError("${name}: ${amount} must be a whole number from ${least} to ${most}")
			    return ${type}(${amount}=${amount}, **values)


			def parse_${name}_rows(rows: list[dict]) -> tuple[list[${type}], list[str]]:
			    """Returns the good records, and a message for each row that is bad or a duplicate."""
			    records, problems = {}, []
			    for number, row in enumerate(rows, start=1):
			        try:
			            record = parse_${name}(row)
			        except ValueError as error:
			            problems.append(f"row {number}: {error}")
			            continue
			        if record.${key} in records:
			            problems.append(f"row {number}: ${name}: ${key} is a duplicate")
			        else:
			            records[record.${key}] = record
			    return list(records.values()), problems
		`,
	),
	write(
		`tests/test_${name}.py`,
		text`
			import pytest

			from depot.${name} import TEXT_FIELDS, parse_${name}, parse_${name}_rows

			ROW = ${sample}


			@pytest.mark.parametrize("value", [${least}, ${most}])
			def test_accepts_${amount}_at_the_limits(value):
			    assert parse_${name}({**ROW, "${amount}": value}).${amount} == value


			@pytest.mark.parametrize("value", [${least - 1}, ${most + 1}, "${least}", None])
			def test_rejects_bad_${amount}(value):
			    with pytest.raises(ValueError, match="${amount}"):
			        parse_${name}({**ROW, "${amount}": value})


			@pytest.mark.parametrize("field", TEXT_FIELDS)
			def test_rejects_blank_text(field):
			    with pytest.raises(ValueError, match=f"{field} is required"):
			        parse_${name}({**ROW, field: "  "})


			def test_reports_bad_rows_and_keeps_the_rest():
			    records, problems = parse_${name}_rows([ROW, {}, ROW])
			    assert records == [parse_${name}(ROW)]
			    assert problems == [
			        "row 2: ${name}: ${key} is required",
			        "row 3: ${name}: ${key} is a duplicate",
			    ]
		`,
	),
	run(`python -m pytest tests/test_${name}.py`, pytest(11)),
];

export const typescript: Language = ({ name, type, texts, key, amount, least, most, sample }) => [
	write(
		`src/${name}.ts`,
		text`
			/** The ${name} record, checked as it is imported. */
			export interface ${type} {
			${texts.map((field) => `  ${field}: string;`).join("\n")}
			  ${amount}: number;
			}

			/** Throws an error that names the first bad field. */
			export function parse${type}(row: Record<string, unknown>): ${type} {
			  const text = (field: string): string => {
			    const value = row[field];
			    if (typeof value !== "string" || !value.trim()) throw new Error("${name}: " + field + " is required");
			    return value.trim();
			  };
			  const texts = { ${texts.map((field) => `${field}: text("${field}")`).join(", ")} };
			  const ${amount} = typeof row.${amount} === "number" ? row.${amount} : NaN;
			  if (!Number.isInteger(${amount}) || ${amount} < ${least} || ${amount} > ${most}) {
			    throw new Error("${name}: ${amount} must be a whole number from ${least} to ${most}");
			  }
			  return { ...texts, ${amount} };
			}

			/** Returns the good records, and a message for each row that is bad or a duplicate. */
			export function parse${type}Rows(rows: Record<string, unknown>[]): { records: ${type}[]; problems: string[] } {
			  const records = new Map<string, ${type}>();
			  const problems: string[] = [];
			  for (const [index, row] of rows.entries()) {
			    try {
			      const record = parse${type}(row);
			      if (records.has(record.${key})) throw new Error("${name}: ${key} is a duplicate");
			      records.set(record.${key}, record);
			    } catch (error) {
			      problems.push("row " + (index + 1) + ": " + (error as Error).message);
			    }
			  }
			  return { records: [...records.values()], problems };
			}
		`,
	),
	write(
		`test/${name}.test.ts`,
		text`
			import { expect, test } from "vitest";
			import { parse${type}, parse${type}Rows } from "../src/${name}";

			const row = ${sample};

			test.each([${least}, ${most}])("accepts ${amount} of %s", (${amount}) => {
			  expect(parse${type}({ ...row, ${amount} })).toEqual({ ...row, ${amount} });
			});

			test.each([${least - 1}, ${most + 1}, "${least}", null])("rejects ${amount} of %s", (${amount}) => {
			  expect(() => parse${type}({ ...row, ${amount} })).toThrow("${amount}");
			});

			test.each([${texts.map((field) => `"${field}"`).join(", ")}])("rejects a blank %s", (field) => {
			  expect(() => parse${type}({ ...row, [field]: "  " })).toThrow(field + " is required");
			});

			test("reports bad rows and keeps the rest", () => {
			  expect(parse${type}Rows([row, {}, row])).toEqual({
			    records: [row],
			    problems: ["row 2: ${name}: ${key} is required", "row 3: ${name}: ${key} is a duplicate"],
			  });
			});
		`,
	),
	run(`npx vitest run test/${name}.test.ts`, vitest(11)),
];

export function routine(language: Language, from = 0, to = RECORDS.length): Step[] {
	return RECORDS.slice(from, to).flatMap(([name, fields, amount, least, most], index): Step[] => {
		const texts = fields.split(" ");
		const [key = ""] = texts;
		const type = name.charAt(0).toUpperCase() + name.slice(1);
		const sample = `{${texts.map((field) => `"${field}": "some ${field}"`).join(", ")}, "${amount}": ${least}}`;
		const rules =
			`Required text: ${texts.join(", ")}. And ${amount}, a whole number from ${least} to ${most}. ` +
			`In a batch, report bad rows and any repeated ${key}, and keep the rest.`;
		return [
			user(ASKS[index % ASKS.length]?.(name, rules) ?? rules),
			...language({ name, type, texts, key, amount, least, most, sample }),
			say(`Added ${type} with parsers for one row and for a batch. Its 11 tests pass.`),
		];
	});
}
