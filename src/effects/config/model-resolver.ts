export interface NamedModel {
	provider: string;
	id: string;
	name?: string;
}

export type ModelResolver<Model> = (target: string) => Model;

/**
 * The one way from a name to a model, for watchers, consults and roles. It takes `provider/id`, or an id or name that
 * exactly one model has. Anything else is left to `loosely`, which is the host's own search. It throws rather than guess.
 */
export function resolveModel<Model extends NamedModel>(
	target: string,
	available: Model[],
	loosely?: (name: string) => Model | undefined,
): Model {
	const wanted = target.trim().toLowerCase();
	const fullName = ({ provider, id }: Model): string => `${provider}/${id}`;
	const exact = available.filter((model) => fullName(model).toLowerCase() === wanted);
	// `a/b` may also be an id at a reseller. Only the host knows whether `a` is a provider that the user meant.
	const bare = loosely && wanted.includes("/") ? [] : available;
	const found =
		exact.length > 0 ? exact : bare.filter(({ id, name }) => [id, name].some((word) => word?.toLowerCase() === wanted));
	const model = found.length === 1 ? found[0] : loosely?.(target);
	if (model) return model;
	throw new Error(
		`"${target}" ${found.length > 1 ? `could be ${found.map(fullName).join(" or ")}` : "is unknown or has no credentials"}`,
	);
}

export function createModelResolver<Model extends NamedModel>(available: () => Model[]): ModelResolver<Model> {
	return (target) => resolveModel(target, available());
}
