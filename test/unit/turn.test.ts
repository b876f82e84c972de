import { expect, test } from "vitest";
import { turnEnded } from "../../src/effects/transcript/turn.ts";

const [WORKED, FAILED] = [{ isError: false }, { isError: true }];

test.for([
	["stop", [], {}, { outcome: "completed", final: true, toolFailed: false }],
	["stop", [], { moreQueued: true }, { outcome: "completed", final: false, toolFailed: false }],
	["toolUse", [WORKED, FAILED], {}, { outcome: "completed", final: false, toolFailed: true }],
	["toolUse", [WORKED], { aborted: true }, { outcome: "aborted", final: false, toolFailed: false }],
	["error", [], {}, { outcome: "error", final: true, toolFailed: false }],
	["error", [], { aborted: true }, { outcome: "aborted", final: true, toolFailed: false }],
	["aborted", [], {}, { outcome: "aborted", final: true, toolFailed: false }],
	["aborted", [], { aborted: true, cutShort: true }, { outcome: "error", final: true, toolFailed: false }],
])("a reply that ends in %s, with the results %j and %j", ([stopReason, toolResults, circumstances, expected]) => {
	const turn = { message: { role: "assistant", stopReason }, toolResults };
	expect(turnEnded(turn, circumstances)).toEqual({ type: "turn.ended", ...expected });
});
