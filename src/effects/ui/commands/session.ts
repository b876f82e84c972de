/** Commands about the running session. None of them writes a config file. */

import { lazy } from "../../base/lazy.ts";
import { count, cut } from "../../base/text.ts";
import { shortPath } from "../../config/describe.ts";
import { suggestion } from "../../config/kinds.ts";
import { rememberSwitch, rememberSwitchedOff } from "../../config/process-switch.ts";
import { slug } from "../../config/read-layer.ts";
import { splitLevel } from "../../config/routes.ts";
import { sealNotice } from "../../config/sealed.ts";
import { heard } from "../../runtime.ts";
import type { CommandParts, Parts } from "../parts.ts";
import { statusReport } from "../status-report.ts";
import { type Command, command, isOneWord } from "./command.ts";

export function switchTo(parts: Parts<"core">, on: boolean): void {
	rememberSwitch(on);
	parts.core.dispatch({ type: "user.switched", on });
	if (on) parts.core.dispatch({ type: "user.resumed" });
}

/** Whoever switches watchers on should hear who gets the session, since that may be the chat model by default. */
export function withModels({ settings }: Parts<"settings">): string {
	const names = settings.config.advisors.flatMap(({ routes: [route] }) => (route ? splitLevel(route.id).name : []));
	return names.length > 0 ? `, with ${[...new Set(names)].join(" and ")}` : "";
}

function advisorCalled(
	{ settings, platform }: Parts<"platform" | "settings">,
	typed: string,
): { id: string; name: string } {
	const { advisors, layers } = settings.config;
	const named = ({ id }: { id: string }): boolean => id === slug(typed);
	const advisor = advisors.find(named);
	if (advisor) return advisor;
	const file = layers.findLast(({ entries }) => entries?.some(named))?.source;
	if (file)
		throw new Error(
			`"${typed}" is in ${shortPath(settings, file)}, but does not run here. See /${platform.command} config.`,
		);
	const names = advisors.map(({ name }) => name);
	throw new Error(
		`No advisor is called "${cut(typed, 40)}".${suggestion(typed, names) || ` Your advisors: ${names.join(", ") || "none"}.`}`,
	);
}

function switchOne(parts: Parts<"core" | "platform" | "settings">, typed: string, on: boolean): string {
	const { id, name } = advisorCalled(parts, typed);
	const slash = `/${parts.platform.command}`;
	if (on && parts.core.view().sealed) throw new Error(sealNotice(parts).join("\n"));
	const { power } = parts.core.view();
	parts.core.dispatch({ type: "user.switchedAdvisor", advisorId: id, on });
	const view = parts.core.view();
	if (view.power !== power) rememberSwitch(true);
	rememberSwitchedOff(view.switches.switchedOff);
	if (!on) return `${name} is off until you quit, or until ${slash} on ${name}. Its notes are kept.`;
	const others = view.watchers.filter(({ phase }) => phase === "off").map(({ spec }) => spec.name);
	const paused = view.mode === "paused" ? `, but paused until ${slash} resume` : "";
	return `${name} is on${paused}.${others.length > 0 ? ` Still off: ${others.join(", ")}.` : ""}`;
}

export function setSubagents(parts: Parts<"settings">, on: boolean): Promise<void> {
	process.env.PI_ADVISOR_SUBAGENTS = on ? "1" : "0";
	return parts.settings.reload();
}

/** One word counts too, so that a slip in it is answered with the right name. */
function isAdvisorName(args: string, parts: Parts<"settings">): boolean {
	return (
		isOneWord(args) || parts.settings.config.layers.some(({ entries }) => entries?.some(({ id }) => id === slug(args)))
	);
}

function advisorIds(parts: Parts<"settings">, typed: string[]): string[] {
	return typed.length === 0 ? parts.settings.config.advisors.map(({ id }) => id) : [];
}

export const SESSION_COMMANDS: Command<CommandParts>[] = [
	command({
		name: "status",
		about: "Show state, cost and settings",
		uses: ["core", "journal", "models", "notices", "platform", "roles", "runs", "settings"],
		async run({ parts }) {
			await parts.settings.reload();
			const { pastReviews } = await lazy(() => import("../../trace/past-reviews.ts"));
			const past = pastReviews(await parts.journal.read());
			parts.notices.card({ level: "plain", text: await statusReport(parts, past) });
		},
	}),
	command({
		name: "on",
		usage: "[name]",
		about: "Turn the advisor on, until you quit",
		uses: ["core", "platform", "settings"],
		fits: isAdvisorName,
		options: advisorIds,
		async run({ parts }, name) {
			// The user's word covers the files as they are now.
			await parts.settings.reload();
			if (name) return switchOne(parts, name, true);
			switchTo(parts, true);
			const empty = parts.settings.config.advisors.length === 0;
			const caveat = empty
				? `, but every advisor in your settings is disabled. See /${parts.platform.command} config`
				: withModels(parts);
			const passing =
				parts.core.view().switches.watchByDefault || parts.platform.isSubagent()
					? []
					: [`That lasts until you quit. /${parts.platform.command} enable saves it.`];
			return [`The advisor is on${caveat}.`, ...passing, ...sealNotice(parts)].join("\n");
		},
	}),
	command({
		name: "off",
		usage: "[name]",
		about: "Turn the advisor off, until you quit",
		uses: ["core", "platform", "settings"],
		fits: isAdvisorName,
		options: advisorIds,
		run({ parts }, name) {
			if (name) return switchOne(parts, name, false);
			switchTo(parts, false);
			return `The advisor is off until you quit. /${parts.platform.command} disable turns it off for good.`;
		},
	}),
	command({
		name: "pause",
		usage: "",
		about: "Stop reviewing for now, and keep waiting notes",
		uses: ["core", "platform"],
		fits: (args) => /^(for )?\d/i.test(args),
		run({ parts }, duration) {
			if (duration)
				throw new Error(
					`pause takes no duration. For the quiet time, use /${parts.platform.command} set midPauseMs ${duration}.`,
				);
			parts.core.dispatch({ type: "user.paused" });
			return "The advisor is paused. The inbox is kept.";
		},
	}),
	command({
		name: "resume",
		about: "End a pause",
		uses: ["core", "platform", "settings"],
		run({ parts }) {
			parts.core.dispatch({ type: "user.resumed" });
			if (parts.core.view().sealed) return sealNotice(parts).join("\n");
			return parts.core.view().mode === "on"
				? "The advisor is watching again."
				: `The advisor is off. /${parts.platform.command} on starts it.`;
		},
	}),
	command({
		name: "inbox",
		about: "Read, send or dismiss waiting notes",
		uses: ["branch", "core", "journal", "notices", "platform", "record"],
		run: async (screen) => (await lazy(() => import("../panels/inbox.ts"))).showInbox(screen),
	}),
	command({
		name: "clear",
		about: "Dismiss all waiting notes",
		uses: ["core"],
		run({ parts }) {
			const { inbox } = parts.core.view();
			parts.core.dispatch({ type: "user.dismissed" });
			return `Dismissed ${count(inbox.length, "note")}.`;
		},
	}),
	command({
		name: "allow",
		about: "Let the last refused call run once",
		uses: ["calls", "core"],
		async run({ parts }) {
			if (!heard(parts.core.dispatch({ type: "user.allowedCall" })).verdict)
				throw new Error("No refused call is waiting to be allowed.");
			return `Allowed once, without a review: ${(await parts.calls()).lastRefused()}\nTell the agent to try it again. That holds until the agent has finished your next prompt.`;
		},
	}),
	command({
		name: "stream",
		usage: "[name]",
		about: "Watch what an advisor sees",
		uses: ["core", "notices", "platform", "runs", "settings"],
		fits: isAdvisorName,
		options: advisorIds,
		run: async (screen, name) => (await lazy(() => import("../panels/stream.ts"))).showStream(screen, name),
	}),
];
