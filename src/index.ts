/** What other extensions may import. */
export { loadBuiltInAgent, type RoleCard } from "./effects/roles/card.ts";
export { createModelResolver, type ModelResolver, type NamedModel } from "./effects/roles/model-resolver.ts";
export {
	type RuntimeCapabilities,
	type RuntimeDiscovery,
	type RuntimeDriver,
	type RuntimeDriverProvider,
	type RuntimeHost,
	type RuntimeRequest,
	type RuntimeResult,
	type RuntimeSelection,
	registerRuntimeProvider,
} from "./effects/roles/provider.ts";
export { type AdvisorReport, advisorReportSchema } from "./effects/roles/report.ts";
