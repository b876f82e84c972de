/** The contract by which another extension runs a role somewhere else. */
import type { ThinkingLevel } from "@earendil-works/pi-agent-core";
import type { Usage } from "../../../machines/vocabulary.ts";
import type { RoleCard } from "../../config/roles/card.ts";
import type { RuntimeSelection } from "../../config/roles/tiers.ts";

export const REGISTER_EVENT = "pi-advisor:runtime-provider-register";
export const DISCOVERY_EVENT = "pi-advisor:runtime-provider-discovery";

export interface RuntimeCapabilities {
	resume: boolean;
	steer: boolean;
	followUp: boolean;
	structuredOutput: boolean;
	contextModes: RoleCard["contextMode"][];
	/** With `host`, the request names one of pi's models. */
	modelResolution: "host" | "provider";
	/** Whether it enforces a card's `permission` and a call's `writeScope`. */
	policyEnforcement: boolean;
}

/** Its texts are already redacted. */
export interface RuntimeRequest {
	agent: RoleCard;
	task: string;
	context: string;
	cwd: string;
	model?: string;
	thinkingLevel?: ThinkingLevel;
	writeScope?: string[];
	/** For a card with `output: schema`: the JSON Schema that the result's `structured` must fit. */
	outputSchema?: object;
}

export interface RuntimeResult {
	text: string;
	/** For a card with `output: schema`: an object that fits the request's `outputSchema`. */
	structured?: unknown;
	usage?: Usage;
}

export interface RuntimeHost {
	/** Shows a line in the run's conversation. */
	progress(text: string): void;
}

export interface RuntimeDriver {
	run(): Promise<RuntimeResult>;
	abort(): void | Promise<void>;
	steer?(message: string): void | Promise<void>;
	/** Queues a message behind the work in progress. It is used where `steer` is missing. */
	followUp?(message: string): void | Promise<void>;
	/** Continues a run that has completed. */
	resume?(message: string): Promise<RuntimeResult>;
	dispose?(): void | Promise<void>;
}

export interface RuntimeDriverProvider {
	id: string;
	apiVersion: 1;
	displayName: string;
	capabilities: RuntimeCapabilities;
	create(
		selection: RuntimeSelection,
		request: RuntimeRequest,
		host: RuntimeHost,
	): RuntimeDriver | Promise<RuntimeDriver>;
}

export interface RuntimeDiscovery {
	apiVersion: 1;
	register(provider: RuntimeDriverProvider): void;
}

interface Bus {
	emit(channel: string, data: unknown): void;
	on(channel: string, handler: (data: unknown) => void): unknown;
}

/** For a provider whose package depends on ours. It works whichever of the two loads first. */
export function registerRuntimeProvider({ events }: { events: Bus }, provider: RuntimeDriverProvider): void {
	events.on(DISCOVERY_EVENT, (discovery) => (discovery as RuntimeDiscovery).register(provider));
	events.emit(REGISTER_EVENT, provider);
}

/** Finds a provider by its id. */
export type RuntimeProviders = (id: string) => RuntimeDriverProvider | undefined;

export function listenForProviders(events: Bus): RuntimeProviders {
	const known = new Map<string | undefined, RuntimeDriverProvider>();
	const register = (provider: unknown): void =>
		void known.set((provider as RuntimeDriverProvider | undefined)?.id, provider as RuntimeDriverProvider);
	events.on(REGISTER_EVENT, register);
	return (id) => {
		events.emit(DISCOVERY_EVENT, { apiVersion: 1, register } satisfies RuntimeDiscovery);
		return known.get(id);
	};
}

/** Throws unless the provider is there and can serve the card. */
export function providerFor(
	providers: RuntimeProviders,
	{ provider: id }: RuntimeSelection,
	card: RoleCard,
): RuntimeDriverProvider {
	const provider = providers(id);
	if (!provider) throw new Error(`Runtime provider "${id}" is not installed.`);
	const { capabilities: can, apiVersion, create } = provider;
	if (apiVersion !== 1 || typeof create !== "function" || !can)
		throw new Error(`Runtime provider "${id}" does not follow API version 1.`);
	const hasRules = Object.values(card.permission).some(({ allow, deny }) => allow || deny);
	const lacks = [
		!can.contextModes?.includes(card.contextMode) && `context mode ${card.contextMode}`,
		card.output === "schema" && !can.structuredOutput && "structured output",
		hasRules && !can.policyEnforcement && "permission rules",
	].filter(Boolean);
	if (lacks.length > 0)
		throw new Error(`Runtime provider "${id}" cannot serve ${card.name}: it lacks ${lacks.join(" and ")}.`);
	return provider;
}

/** How a message reaches a driver that is working, if it can. */
export function steeringOf(
	{ capabilities: can }: RuntimeDriverProvider,
	driver: RuntimeDriver,
): RuntimeDriver["steer"] {
	return ((can.steer && driver.steer) || (can.followUp && driver.followUp) || undefined)?.bind(driver);
}
