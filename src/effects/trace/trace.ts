/** Writes the trace page: one private HTML file that holds its charts, data and code, and may load nothing. */
import { hash } from "node:crypto";
import { mkdir, open, readFile, stat } from "node:fs/promises";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import writeFileAtomic from "write-file-atomic";
import { CHARTS } from "../../machines/state.ts";
import type { Reading } from "../journal/format.ts";
import { pageData } from "./page-data.ts";

/** How a trace is told from a file that must not be overwritten. */
const SIGNATURE = "<!doctype html>\n<!-- pi-advisor trace -->\n";
/** In the order in which they import each other. */
const SCRIPTS = [
	"dom",
	"address",
	"history",
	"selection",
	"drawings",
	"viewport",
	"stage",
	"timeline",
	"inspector",
	"overview",
	"controls",
	"main",
];
const STYLES = ["chart", "page", "stage", "inspector", "timeline"];

/** A browser turns CRLF into LF before it checks a hash. */
async function asset(path: string): Promise<string> {
	return (await readFile(fileURLToPath(new URL(path, import.meta.url)), "utf8")).replaceAll("\r", "");
}

async function assets(paths: string[]): Promise<string> {
	return (await Promise.all(paths.map(asset))).join("\n");
}

export async function renderTrace(reading: Reading): Promise<string> {
	const data = pageData(reading);
	if (data.events.length === 0)
		throw new Error(["There are no events to trace.", ...reading.damage.slice(0, 1)].join(" "));
	const style = await assets(STYLES.map((name) => `page/${name}.css`));
	// A page that may load nothing cannot import, so its modules become one.
	const script = (await assets(SCRIPTS.map((name) => `page/${name}.js`))).replace(/^import [^;]*;$/gm, "");
	const drawings = await assets(Object.keys(CHARTS).map((name) => `../../../drawings/${name}.svg`));
	const allowed = (source: string): string => `'sha256-${hash("sha256", source, "base64")}'`;
	const policy =
		`default-src 'none'; script-src ${allowed(script)}; style-src ${allowed(style)}; base-uri 'none'; ` +
		"form-action 'none'; require-trusted-types-for 'script'";
	return `${SIGNATURE}<html lang="en">
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${policy}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>pi-advisor trace</title>
<style>${style}</style>
${await asset("page/body.html")}
<template id="drawings">${drawings}</template>
<script type="application/json" id="data">${JSON.stringify(data).replaceAll("<", "\\u003c")}</script>
<script type="module">${script}</script>
</html>
`;
}

async function isTrace(path: string): Promise<boolean> {
	const file = await open(path);
	try {
		const { buffer } = await file.read(Buffer.alloc(SIGNATURE.length));
		return buffer.toString() === SIGNATURE;
	} finally {
		await file.close();
	}
}

/** Returns the path of the file, which is inside `wanted` if that is a folder. */
export async function writeTrace(reading: Reading, wanted: string): Promise<string> {
	const page = await renderTrace(reading);
	const isFolder = (await stat(wanted).catch(() => undefined))?.isDirectory();
	const path = isFolder ? join(wanted, "advisor-trace.html") : wanted;
	const existing = await stat(path).catch(() => undefined);
	if (existing && !(existing.isFile() && (await isTrace(path)))) {
		throw new Error(`${path} exists and is not a trace, so it is left alone. Choose another path.`);
	}
	await mkdir(dirname(path), { recursive: true, mode: 0o700 });
	await writeFileAtomic(path, page, { mode: 0o600 });
	return path;
}
