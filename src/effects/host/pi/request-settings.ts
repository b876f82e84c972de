/** What pi applies to its own requests and not to an extension's, as far as an extension can apply it too. */
import type { ProviderHeaders, SimpleStreamOptions } from "@earendil-works/pi-ai";
import type { ExtensionAPI } from "@earendil-works/pi-coding-agent";
import type { HostModel } from "../../ports.ts";
import type { Bridge } from "../bridge.ts";

type Options = SimpleStreamOptions & { transformHeaders(own: ProviderHeaders): ProviderHeaders };

export function followRequestSettings(pi: ExtensionAPI, bridge: Bridge): (model: HostModel) => Options {
	/** Other extensions change this object in place, so it ends up with what each of them added. */
	let latest: { address: string; headers: ProviderHeaders } | undefined;
	const addressOf = (model?: HostModel): string => `${model?.provider} ${model?.baseUrl}`;
	bridge.on("before_provider_headers", ({ headers }, { model }) => {
		latest = { address: addressOf(model), headers };
	});
	return (model) => {
		const { thinkingBudgets, transport, websocketConnectTimeoutMs, retry } = pi.getSettings();
		const timeoutMs = retry?.provider?.timeoutMs;
		// They may hold a credential, so they go only where the primary's request went.
		const added = latest?.address === addressOf(model) ? latest.headers : {};
		return {
			...(thinkingBudgets && { thinkingBudgets }),
			...(transport && { transport }),
			...(typeof websocketConnectTimeoutMs === "number" && { websocketConnectTimeoutMs }),
			...(typeof timeoutMs === "number" && { timeoutMs }),
			transformHeaders: (own) => ({ ...added, ...own }),
		};
	};
}
