/** What a role with `output: schema` hands in. */
import { isRecord } from "../../base/records.ts";

const VERDICTS = ["safe_to_proceed", "proceed_with_changes", "blocked", "need_more_information"] as const;
const CONFIDENCES = ["low", "medium", "high"] as const;

export interface AdvisorReport {
	verdict: (typeof VERDICTS)[number];
	confidence: (typeof CONFIDENCES)[number];
	report_markdown: string;
}

/** A JSON Schema. */
export const advisorReportSchema = {
	type: "object",
	properties: {
		verdict: { type: "string", enum: VERDICTS },
		confidence: { type: "string", enum: CONFIDENCES },
		report_markdown: { type: "string" },
	},
	required: ["verdict", "confidence", "report_markdown"],
} as const;

export function isReport(value: unknown): value is AdvisorReport {
	if (!isRecord(value) || typeof value.report_markdown !== "string" || !value.report_markdown.trim()) return false;
	return VERDICTS.some((known) => known === value.verdict) && CONFIDENCES.some((known) => known === value.confidence);
}
