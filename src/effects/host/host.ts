/** What an adapter gives the composition root. Nothing outside this folder asks whether the host is pi or Oh My Pi. */
import type { ExtensionAPI, ExtensionContext, Theme } from "@earendil-works/pi-coding-agent";
import type { Component } from "@earendil-works/pi-tui";
import type { TurnAssessment } from "../../machines/vocabulary.ts";
import type { Proposal } from "../advisors/risky/calls.ts";
import type { Card, Exit, Ports } from "../ports.ts";

/** Moments in the host's life that concern more than the reducer. */
export interface Lifecycle {
	/** A session began, or moved to another branch. Its state has been restored. */
	opened: () => Promise<void>;
	/** The user is about to prompt, or the chat model changed. */
	refresh: () => Promise<void>;
	/** A turn is on the branch, and the charts are about to hear of it. It never rejects. */
	turnEnding: () => Promise<TurnAssessment>;
	/** Resolves to the result that a call gets instead of running, or to nothing if it may run. It never rejects. */
	calling: (call: Proposal) => Promise<string | undefined>;
	/** The session is ending, and the host's handles work for the last time. */
	closing: () => Promise<void>;
}

/** What an adapter is given once the rest has been built on its ports. */
export interface Connection extends Pick<Ports, "core" | "notices"> {
	lifecycle: Lifecycle;
	/** The longest wait that the user's settings ask for, or 0. */
	wantedWaitMs(): number;
}

export interface Host extends Omit<Ports, "core" | "notices"> {
	/** The host's own API, for `ui/` and `tools/`. */
	surface: {
		pi: ExtensionAPI;
		/** The context of the latest event. It throws before the first session starts. */
		ctx(): ExtensionContext;
		showCard(card: Card): void;
		renderCards(render: (card: Card, theme: Theme) => Component): void;
	};
	exit: Exit;
	connect(connection: Connection): void;
}
