/** What another package may import, if it has ours among its own dependencies. A single file can import only types. */

export {
	type RuntimeCapabilities,
	type RuntimeDiscovery,
	type RuntimeDriver,
	type RuntimeDriverProvider,
	type RuntimeHost,
	type RuntimeRequest,
	type RuntimeResult,
	registerRuntimeProvider,
} from "./effects/advisors/role/provider.ts";
export { type AdvisorReport, advisorReportSchema } from "./effects/advisors/role/report.ts";
export { createModelResolver, type ModelResolver, type NamedModel } from "./effects/config/model-resolver.ts";
export { loadBuiltInAgent, type RoleCard } from "./effects/config/roles/card.ts";
export type { RuntimeSelection } from "./effects/config/roles/tiers.ts";
