import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import * as sdk from "@earendil-works/pi-coding-agent";

/**
 * pi drops an empty submit before any event, and raw terminal input includes the Enter of dialogs. So this wraps
 * whichever editor is installed. `take` says whether it used the key.
 */
export function watchEmptyEnter({ ui, mode }: ExtensionContext, take: () => boolean): void {
	if (mode !== "tui") return;
	const earlier = ui.getEditorComponent();
	ui.setEditorComponent((tui, theme, keybindings) => {
		const editor = earlier?.(tui, theme, keybindings) ?? new sdk.CustomEditor(tui, theme, keybindings);
		const handleInput = editor.handleInput.bind(editor);
		editor.handleInput = (data) => {
			const completing = (editor as Partial<sdk.CustomEditor>).isShowingAutocomplete?.();
			const bare = keybindings.matches(data, "tui.input.submit") && editor.getText().trim() === "" && !completing;
			if (!bare || !take()) handleInput(data);
		};
		return editor;
	});
}
