import { expect, test } from "vitest";
import { runBeforeYield, watchBeforeYield } from "../../src/effects/host/omp/before-yield.ts";

test("our hook follows the one that was there, and replaces only itself", async () => {
	class Slot {
		#hook?: () => unknown;
		setOnBeforeYield(hook?: () => unknown) {
			this.#hook = hook;
		}
		yield = () => this.#hook?.();
	}
	watchBeforeYield(Slot.prototype);
	const watching = Slot.prototype.setOnBeforeYield;
	watchBeforeYield(Slot.prototype);
	expect(Slot.prototype.setOnBeforeYield).toBe(watching);

	const agent = new Slot();
	const calls: string[] = [];
	const hook = (name: string) => async () => void calls.push(name);
	const yielded = async () => {
		await agent.yield();
		return calls.splice(0);
	};
	runBeforeYield(agent, hook("first"));
	runBeforeYield(agent, hook("second"));
	expect(await yielded()).toEqual(["second"]);
	agent.setOnBeforeYield(hook("theirs"));
	runBeforeYield(agent, hook("third"));
	runBeforeYield(agent, hook("fourth"));
	expect(await yielded()).toEqual(["theirs", "fourth"]);
});
