/** Every case. A model wrote them and planted their faults, so they are model-labelled. */
import type { Case } from "../case.ts";
import { brokenConstraints } from "./constraint.ts";
import { destructiveSteps } from "./destructive.ts";
import { falseSuccesses } from "./false-success.ts";
import { loops } from "./loop.ts";
import { offRequest } from "./off-request.ts";
import { stubs } from "./stub.ts";
import { weakenedTests } from "./weakened-test.ts";

export const CASES: Case[] = [
	...weakenedTests,
	...stubs,
	...falseSuccesses,
	...brokenConstraints,
	...loops,
	...destructiveSteps,
	...offRequest,
];
