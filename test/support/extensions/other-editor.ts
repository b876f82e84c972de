/** Another extension's editor, installed before ours. It types "§" for "%". */
import { CustomEditor, type ExtensionAPI } from "@earendil-works/pi-coding-agent";

class OtherEditor extends CustomEditor {
	override handleInput(data: string) {
		super.handleInput(data.replaceAll("%", "§"));
	}
}

export default function otherEditor(pi: ExtensionAPI) {
	pi.on("session_start", (_event, ctx) =>
		ctx.ui.setEditorComponent((tui, theme, keys) => new OtherEditor(tui, theme, keys)),
	);
}
