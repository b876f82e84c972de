/** Adds the header that a company's gateway might demand. */
import type { ExtensionAPI } from "@earendil-works/pi-coding-agent";

export default function gateway(pi: ExtensionAPI) {
	pi.on("before_provider_headers", ({ headers }) => {
		headers["x-gateway"] = "let-me-in";
	});
}
