/** What each file said when it was last sound. It lasts for the process, while `/new` and `/reload` start us again. */
import type { Layer } from "./layer.ts";

const KEY = Symbol.for("pi-advisor.last-good");
const holder = globalThis as { [KEY]?: Map<string, Layer["values"]> };

export function withLastGood(layers: Layer[]): Layer[] {
	holder[KEY] ??= new Map();
	const known = holder[KEY];
	for (const { source, values, seals } of layers) if (seals.length === 0) known.set(source, values);
	return layers.map((layer) => (layer.seals.length > 0 ? { ...layer, lastGood: known.get(layer.source) } : layer));
}
