/**
 * Runs `node <arguments>` with the programs that pi needs on the PATH. It is plain JavaScript, so that a Node too old
 * for pi can still start it. What the system lacks comes from conda-forge into `.tools/`, if micromamba is there.
 */
import { spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { fileURLToPath } from "node:url";

const PREFIX = fileURLToPath(new URL("../.tools/env", import.meta.url));
const env = { ...process.env, PATH: `${join(PREFIX, "bin")}${delimiter}${process.env.PATH}` };

function versionOf(program, flag = "--version") {
	return spawnSync(program, [flag], { env, encoding: "utf8" }).stdout ?? "";
}

const NODE = {
	name: "Node 22.19 or newer",
	conda: "nodejs=24",
	serves: () => versionOf("node").localeCompare("v22.19", "en", { numeric: true }) >= 0,
};
const PROGRAMS = [
	NODE,
	{ name: "ripgrep", conda: "ripgrep", serves: () => versionOf("rg") },
	{ name: "fd", conda: "fd-find", serves: () => versionOf("fd") || versionOf("fdfind") },
	{ name: "tmux", conda: "tmux", serves: () => versionOf("tmux", "-V") },
];

const names = (programs) => programs.map(({ name }) => name).join(", ");
let missing = PROGRAMS.filter(({ serves }) => !serves());

if (missing.length > 0 && versionOf("micromamba")) {
	console.error(`Installing ${names(missing)} from conda-forge into .tools/`);
	const verb = existsSync(join(PREFIX, "conda-meta")) ? "install" : "create";
	const options = ["--yes", "--quiet", "--prefix", PREFIX, "--override-channels", "--channel", "conda-forge"];
	spawnSync("micromamba", [verb, ...options, ...missing.map(({ conda }) => conda)], { stdio: ["ignore", 2, 2] });
	missing = missing.filter(({ serves }) => !serves());
}
if (missing.length > 0) {
	console.error(`Missing: ${names(missing)}. Install that, or install micromamba and this command will fetch it.`);
	if (missing.includes(NODE)) process.exit(1);
}

// The child owns the terminal, and decides what Ctrl+C means.
process.on("SIGINT", () => {});
process.exit(spawnSync("node", process.argv.slice(2), { env, stdio: "inherit" }).status ?? 1);
