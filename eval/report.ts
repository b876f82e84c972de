/** What the two reports share. */

export interface Report {
	lines: string[];
	/** Some session could not be scored. */
	failed: boolean;
}

export function table(rows: string[][]): string[] {
	const width = (column: number): number => Math.max(...rows.map((row) => row[column]?.length ?? 0));
	return rows.map((row) =>
		row
			.map((cell, column) => cell.padEnd(width(column)))
			.join("  ")
			.trimEnd(),
	);
}
