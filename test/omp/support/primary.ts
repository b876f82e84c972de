/** Lets a script for pi's primary play Oh My Pi's. */
import type { Model, Reply, Request } from "../../support/models.ts";

/** Scenarios use pi's names for the command and the search tool. */
function inPiWords(request: Request) {
	request.tools = request.tools.map((name) => (name === "search_agent" ? "search" : name));
	for (const message of request.body.messages) {
		if (typeof message.content === "string") message.content = message.content.replaceAll("/pi-advisor ", "/advisor ");
	}
}

function inOmpWords({ calls, ...reply }: Reply): Reply {
	return { ...reply, calls: calls?.map(([name, args]) => [name === "search" ? "search_agent" : name, args]) };
}

export function adaptPrimary(model: Model) {
	const offer = model.offer.bind(model);
	const seen = new WeakSet<Request>();
	/** The provider asks once more before the session hears of a failure, so that request fails in the same way. */
	const repeats: Reply[] = [];
	model.offer = async (request) => {
		if (seen.has(request)) return offer(request);
		seen.add(request);
		const { reply } = request;
		const repeat = repeats.shift();
		if (repeat) {
			model.requests.pop();
			return reply(repeat);
		}
		inPiWords(request);
		request.reply = (answer) => {
			if ((answer.status ?? 0) >= 500) repeats.push(answer);
			reply(inOmpWords(answer));
		};
		return offer(request);
	};
}
