/** How texts are compared, shortened and counted. */

const GIST_CHARS = 160;

/** Whole notes that say there is nothing to say, and what becomes of a value that was no text. */
const NOISE = new Set(
	(
		"null|undefined|true|false|object object|" +
		"stop|done|ok|okay|lgtm|none|na|n a|nothing|continue|proceed|complete|completed|finished|silent|silence|" +
		"no issue|no issues|no issues found|no concern|no concerns|no advice|no notes|no comment|no comments|" +
		"no problems|no action needed|no changes needed|nothing to add|nothing to report|nothing to flag|" +
		"all good|all clear|looks good|looks good to me|looks fine|on track|carry on|keep going|task complete"
	).split("|"),
);

/** Letters and digits of any script, without case, width or punctuation. */
function words(text: string): string {
	return text
		.normalize("NFKC")
		.toLowerCase()
		.replace(/[^\p{L}\p{M}\p{N}]+/gu, " ")
		.trim();
}

export function isNoise(text: string): boolean {
	const said = words(text);
	return said === "" || NOISE.has(said);
}

/** Equal for texts with the same words. It is stored with dismissals, so the formula is part of the snapshot format. */
export function fingerprint(text: string): string {
	const said = words(text);
	let hash = 0;
	for (let index = 0; index < said.length; index++) hash = (hash * 8191 + said.charCodeAt(index)) % 1_099_511_627_689;
	return `${said.length}:${hash.toString(36)}`;
}

export function count(amount: number, noun: string): string {
	return `${amount} ${noun}${amount === 1 ? "" : "s"}`;
}

export function gist(text: string): string {
	return text.length > GIST_CHARS ? `${text.slice(0, GIST_CHARS).toWellFormed()}…` : text;
}

/** Why a review failed, as the end of a sentence. */
export function inWords({ cause }: { cause: string }): string {
	return /^(?:\w+ )?40[13]\b/.test(cause)
		? "the provider refused the key"
		: `the review failed (${cause.replace(/\.$/, "")})`;
}

/** The name of the advisor that a user has without naming any. */
export const UNNAMED = "default";

/** An advisor, within a sentence. A bare name does not read as one: "default objected". */
export function theAdvisor(name = UNNAMED): string {
	return name === UNNAMED ? "the advisor" : `advisor "${name}"`;
}

/** An advisor, at the start of a sentence. */
export function TheAdvisor(name = UNNAMED): string {
	return name === UNNAMED ? "The advisor" : `Advisor "${name}"`;
}
