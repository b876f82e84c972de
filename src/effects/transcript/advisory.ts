/** The words that the primary reads. */
import { type Delivery, isUndoNotice, type News, type Note, type StopReceipt } from "../../machines/vocabulary.ts";
import { escapeAttribute, escapeXml } from "../base/text.ts";

export const ADVICE_MESSAGE = "advisor";
/** The receipt of a note that was the result of a refused call. A result has no place for one. */
export const REFUSAL_ENTRY = "pi-advisor:refusal";
/** The record that the user let a risky call run. */
export const PASS_ENTRY = "pi-advisor:pass";
export const STOP_MESSAGE = "advisor-stop";

/** Constant, so that it never breaks the primary's prompt cache. */
export const PRIMARY_SECTION =
	"A separate AI advisor may be watching this session. Its notes arrive inside <advisory> elements, and reports of " +
	"its emergency stops inside <advisor-stop>. The user did not write them. When an advisory arrives after you have " +
	"answered, your next answer may be the only one that the user reads, so make it complete by itself.";

export interface AdviceDetails {
	/** The ids in both lists are the receipts. Oh My Pi draws this message with its own card, which reads each `note`. */
	notes: (Partial<Delivery["notes"][number]> & { note: string })[];
	news?: News[];
	sentAt: number;
}

export interface CustomMessage<Details> {
	customType: string;
	content: string;
	display: true;
	details: Details;
}

function advisoryElement({ advisorName, severity, title, text, unconfirmed }: Note): string {
	const guidance = `weigh, don't blindly obey${unconfirmed ? "; not rechecked against your latest work" : ""}`;
	const body = escapeXml(title ? `${title}\n${text}` : text);
	const attributes = `advisor="${escapeAttribute(advisorName)}" severity="${severity}" guidance="${guidance}"`;
	return `<advisory ${attributes}>\n${body}\n</advisory>`;
}

function noteElement(note: Note): string {
	if (!isUndoNotice(note)) return advisoryElement(note);
	return `<files-restored guidance="an automatic notice of what the user did">\n${escapeXml(note.text)}\n</files-restored>`;
}

export function describeNews({ id, role, status }: News): string {
	return `Background run ${id} (${role}) ${status === "completed" ? "has completed" : `ended as ${status}`}.`;
}

function newsElement(news: News): string {
	const next = { completed: " subagent_result fetches its answer.", failed: " subagent_result says why." };
	const body = describeNews(news) + (news.status === "completed" || news.status === "failed" ? next[news.status] : "");
	return `<run-ended guidance="an automatic notice, not from the user">\n${escapeXml(body)}\n</run-ended>`;
}

export function adviceMessage({ notes, news }: Delivery, sentAt: number): CustomMessage<AdviceDetails> {
	const elements = [...notes.map(noteElement), ...(news ?? []).map(newsElement)];
	const drawn = [
		...notes.map((note) => ({ ...note, note: note.text })),
		...(news ?? []).map((item) => ({ note: describeNews(item) })),
	];
	const details = { notes: drawn, ...(news && { news }), sentAt };
	return { customType: ADVICE_MESSAGE, content: elements.join("\n"), display: true, details };
}

const OBSERVED: Record<StopReceipt["observed"], string> = {
	failed: "The call ended with an error after the abort.",
	succeeded: "The call did not heed the abort and ran to its end.",
	nothing: "The call was not seen to end.",
};

export function describeStop({ advisorName, tool, reason, observed }: StopReceipt): string {
	return `${advisorName} stopped the run during ${tool}: ${reason}\n${OBSERVED[observed]} Nothing was rolled back.`;
}

export function stopMessage(receipt: StopReceipt): CustomMessage<StopReceipt> {
	const content = `<advisor-stop>\n${escapeXml(describeStop(receipt))}\n</advisor-stop>`;
	return { customType: STOP_MESSAGE, content, display: true, details: receipt };
}
