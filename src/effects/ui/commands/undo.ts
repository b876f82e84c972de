import { cut, oneLine } from "../../base/text.ts";
import { command, isOneWord } from "./command.ts";

export const UNDO_COMMAND = command({
	name: "undo",
	usage: "[list|<id>|clear]",
	about: "Bring back what a risky call destroyed",
	uses: ["notices", "undo"],
	fits: isOneWord,
	options: (_parts, typed) =>
		typed.length > 0
			? []
			: [
					{ word: "list", about: "List this project's rescue copies" },
					{ word: "clear", about: "Delete them all" },
				],
	async storedOptions(parts) {
		const copies = await (await parts.undo()).copies();
		return copies.map(({ id, command }) => ({ word: id, about: cut(oneLine(command), 60) }));
	},
	async run({ parts }, args) {
		const undo = await parts.undo();
		const word = args.toLowerCase();
		if (word === "clear") return undo.clear();
		const text = await (word === "list" ? undo.list() : undo.start(word || undefined));
		return parts.notices.card({ level: "plain", text });
	},
});
