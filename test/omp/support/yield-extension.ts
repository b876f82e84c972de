/** Takes the agent's one before-yield hook, as the session of Oh My Pi 18.3 does. */
import type { ExtensionAPI } from "@earendil-works/pi-coding-agent";
import type { Wire } from "../../support/rpc.ts";

export default function takeHook(pi: ExtensionAPI) {
	pi.on("session_start", () => {
		const [main] = (pi as Wire).pi.AgentRegistry.global().list();
		main.session.agent.setOnBeforeYield(() => void process.stderr.write("the earlier hook ran\n"));
	});
}
