/** `/advisor on` and `off` last for the process, while `/new` and `/reload` start the extension again. */
const KEY = Symbol.for("pi-advisor.switched");
const NAMED_KEY = Symbol.for("pi-advisor.switchedOff");
const holder = globalThis as { [KEY]?: boolean; [NAMED_KEY]?: string[] };

export function rememberSwitch(on: boolean | undefined): void {
	holder[KEY] = on;
	if (on !== false) rememberSwitchedOff([]);
}

export function rememberSwitchedOff(advisorIds: string[]): void {
	holder[NAMED_KEY] = advisorIds;
}

export function rememberedSwitchedOff(): string[] {
	return holder[NAMED_KEY] ?? [];
}

export function rememberedSwitch(): boolean | undefined {
	return holder[KEY];
}
