/** The host's own API for commands, keys and drawing. */

import type { ExtensionAPI, ExtensionContext, Theme } from "@earendil-works/pi-coding-agent";
import type { Component } from "@earendil-works/pi-tui";
import type { Card } from "../ports.ts";

export interface Surface {
	pi: ExtensionAPI;
	/** The context of the latest event. It throws before the first session starts. */
	ctx(): ExtensionContext;
	showCard(card: Card): void;
	renderCards(render: (card: Card, theme: Theme) => Component): void;
}
