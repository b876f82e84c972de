/** What a menu is made of. `menu.ts` shows one. */
import type { KeyId } from "@earendil-works/pi-tui";

export interface Action {
	run(): unknown;
	/** `stay` runs under the open menu. `return` needs the screen, and the menu comes back after it. */
	after: "stay" | "return" | "close";
}

export interface Row {
	/** For a row that may move while the menu is open. The cursor moves with it. */
	id?: string;
	label: string;
	/** What else finds it in a search. */
	words?: string;
	value?: string;
	/** Shown below the list while the row is selected. */
	about?: string;
	/** The current choice: ticked, and selected at first. */
	current?: boolean;
	enter: Action;
	keys?: Partial<Record<KeyId, Action>>;
}

export interface Menu {
	title: string;
	/** Asked again for each frame. */
	pages(): { name: string; rows: Row[] }[];
	hint: string;
	/** A line above the list, asked again for each frame. */
	banner?(): string;
	/** Keys that work whichever row is selected, and when a search has left none. */
	keys?: Row["keys"];
	/** `modal` leaves letters to the rows' keys until another letter, or `/`, starts the search. */
	search?: "always" | "modal";
	firstPage?: string;
	/** Asked before the menu comes back. */
	isOver?(): boolean;
}

/** Over the editor, where pi's own selectors open. */
export const OVERLAY = {
	overlay: true,
	overlayOptions: { width: "100%", anchor: "bottom-center", margin: { bottom: 1 } },
} as const;

export const stay = (run: Action["run"]): Action => ({ run, after: "stay" });
export const leave = (run: Action["run"]): Action => ({ run, after: "return" });
export const closing = (run: Action["run"] = () => {}): Action => ({ run, after: "close" });

export function onePage(rows: () => Row[]): Menu["pages"] {
	return () => [{ name: "", rows: rows() }];
}
