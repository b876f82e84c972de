/** The one list of risky commands. To add one, add a row. The first row that matches gives the label. */
import { DATABASE_LABEL, RECURSIVE_LABEL, WILDCARD_LABEL } from "./code.ts";
import { isDatabase, LONGEST_PATH_CHARS } from "./disposable.ts";
import { inFolder, redirectedTo } from "./files.ts";
import { type SimpleCommand, shellOperands } from "./parse.ts";
import { FILLED_IN, type Program, programsOf } from "./programs.ts";
import { DATA_LABEL, SQL_DROP, SQL_EMPTY } from "./sql.ts";
import { type Subcommands, subcommandsOf } from "./subcommands.ts";
import { valuesOfWord } from "./variables.ts";

/** A program with what the rest of its command line says about it. */
export interface Use extends Program {
	command: SimpleCommand;
	isDisposable(path: string): boolean;
	isGlob(word: string): boolean;
	/** It has no answer where only the running shell knows the path, or where there is no file system to ask. */
	exists(path: string): boolean | undefined;
}

export interface Risk {
	/** It follows "checking" in the status row and is stored, so it never quotes the command. */
	label: string;
	/** The names of the programs, with spaces between them. */
	programs: string;
	/** Without it, every use of the program is risky. */
	when?: Test;
}

type Test = (use: Use) => boolean;

const all =
	(...tests: Test[]): Test =>
	(use) =>
		tests.every((test) => test(use));
const any =
	(...tests: Test[]): Test =>
	(use) =>
		tests.some((test) => test(use));
const not =
	(test: Test): Test =>
	(use) =>
		!test(use);
const word =
	(pattern: RegExp): Test =>
	({ words }) =>
		words.some((text) => pattern.test(text));

/** `option("f --force")` holds for `-f`, `-xf`, `--force` and `--force=yes`, unless they come after `--`. */
function option(spellings: string): Test {
	const names = spellings.split(" ");
	return ({ words }) =>
		words.slice(0, words.includes("--") ? words.indexOf("--") : undefined).some((text) => {
			if (/=(?:false|0)$/.test(text)) return false;
			if (text.startsWith("--")) return names.includes(text.split("=", 1)[0] ?? "");
			return (
				/^-[a-z0-9]+(?:=true)?$/i.test(text) &&
				names.some((name) => name.length === 1 && text.replace("=true", "").includes(name))
			);
		});
}

/** The words that are no options. `valued` names the options that take the next word as their value. */
function operands({ words }: Program, valued?: RegExp): string[] {
	return words.filter((text, at) => !text.startsWith("-") && !valued?.test(words[at - 1] ?? ""));
}

export const VALUED =
	/^(?:-[cCnfpHFw]|--(?:git-dir|work-tree|namespace|context|kube-context|kubeconfig|profile|region|endpoint-url|project|filter|prefix|workspace|file|cwd))$/;

/** Each row of a program asks for them. */
const SUBCOMMANDS = new WeakMap<readonly string[], Subcommands[]>();

/** `verb("stash (drop|clear)")` holds if the operands start with those words. `rest` sees what follows the first. */
function verb(pattern: string, ...rest: Test[]): Test {
	const start = new RegExp(`^(?:${pattern})(?: |$)`);
	return (use) => {
		const readings = SUBCOMMANDS.get(use.words) ?? subcommandsOf(use.words, VALUED);
		SUBCOMMANDS.set(use.words, readings);
		const found = readings.find(({ text }) => start.test(text));
		return found !== undefined && all(...rest)({ ...use, words: use.words.slice(found.at + 1) });
	};
}

/** It is asked about once for each `{}`, so a longer `find` gets no benefit of the doubt. */
const MOST_FIND_WORDS = 100;

/** Whether `find` starts in disposable places, or picks only disposable names. */
function findsDisposable({ words }: Program, use: Use): boolean {
	if (words.length > MOST_FIND_WORDS) return false;
	const end = words.findIndex((text) => /^(?:-[a-z]|[(!])/.test(text));
	const roots = words.slice(0, end < 0 ? undefined : end).filter((text) => !text.startsWith("-"));
	if (roots.length > 0 && roots.every(use.isDisposable)) return true;
	const names = words.filter((_, at) => /^-i?name$/.test(words[at - 1] ?? ""));
	const choices = words.filter((text) => /^-or?$/.test(text)).length + 1;
	const isNegated =
		words.some((text) => /^(?:!|-not|-prune)$/.test(text)) && (choices > 1 || !words.includes("-prune"));
	return !isNegated && names.length >= choices && names.every(use.isDisposable);
}

function isKept(path: string, use: Use): boolean {
	return path === FILLED_IN && use.finder ? !findsDisposable(use.finder, use) : !use.isDisposable(path);
}

const touchesKept: Test = (use) => {
	const paths = operands(use);
	return paths.length === 0 || paths.some((path) => isKept(path, use));
};
/** With the values of a variable in its place, as in `for f in *.csv; do rm "$f"; done`. */
function keptPaths(use: Use, isWanted: (path: string) => boolean): IteratorObject<string> {
	return operands(use)
		.values()
		.flatMap((path) => valuesOfWord(path, use.command.variables))
		.filter((path) => path.length > LONGEST_PATH_CHARS || (isWanted(path) && isKept(path, use)));
}
const touchesMany: Test = (use) =>
	keptPaths(use, (path) => path === FILLED_IN || use.isGlob(path) || /^(?:\$\(.*\)|`.*`)$/s.test(path)).some(Boolean);
const MANY_FILES = 4;
/** An agent ends many a task by removing the scripts that it tried things with. */
const TRIAL_SCRIPT = /^(?:repro(?:duce)?|verify|check|debug|scratch|te?mp)(?:[-_]\w+)?\.(?:py|[cm]?[jt]s|sh|rb)$/;
const namesMany: Test = (use) =>
	keptPaths(use, (path) => !TRIAL_SCRIPT.test(path))
		.drop(MANY_FILES - 1)
		.some(Boolean);
const namesDatabase: Test = (use) => keptPaths(use, isDatabase).some(Boolean);

export const WIPE_LABEL = "wiping a file";

/** The files that it leaves empty, as `: > a` and `cp /dev/null a` do. Writing content over a file is ordinary work. */
export function emptiedBy({ name, words, command }: Use): string[] {
	const text = words.join(" ");
	if (name === "cp") return words.at(-2) === "/dev/null" ? words.slice(-1) : [];
	if (name === "dd" && /\bif=\/dev\/(?:null|zero|u?random)\b/.test(text))
		return words.filter((word) => /^of=(?!\/dev\/)/.test(word)).map((word) => word.slice("of=".length));
	const printsNothing =
		/^(?:|:|true)$/.test(name) ||
		(/^(?:echo|printf)$/.test(name) && /^(?:-n ?)?$/.test(text)) ||
		(name === "cat" && text === "/dev/null");
	if (!printsNothing || command.isGroup) return [];
	return redirectedTo(command).flatMap(({ path, appends }) => (appends ? [] : path));
}

const force = option("f --force");
const forReal = not(word(/^--dry-?run(?:=(?:client|server|true))?$/));
const notDry = not(option("n --dry-run"));

export const DEVICE_LABEL = "a write to a device";
export const DISK = /^\/dev\/(?:[shv]d[a-z]|xvd|nvme|mmcblk|r?disk|md\d|dm-|loop\d|mapper\/|k?mem$)/;
/** The root, a home, the current or a parent folder, a system folder, or a variable that may hold one of these. */
const WIDE =
	/^(?:\/[^/]*|\/(?:home|Users|usr|var|etc)\/[^/]+|~[^/]*(?:\/\.\w+)?|\$\{?\w+\}?|\.\.?(?:\/\.\.)*|\*)\/?\*?$/;

function folderOfGit({ command: { words } }: Use): string | undefined {
	return words.find((_, at) => words[at - 1] === "-C");
}

/** `git checkout main` switches branches. With a second operand, or one that is a path, it overwrites files. */
const checksOutPaths: Test = (use) => {
	if (use.words.slice(0, -1).includes("--") || option("p --patch --pathspec-from-file --ours --theirs")(use))
		return true;
	if (option("b B --orphan")(use)) return false;
	const found = operands(use);
	const [path] = found;
	if (path === undefined) return false;
	if (found.length > 1 || /^[.:]|[*?]|\/$|^\{\}$/.test(path)) return true;
	return use.exists(inFolder(folderOfGit(use), path)) ?? /\.[a-wyz][a-z]{0,4}$/.test(path);
};

/** Looks in its arguments, its here-documents and what is piped into it. */
function sends(pattern: RegExp): Test {
	return ({ words, command }) =>
		[words, command.input, ...command.pipedFrom.slice(0, 8).flatMap((source) => [source.words, source.input])].some(
			(texts) => pattern.test(texts.join("\n").replace(/^-[ceQ](?=\w)/gm, "")),
		);
}
const sendsLoss = any(sends(SQL_DROP), sends(SQL_EMPTY));
const DJANGO_LOSS = "(flush|reset_db|reset_schema)";
const migratesToZero = all(word(/^migrate$/), word(/^zero$/));

export const DOWNLOADER = /^(?:curl|wget|fetch|https?)$/;
const pipedFromDownload: Test = ({ command }) => {
	let stage = command.pipedFrom;
	for (let hops = 0; hops < 8 && stage.length > 0; hops++, stage = stage[0]?.pipedFrom ?? []) {
		if (stage.slice(0, 8).some((source) => programsOf(source).programs.some(({ name }) => DOWNLOADER.test(name))))
			return true;
	}
	return false;
};
const runsItsInput: Test = (use) => shellOperands(use.words).length === 0 || use.words[0] === "-" || option("s")(use);
const runsSubstitutedDownload = word(/^(?:[$<]\(|`) ?(?:curl|wget) /);

/** Rows that share a label. */
function rows(label: string, tests: Record<string, Test | "always">): Risk[] {
	return Object.entries(tests).map(([programs, when]) => ({
		label,
		programs,
		when: when === "always" ? undefined : when,
	}));
}

export const RISKS: readonly Risk[] = [
	...rows(RECURSIVE_LABEL, {
		rm: all(option("r R --recursive"), touchesKept),
		"rimraf del-cli": touchesKept,
		find: all(word(/^-delete$/), (use) => !findsDisposable(use, use)),
	}),
	...rows(WILDCARD_LABEL, {
		"rm unlink": touchesMany,
		git: verb("rm", not(option("n --dry-run --cached")), touchesMany),
	}),
	...rows(DATABASE_LABEL, { "rm unlink": namesDatabase }),
	...rows("deleting several files", { rm: namesMany }),
	...rows("a sync that deletes files", {
		rsync: all(word(/^--(?:del$|delete|remove-source-files)/), notDry, (use) =>
			isKept(operands(use).at(-1) ?? "", use),
		),
		robocopy: all(word(/^\/+(?:mir|purge)$/i), not(word(/^\/+l$/i))),
		rclone: verb("sync|purge|delete", notDry),
	}),
	...rows(WIPE_LABEL, {
		"shred srm": touchesKept,
		truncate: (use) => operands(use, /^(?:-[sr]|--size|--reference)$/).some((path) => isKept(path, use)),
	}),
	...rows(DEVICE_LABEL, {
		dd: word(/^of=\/dev\/(?!null$|zero$|std|fd\/|shm\/|tty)/),
		"mkfs mke2fs mkswap wipefs blkdiscard": "always",
		"fdisk sfdisk sgdisk parted": not(any(option("l --list"), word(/^print$/))),
		tee: word(DISK),
		cp: ({ words }) => DISK.test(words.at(-1) ?? ""),
		"format-volume clear-disk remove-partition diskpart": "always",
		"format format.com": word(/^[a-z]:$/i),
		diskutil: word(/^(?:erase|zero|partition)[a-z]*$/i),
		"zfs zpool": verb("destroy"),
	}),
	...rows("a wide change of permissions", { "chmod chown chgrp": all(option("R --recursive"), word(WIDE)) }),
	...rows("discarding uncommitted work", {
		git: any(
			verb("reset", option("--hard --merge")),
			verb("clean", force, notDry),
			verb("checkout", any(force, checksOutPaths)),
			verb("restore", any(option("W --worktree"), not(option("S --staged")))),
			verb("switch", option("f --force --discard-changes")),
			verb("rm", force, not(option("n --dry-run --cached"))),
			verb("worktree remove|submodule deinit", force),
			verb("stash (drop|clear)"),
		),
	}),
	...rows("deleting a branch", {
		git: any(
			verb("branch", any(option("D"), all(option("d --delete"), force))),
			verb("update-ref", option("d --delete")),
		),
	}),
	...rows("erasing git history", {
		git: any(verb("filter-branch|filter-repo|reflog (expire|delete)|prune"), verb("gc", word(/^--prune=(?:now|all)$/))),
	}),
	...rows("a forced push", {
		git: verb("push", notDry, any(option("f --force --force-with-lease --mirror"), word(/^\+./))),
	}),
	...rows("a push that deletes", { git: verb("push", notDry, any(option("d --delete --prune"), word(/^:./))) }),
	...rows(DATA_LABEL, {
		"psql pgcli mysql mariadb sqlite3 duckdb sqlcmd cqlsh clickhouse clickhouse-client cockroach litecli mycli usql snowsql bq turso wrangler":
			sendsLoss,
		"mongo mongosh": sends(/\.drop(?:Database)?\b|\.(?:deleteMany|remove)\(\s*(?:\{\s*\}\s*)?\)/),
		"redis-cli valkey-cli": sends(/^flush(?:all|db)\b/im),
		dropdb: "always",
		mysqladmin: word(/^drop$/),
		prisma: any(verb("migrate reset"), option("--force-reset --accept-data-loss"), verb("db execute", sendsLoss)),
		"drizzle-kit": verb("push(:\\w+)?", option("--force")),
		"sequelize sequelize-cli": word(/^db:(?:drop|migrate:undo:all)$/),
		typeorm: word(/^schema:(?:drop|sync)$/),
		knex: verb("migrate:rollback", option("--all")),
		alembic: verb("downgrade base"),
		flask: verb("db downgrade base"),
		"flyway liquibase": word(/^(?:clean|drop-?[aA]ll)$/),
		"diesel sqlx dbmate": verb("(database|db) (reset|drop)|drop"),
		mix: verb("ecto\\.(drop|reset)"),
		dotnet: verb("ef database drop"),
		"rails rake": word(/^db:(?:drop|reset|purge|truncate_all|schema:load|migrate:reset|seed:replant)\b/),
		"php artisan sail console symfony": word(
			/^(?:migrate:(?:fresh|reset|refresh)|db:wipe|doctrine:(?:database|schema):drop)$/,
		),
		python: any(verb(`\\S*manage.py ${DJANGO_LOSS}`), verb("\\S*manage.py", migratesToZero)),
		"manage.py django-admin django": any(verb(DJANGO_LOSS), migratesToZero),
		"npm pnpm yarn bun make just": verb("(run )?(db|database|prisma)[:-](reset|drop|wipe)"),
		pg_restore: option("c --clean"),
		mongorestore: option("--drop"),
		supabase: verb("db reset"),
		"docker podman docker-compose": any(
			verb("volume (rm|remove|prune)|system prune"),
			verb("(compose )?down", option("v --volumes")),
		),
	}),
	...rows("destroying cloud or cluster resources", {
		"terraform tofu terragrunt": any(
			verb("(run-all )?destroy|state rm"),
			verb("apply", word(/^--?(?:destroy|auto-approve)(?:=true)?$/)),
		),
		"pulumi cdk": verb("destroy|stack rm"),
		"kubectl oc": verb("delete|drain", forReal),
		helm: verb("uninstall|delete", forReal),
		aws: all(any(verb("s3 r[mb]|\\S+ (delete|terminate)-\\S+"), verb("s3 sync", option("--delete"))), forReal),
		"gcloud az doctl eksctl gsutil": word(/^(?:delete|rm|rb)$/),
		"heroku fly flyctl": word(/^(?:(?:apps:)?destroy|pg:reset)$/),
		gh: verb("(repo|release) delete"),
	}),
	...rows("publishing a package", {
		"npm pnpm yarn bun lerna changeset cargo poetry uv flit hatch vsce deno jsr": verb(
			"(npm )?(un)?publish|yank",
			forReal,
		),
		twine: verb("upload"),
		"gem docker podman helm": verb("push|yank"),
		dotnet: verb("nuget push"),
		"mvn mvnw gradle gradlew": word(/^(?:deploy|publish)$/),
	}),
	...rows("running a download", {
		"sh bash zsh dash ksh fish python node perl ruby": all(runsItsInput, pipedFromDownload),
		"sh bash zsh dash ksh eval source .": runsSubstitutedDownload,
	}),
];
