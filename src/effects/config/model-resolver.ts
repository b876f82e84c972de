export interface NamedModel {
	provider: string;
	id: string;
	name?: string;
}

export type ModelResolver<Model> = (target: string) => Model;

/** Resolves `provider/id`, or an id or name that exactly one model has. It throws rather than guess. */
export function createModelResolver<Model extends NamedModel>(available: () => Model[]): ModelResolver<Model> {
	return (target) => {
		const wanted = target.trim().toLowerCase();
		const fullName = ({ provider, id }: Model): string => `${provider}/${id}`;
		const exact = available().filter((model) => fullName(model).toLowerCase() === wanted);
		const found =
			exact.length > 0
				? exact
				: available().filter(({ id, name }) => id.toLowerCase() === wanted || name?.toLowerCase() === wanted);
		if (found.length > 1) throw new Error(`"${target}" could be ${found.map(fullName).join(" or ")}`);
		if (!found[0]) throw new Error(`"${target}" is unknown or has no credentials`);
		return found[0];
	};
}
