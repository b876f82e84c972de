/** Oh My Pi's extension API, in the shape of pi's. */
import type { ExtensionAPI, Theme, ToolDefinition } from "@earendil-works/pi-coding-agent";
import { THINKING_LEVELS } from "../../config/table.ts";

type RenderOptions = Parameters<NonNullable<ToolDefinition["renderResult"]>>[1];
type RenderContext = Parameters<NonNullable<ToolDefinition["renderResult"]>>[3];

/** The host takes `search` for an old name of its `grep`, and would activate that instead. */
const toOmpName = (name: string): string => (name === "search" ? "search_agent" : name);
const toPiName = (name: string): string => (name === "search_agent" ? "search" : name);

function toOmpTool({ renderCall, renderResult, promptGuidelines = [], ...tool }: ToolDefinition): object {
	const context = (args: unknown, options: RenderOptions, isError = false): RenderContext =>
		({ ...options, args, isError, state: {}, invalidate() {} }) as RenderContext;
	return {
		...tool,
		name: toOmpName(tool.name),
		// The host has no place for guidelines in its prompt, and declares only essential tools to the model.
		description: [tool.description, ...promptGuidelines].join("\n"),
		loadMode: "essential",
		...(renderCall && {
			renderCall: (args: never, options: RenderOptions, theme: Theme) =>
				renderCall(args, theme, context(args, options)),
		}),
		...(renderResult && {
			renderResult: (result: Parameters<typeof renderResult>[0], options: RenderOptions, theme: Theme, args: unknown) =>
				renderResult(result, options, theme, context(args, options, result.isError)),
		}),
	};
}

/** While `hasMoved`, an entry would land in a session that it is not about. */
export function presentAsPi(omp: ExtensionAPI, hasMoved: () => boolean): ExtensionAPI {
	const overrides: Partial<ExtensionAPI> = {
		registerTool: (tool) => omp.registerTool(toOmpTool(tool as unknown as ToolDefinition) as ToolDefinition),
		getActiveTools: () => omp.getActiveTools().map(toPiName),
		setActiveTools: (names) => omp.setActiveTools(names.map(toOmpName)),
		appendEntry: (type, data) => (hasMoved() ? undefined : omp.appendEntry(type, data)),
		// The host also has levels that mean "decide later".
		getThinkingLevel: () => THINKING_LEVELS.find((level) => level === omp.getThinkingLevel()) ?? "off",
	};
	return new Proxy(omp, {
		get(target, key) {
			const value = Reflect.get(Object.hasOwn(overrides, key) ? overrides : target, key);
			return typeof value === "function" ? value.bind(target) : value;
		},
	});
}
