import { join } from "node:path";
import { expect, test } from "vitest";
import { advise, inOrder, say, silence } from "../support/models.ts";
import { runPrint } from "../support/rpc.ts";
import { ROOT } from "../support/sandbox.ts";
import { sandbox } from "../support/start.ts";

test("--advisor-wait keeps the before-yield hook that was there", async () => {
	const box = await sandbox({ args: ["-e", join(ROOT, "test/omp/support/yield-extension.ts")] });
	box.P.answers(inOrder(say("first answer"), say("fixed answer")));
	box.A.answers(inOrder(advise("concern", "no migration"), silence));
	const { stdout, stderr } = await runPrint(box, "--advisor-wait", "-p", "go");
	expect(stdout).toBe("fixed answer\n");
	expect(stderr.match(/the earlier hook ran/g)).toHaveLength(2);
});
