/**
 * What a host loads. Its loader is slow for each file, so this runs the bundle that `npm run build` made of
 * extension.ts, and hands the host the source only when that bundle cannot be used.
 */
import { fileURLToPath } from "node:url";
import * as core from "@earendil-works/pi-agent-core";
import * as ai from "@earendil-works/pi-ai";
import * as sdk from "@earendil-works/pi-coding-agent";
import * as tui from "@earendil-works/pi-tui";
import * as typebox from "typebox";
import { loadBundle } from "./bundle.ts";

/** The peer dependencies. Only the host's loader can find its own copies. */
const HOST_PACKAGES = {
	"@earendil-works/pi-agent-core": core,
	"@earendil-works/pi-ai": ai,
	"@earendil-works/pi-coding-agent": sdk,
	"@earendil-works/pi-tui": tui,
	typebox,
};
const ROOT = fileURLToPath(new URL("..", import.meta.url));
/** Computed, because Oh My Pi parses all that a literal import leads to, whether or not it runs. */
const SOURCE = fileURLToPath(new URL("extension.ts", import.meta.url));

const extension: sdk.ExtensionFactory = loadBundle(ROOT, HOST_PACKAGES) ?? (await import(SOURCE)).default;
export default extension;
