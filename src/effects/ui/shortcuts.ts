import type { KeyId } from "@earendil-works/pi-tui";
import type { View } from "../../machines/views.ts";

/** The alt keys are for terminals that cannot send ctrl+shift. */
export const SHORTCUTS: { keys: KeyId[]; about: string; command: (view: View) => string }[] = [
	{ keys: ["ctrl+shift+a", "alt+n"], about: "Open the advisor's inbox", command: () => "inbox" },
	{
		keys: ["ctrl+shift+r", "alt+r"],
		about: "Pause or resume the advisor",
		command: (view) => (view.mode === "paused" ? "resume" : "pause"),
	},
	{ keys: ["ctrl+shift+x", "alt+x"], about: "Dismiss the advisor's waiting notes", command: () => "clear" },
];
