/** It guards the loader's module cache, so it is kept in the module, to live exactly as long. */
let loading: Promise<unknown> = Promise.resolve();

/**
 * Every dynamic import goes through here, one at a time. pi's loader hands a second importer the unfinished exports of
 * a module that a first is still evaluating. That matters when the extension runs from its source.
 */
export function lazy<Module>(load: () => Promise<Module>): Promise<Module> {
	const loaded = loading.then(load);
	loading = loaded.catch(() => {});
	return loaded;
}

/** Makes a part when it is first asked for, and keeps it. */
export function once<Part>(make: () => Part): () => Part {
	let made: { part: Part } | undefined;
	return () => (made ??= { part: make() }).part;
}
