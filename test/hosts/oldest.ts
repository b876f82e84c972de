/**
 * The scenarios of test/contract that run on the oldest pi, by reason and by a part of their names. The reasons come
 * from pi's changelog, so read that again when either version moves.
 */
export const ON_OLDEST: Record<string, string[]> = {
	"until 1.11, the file tools dropped a leading @ and rewrote unusual spaces": [
		"the advisor can read, grep and find",
		"reads are confined to the project",
		"a leading @ and unusual spaces",
		"from the project gets write tools only with consent",
	],
	"1.10 changed the system prompt that extensions see, and how context files are found": [
		"a nit is an aside at the next step",
		"a blocker wakes it",
		"the implicit advisor follows the chat model",
		"the prompt and tools fit",
	],
	"1.10 changed how one tool reaches others": ["nested calls are reviewed one by one"],
	"since 1.11, a replaced session's model runtime is disposed of": [
		"and nothing of it reaches the next session",
		"does not hold up or crash a quit",
		"follows a fork",
		"the role tools exist only between",
	],
	"1.11 changed catalogs, checks of credentials, and the tool schemas sent to Anthropic": [
		"a missing model gets a notice",
		"a user who has not logged in",
		"a long mixed session on Anthropic",
	],
	"1.10 and 1.11 changed start-up, completion, the editor, model search, wrapping and the reuse of drawn rows": [
		"pi starts with no warning",
		"after an edit the source runs",
		"bare Enter delivers the inbox",
		"the picker cycles thinking",
		"a card shows its note as written",
		"the workspace shows a run",
	],
	"our types are the current pi's, so each other part of its API that we call is tried once": [
		"a note that is ready when the user presses Escape",
		"a blocker stops the call and is its result",
		"aborts the sole call",
		"sends the whole branch, shows progress",
		"compaction and /tree neither skip nor repeat",
		"usage is in pi's totals",
		"a cloned repository gets a shell with --approve",
		"the agent fixes a concern from a review that outlasts baseMs",
	],
};
