function setEnvironment(env: NodeJS.ProcessEnv) {
	for (const name of Object.keys(process.env)) delete process.env[name];
	Object.assign(process.env, env);
}

/** The extension keeps here what must outlive a reload, such as `/advisor off`. A new process has none of it. */
function forgetProcessState() {
	for (const key of Object.getOwnPropertySymbols(globalThis))
		if (key.description?.startsWith("pi-advisor")) delete globalThis[key];
}

/** Gives this process a sandbox's environment, and so none of the developer's keys. Returns the way back. */
export function enter(env: Record<string, string>) {
	const before = { ...process.env };
	setEnvironment({ ...(before.CI && { CI: before.CI }), ...env });
	forgetProcessState();
	return () => {
		setEnvironment(before);
		forgetProcessState();
	};
}
