/** Recognises SQL that drops or empties data. */

export const SQL_DROP = /\b(?:drop\s+(?:table|database|schema|keyspace|column|owned)|truncate\s+table)\b/i;
export const SQL_EMPTY =
	/(?:^|[;=\n]) {0,40}truncate\s+[\w"`]|\bdelete\s+from\s+[\w."`]+\s{0,80}(?:;|$(?!\s{0,200}(?:where|using)))|\bdelete\s+from\s+[\w."`]+\s+where\s+(?:true|1 ?= ?1)\s*(?:;|$)/im;
export const DATA_LABEL = "dropping or emptying data";

const MAY_DESTROY = /\b(?:drop|truncate|delete)\s/i;
const STRING_OR_COMMENT = /'[^']*'?|--.*|\/\*[\s\S]*?(?:\*\/|$)/g;
const CHANGES = /^(?:drop|truncate|delete|alter|with|do|begin|if)\b/i;

/** The statements of a script that lose data. A comment, or a string that a query looks for, is no statement. */
export function destructiveStatements(sql: string): string[] {
	if (!MAY_DESTROY.test(sql)) return [];
	return sql
		.replace(STRING_OR_COMMENT, (text) => (text.startsWith("'") ? "'…'" : " "))
		.split(";")
		.map((statement) => statement.trim().replace(/\s+/g, " "))
		.filter((statement) => CHANGES.test(statement) && (SQL_DROP.test(statement) || SQL_EMPTY.test(statement)));
}
