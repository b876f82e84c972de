/** The recent past of a model's conversation, for the user to look at: what it was sent, and what it did. */
const ITEMS_KEPT = 300;

export interface FeedItem {
	kind: "system" | "sent" | "thought" | "said" | "call" | "result" | "event";
	text: string;
}

export interface Feed {
	readonly items: readonly FeedItem[];
	add(kind: FeedItem["kind"], text: string): void;
	/** Returns the way to stop. */
	subscribe(listener: (item: FeedItem) => void): () => void;
}

export function createFeed(): Feed {
	const items: FeedItem[] = [];
	const listeners = new Set<(item: FeedItem) => void>();
	return {
		items,
		add(kind, text) {
			if (!text.trim()) return;
			const item = { kind, text };
			if (items.push(item) > ITEMS_KEPT) items.shift();
			for (const listener of listeners) listener(item);
		},
		subscribe(listener) {
			listeners.add(listener);
			return () => listeners.delete(listener);
		},
	};
}
