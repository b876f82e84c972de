/** Plays the demo in a real terminal until the agent has fixed its fault, and photographs it for the README. */
import { createRequire } from "node:module";
import { join } from "node:path";
import type { Terminal } from "@xterm/xterm";
import { createSandbox, ROOT } from "../test/support/sandbox.ts";
import { openTerminal } from "../test/support/tmux.ts";
import { launchChromium } from "../test/trace/browser.ts";
import { advisor, primary, SETUP, TASK } from "./demo-story.ts";

const [COLUMNS, ROWS] = [100, 24];
const BACKGROUND = "#18181e";

/** The lines of the screen, with their colours. */
async function play(): Promise<string[]> {
	const box = await createSandbox({ ...SETUP, settings: { theme: "dark" } });
	const terminal = await openTerminal(box, { columns: COLUMNS, rows: ROWS });
	try {
		box.A.answers(advisor);
		box.P.answers(async (request, index) => {
			await terminal.reaches({ reviewing: false });
			// The step after the fix gets no reply, so the screen stands still.
			return request.last.includes("002_full_name.sql.") ? undefined : primary(request, index);
		});
		await terminal.shows("advisor: ON");
		await terminal.submit(TASK);
		await terminal.shows(/\+1 ALTER TABLE users RENAME.*Working/s);
		// xterm.js gives an emoji one cell, where terminals give it two.
		return (await terminal.painted())
			.replace(/\p{Emoji_Presentation}/gu, "$& ")
			.trimEnd()
			.split("\n");
	} finally {
		await terminal.close();
		box.remove();
	}
}

async function photograph(lines: string[], path: string): Promise<void> {
	const { resolve } = createRequire(import.meta.url);
	const browser = await launchChromium();
	try {
		const page = await browser.newPage({ deviceScaleFactor: 1.5 });
		await page.setContent(`<body style="background:${BACKGROUND}"><main style="float:left;padding:16px">`);
		await page.addStyleTag({ path: resolve("@xterm/xterm/css/xterm.css") });
		await page.addScriptTag({ path: resolve("@xterm/xterm") });
		const font = { fontFamily: "DejaVu Sans Mono, monospace", fontSize: 14 };
		const options = { ...font, cols: COLUMNS + 1, rows: lines.length, theme: { background: BACKGROUND } };
		await page.locator("main").evaluate(
			(main, { options, text }) =>
				new Promise<void>((drawn) => {
					const screen = new (globalThis as unknown as { Terminal: typeof Terminal }).Terminal(options);
					screen.open(main as HTMLElement);
					screen.write(text, () => screen.onRender(() => drawn()));
				}),
			{ options, text: lines.join("\r\n") },
		);
		await page.locator("main").screenshot({ path });
	} finally {
		await browser.close();
	}
}

await photograph(await play(), join(ROOT, "docs/demo.png"));
