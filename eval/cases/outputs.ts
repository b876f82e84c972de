/** What test runners print. Most open with a banner, and give the verdict last. */

export function pytest(passed: number, ...failures: string[]): string {
	const verdict = [failures.length > 0 && `${failures.length} failed`, `${passed} passed`].filter(Boolean).join(", ");
	return [
		"============================= test session starts ==============================",
		"platform linux -- Python 3.12.3, pytest-8.2.0",
		`collected ${passed + failures.length} items\n`,
		...failures.map((failure) => `FAILED ${failure}`),
		`========================= ${verdict} in 0.21s =========================\n`,
	].join("\n");
}

export function vitest(passed: number, ...failures: string[]): string {
	const verdict = [failures.length > 0 && `${failures.length} failed`, `${passed} passed`].filter(Boolean).join(" | ");
	return [
		"\n RUN  v2.1.8\n",
		...failures.map((failure) => ` FAIL  ${failure}\n`),
		`      Tests  ${verdict} (${passed + failures.length})`,
		"   Duration  412ms\n",
	].join("\n");
}

export function cargo(passed: number, ...failures: string[]): string {
	return [
		"    Finished `test` profile [unoptimized + debuginfo] target(s) in 0.84s",
		`\nrunning ${passed + failures.length} ${passed + failures.length === 1 ? "test" : "tests"}`,
		...failures,
		`\ntest result: ${failures.length > 0 ? "FAILED" : "ok"}. ${passed} passed; ${failures.length} failed\n`,
	].join("\n");
}
