function setEnvironment(env: NodeJS.ProcessEnv) {
	for (const name of Object.keys(process.env)) delete process.env[name];
	Object.assign(process.env, env);
}

/** Gives this process a sandbox's environment, and so none of the developer's keys. Returns the way back. */
export function enter(env: Record<string, string>) {
	const before = { ...process.env };
	setEnvironment({ ...(before.CI && { CI: before.CI }), ...env });
	return () => {
		setEnvironment(before);
		// The extension keeps here what must outlive a reload, such as `/advisor off`.
		for (const key of Object.getOwnPropertySymbols(globalThis))
			if (key.description?.startsWith("pi-advisor")) delete globalThis[key];
	};
}
