/** Runs before each test file. */
import { subscribe } from "node:diagnostics_channel";
import type { ServerResponse } from "node:http";
import { beforeEach } from "vitest";
import { NOT_ON_OMP } from "../exceptions.ts";

// Oh My Pi's transport repeats a failed request five times unless this header is there, which would hide a scripted
// failure from the code that a scenario is about.
subscribe("http.server.request.start", (started) => {
	(started as { response: ServerResponse }).response.setHeader("rate_limit_type", "max_parallel_requests");
});

beforeEach(({ task, skip }) => {
	const reason = Object.entries(NOT_ON_OMP).find(([, names]) => names.some((name) => task.name.startsWith(name)))?.[0];
	if (reason && !task.file.name.endsWith(".omp.ts")) skip(reason);
});
