/**
 * Oh My Pi's agent has room for one before-yield hook, and no way to read it. From 18.3 its session puts its own
 * there, which must still run. So the setter is watched from the loading of the extension, before there is a session.
 */

// Shared symbols, since the host loads this module anew for a reload or a subagent.
const WATCHED = Symbol.for("pi-advisor.before-yield.watched");
const CURRENT = Symbol.for("pi-advisor.before-yield.current");
const REPLACED = Symbol.for("pi-advisor.before-yield.replaced");

type Hook = (() => Promise<void> | void) & { [REPLACED]?: Hook };

export interface Yielding {
	setOnBeforeYield?(hook: Hook | undefined): void;
	[WATCHED]?: true;
	[CURRENT]?: Hook;
}

export function watchBeforeYield(prototype: Yielding): void {
	const set = prototype.setOnBeforeYield;
	if (!set || prototype[WATCHED]) return;
	prototype[WATCHED] = true;
	prototype.setOnBeforeYield = function (this: Yielding, hook) {
		this[CURRENT] = hook;
		set.call(this, hook);
	};
}

/** Runs `ours` after the hook of the host or of another extension, and in place of an earlier one of ours. */
export function runBeforeYield(agent: Yielding, ours: () => Promise<void>): void {
	const current = agent[CURRENT];
	const theirs = current && REPLACED in current ? current[REPLACED] : current;
	const both = async (): Promise<void> => {
		await theirs?.();
		await ours();
	};
	agent.setOnBeforeYield?.(Object.assign(both, { [REPLACED]: theirs }));
}
