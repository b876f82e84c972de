/** The scenarios of test/pi that cannot apply, by reason and by the start of their names. */
export const NOT_ON_OMP: Record<string, string[]> = {
	"Oh My Pi has no project trust of its own": ["gets it with --approve"],
};
