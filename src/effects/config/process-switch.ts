/** `/advisor on` and `off` last for the process, while `/new` and `/reload` start the extension again. */
const KEY = Symbol.for("pi-advisor.switched");
const holder = globalThis as { [KEY]?: boolean };

export function rememberSwitch(on: boolean | undefined): void {
	holder[KEY] = on;
}

export function rememberedSwitch(): boolean | undefined {
	return holder[KEY];
}
