/** The scenarios of test/contract and test/session that cannot apply, by reason and by the start of their names. */
export const NOT_ON_OMP: Record<string, string[]> = {
	"Oh My Pi has no project trust of its own": ["a cloned repository gets a shell with --approve"],
	"its edit takes other arguments; host.omp.ts has a digest": ["the digest holds prompts"],
	"it has no nested calls, and its RPC mode no !! commands": [
		"questions and answers, the user's ! commands",
		"nested calls ",
	],
	"guidelines go in a tool's description; host.omp.ts covers that": ["until a consult model is chosen"],
	"its shell keeps the environment that it started with": ["instructions are set, shown"],
	"its provider sends other cache fields": ["sends systemPrompt, instructions, excerpts"],
	"its reload keeps the extension, which aborts the run": ["that a reload cuts off"],
	"a tool cannot end its run": ["a turn whose tool ends the run"],
	"the example starts pi, with pi's flags": ["in examples/ runs the role"],
};
