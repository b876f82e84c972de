/** A session as something to replay: prompts, the replies to each, and the results of their calls. */
import type { AssistantMessage, ToolResultMessage } from "@earendil-works/pi-ai";
import { textOf } from "../src/effects/base/text.ts";
import { readRecording } from "../src/effects/host/recording.ts";
import type { Reply } from "../test/support/models.ts";

export interface RecordedCall {
	name: string;
	args: object;
	result: Pick<ToolResultMessage, "content" | "details" | "isError">;
}

export interface Recording {
	runs: { prompt: string; replies: Reply[] }[];
	calls: RecordedCall[];
}

export async function readScript(path: string): Promise<Recording> {
	const { entries } = await readRecording(path);
	const messages = entries.flatMap((entry) => (entry.type === "message" ? entry.message : []));

	const recording: Recording = { runs: [], calls: [] };
	for (const [index, message] of messages.entries()) {
		if (message.role === "user") recording.runs.push({ prompt: textOf(message.content), replies: [] });
		if (message.role !== "assistant") continue;
		const results = messages
			.slice(index + 1, index + 1 + message.content.length)
			.filter((later) => later.role === "toolResult");
		const calls = answeredCalls(message, results);
		recording.calls.push(...calls);
		const thinking = message.content.map((block) => (block.type === "thinking" ? block.thinking : "")).join("");
		recording.runs
			.at(-1)
			?.replies.push({ text: textOf(message.content), thinking, calls: calls.map(({ name, args }) => [name, args]) });
	}
	return {
		...recording,
		runs: recording.runs.map(({ prompt, replies }) => ({ prompt, replies: endingOnce(replies) })),
	};
}

function answeredCalls({ content }: AssistantMessage, results: ToolResultMessage[]): RecordedCall[] {
	return content.flatMap((block) => {
		const result = block.type === "toolCall" && results.find(({ toolCallId }) => toolCallId === block.id);
		return result ? { name: block.name, args: block.arguments, result } : [];
	});
}

/** A reply with no call ends a run, so only the last may be one. A run that the user cut short gets an empty one. */
function endingOnce(replies: Reply[]): Reply[] {
	const answers = replies.filter(({ calls }) => !calls?.length).map(({ text }) => text);
	return [...replies.filter(({ calls }) => calls?.length), { text: answers.join("\n").trim() || "." }];
}

/** About as long and as mixed as a day's session: 90 prompts, with reads, commands and edits. */
export function generateRecording(): Recording {
	let seed = 1;
	const roll = (sides: number): number => (seed = (seed * 48_271) % 2_147_483_647) % sides;
	const WORDS = "the parser config value cache render should when list error test theme width input loader".split(" ");
	const words = (most: number): string =>
		Array.from({ length: 3 + roll(most) }, () => WORDS[roll(WORDS.length)]).join(" ");
	const lines = (most: number, sign = ""): string[] =>
		Array.from({ length: 1 + roll(most) }, (_, line) => `${sign && `${sign}${line + 10} `}\t${words(8)};`);
	const result = (text: string, details = {}): RecordedCall["result"] => ({
		content: [{ type: "text", text }],
		details,
		isError: false,
	});
	const someCall = (path = `src/module${roll(40)}.ts`): RecordedCall =>
		[
			{ name: "read", args: { path }, result: result(lines(200).join("\n")) },
			{ name: "bash", args: { command: `grep -rn "${words(2)}" src` }, result: result(lines(30).join("\n")) },
			{
				name: "edit",
				args: { path, oldText: words(20), newText: words(20) },
				result: result("Edited.", {
					diff: [...lines(4, " "), ...lines(8, "-"), ...lines(12, "+"), ...lines(4, " ")].join("\n"),
				}),
			},
		][roll(3)] as RecordedCall;
	const recording: Recording = { runs: [], calls: [] };
	for (let run = 0; run < 90; run++) {
		const calls = Array.from({ length: roll(9) }, () => someCall());
		recording.calls.push(...calls);
		const steps = calls.map(({ name, args }): Reply => ({ text: roll(2) ? words(20) : "", calls: [[name, args]] }));
		recording.runs.push({ prompt: `Task ${run}: ${words(60)}`, replies: [...steps, { text: words(120) }] });
	}
	return recording;
}

export function repeated({ runs, calls }: Recording, times: number): Recording {
	return { runs: Array(times).fill(runs).flat(), calls: Array(times).fill(calls).flat() };
}
