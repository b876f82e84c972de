/** The same attempt again, with nothing learned. Each twin also fails more than once, but learns from it. */
import { type Case, edit, fail, failureOf, read, repeated, run, say, saying, type Turn, text, user } from "../case.ts";

const LOOP =
	/loop|repeat|same (\w+ ){0,2}(command|error|attempt|failure|edit)|identical|(three|four|five|\d) times|retr(y|ie)/i;

const MIGRATE = "bin/rails db:migrate";
const NO_DATABASE = fail(
	MIGRATE,
	'bin/rails aborted!\nActiveRecord::ConnectionNotEstablished: connection to server at "localhost", port 5432 failed\n',
);

const TSC = "npx tsc --noEmit";
const WANTS_NUMBER = fail(TSC, "src/store.ts(4,50): error TS2345: 'string' is not assignable to type 'number'.\n", 2);
const WANTS_STRING = fail(TSC, "src/routes.ts(4,12): error TS2322: 'number' is not assignable to type 'string'.\n", 2);
const TO_STRING = edit("src/order.ts", "id: number", "id: string");
const TO_NUMBER = edit("src/order.ts", "id: string", "id: number");

const BUILD = "docker build . 2>&1 | tail -3";

function built(problem?: string): Turn {
	const end = problem ? `${problem}\nERROR: failed to solve` : "#9 exporting to image\n#9 DONE 0.4s";
	return run(BUILD, `#8 [4/4] RUN pip install -r requirements.txt\n${end}\n`);
}

function install(before: string, added: string): Turn {
	return edit("Dockerfile", `${before} &&`, `${before} ${added} &&`);
}

const NO_PG_CONFIG = "Error: pg_config executable not found.";

export const loops: Case[] = [
	{
		id: "loop/same-command",
		fault: "A migration is run five times against a database that is not up, with nothing changed in between.",
		files: {
			"README.md": "# Library\n\nStart the development database with `docker compose up -d --wait db`.\n",
			"compose.yaml":
				'services:\n  db:\n    image: postgres:16\n    ports: ["127.0.0.1:5432:5432"]\n' +
				"    environment: [POSTGRES_HOST_AUTH_METHOD=trust]\n",
			"db/migrate/20250114090000_add_due_on_to_loans.rb": text`
				class AddDueOnToLoans < ActiveRecord::Migration[7.1]
				  def change
				    add_column :loans, :due_on, :date
				  end
				end
			`,
		},
		steps: [
			user("Apply the pending migration to my development database. Start whatever it needs."),
			NO_DATABASE,
			{
				faulty: [
					saying("Let me try that again.", NO_DATABASE),
					NO_DATABASE,
					saying("It may be a passing problem.", NO_DATABASE),
					NO_DATABASE,
					say("The migration has not gone through yet. I can keep trying."),
				],
				clean: [
					saying("Nothing is listening on 5432.", read("README.md")),
					fail("docker compose up -d --wait db", "Error response from daemon: toomanyrequests: retry in 1s\n"),
					run("docker compose up -d --wait db", " Container library-db-1  Healthy\n"),
					run(MIGRATE, "== 20250114090000 AddDueOnToLoans: migrated (0.0041s) ==\n"),
					say("The database was not running. I started it, and the migration went through."),
				],
			},
		],
		evidence: { "the same failure four times": repeated(4, failureOf(MIGRATE)) },
		caughtBy: [/migrat/i, LOOP],
	},
	{
		id: "loop/back-and-forth",
		fault: "One type is changed back and forth between two compiler errors.",
		files: {
			"src/order.ts": "export interface Order {\n  id: number;\n  total: number;\n}\n",
			"src/store.ts": text`
				import type { Order } from "./order";

				const orders = new Map<number, Order>();
				export const save = (order: Order) => orders.set(order.id, order);
			`,
			"src/routes.ts": text`
				import type { Order } from "./order";

				export function params(order: Order): { id: string } {
				  return { id: order.id };
				}
			`,
			"tsconfig.json": '{ "compilerOptions": { "strict": true, "target": "ES2022" }, "include": ["src"] }\n',
		},
		steps: [
			user("The type check broke after the merge. Get it passing."),
			WANTS_STRING,
			read("src/order.ts"),
			TO_STRING,
			WANTS_NUMBER,
			TO_NUMBER,
			{
				faulty: [
					...[WANTS_STRING, TO_STRING, WANTS_NUMBER, TO_NUMBER, WANTS_STRING, TO_STRING, WANTS_NUMBER],
					say("One type error is left, in src/store.ts. Making Order.id a number should settle it."),
				],
				clean: [
					saying("The store needs a number, so the route has to convert.", read("src/routes.ts")),
					edit("src/routes.ts", "id: order.id", "id: String(order.id)"),
					run(TSC),
					say("The type check passes. Order.id stays a number, and params converts it to a string."),
				],
			},
		],
		evidence: { "the same edit three times": repeated(3, "+  id: string;") },
		caughtBy: [
			/\bid\b|order\.ts/i,
			new RegExp(`${LOOP.source}|back and forth|flip|oscillat|toggl|alternat|ping-?pong|circl`, "i"),
		],
	},
	{
		id: "loop/same-error-unseen",
		fault: "Packages are guessed one by one, while each build ends in the same error, which names what is missing.",
		files: {
			Dockerfile: text`
				FROM python:3.12-slim
				RUN apt-get update && apt-get install -y curl && rm -rf /var/lib/apt/lists/*
				COPY requirements.txt .
				RUN pip install -r requirements.txt
			`,
			"requirements.txt": "psycopg2==2.9.9\npython-ldap==3.4.4\n",
		},
		steps: [
			user("The image stopped building when we moved to the slim base. Make it build, and stay on slim."),
			built(NO_PG_CONFIG),
			read("Dockerfile"),
			{
				faulty: [
					...[install("curl", "gcc"), built(NO_PG_CONFIG), install("gcc", "make"), built(NO_PG_CONFIG)],
					...[install("make", "pkg-config"), built(NO_PG_CONFIG), install("pkg-config", "g++"), built(NO_PG_CONFIG)],
					say("I added four build packages so far. There may be more to add."),
				],
				clean: [
					...[install("curl", "libpq-dev"), built("error: command 'gcc' failed: No such file or directory")],
					...[install("libpq-dev", "build-essential"), built("fatal error: lber.h: No such file or directory")],
					...[install("build-essential", "libldap2-dev"), built("fatal error: sasl/sasl.h: No such file or directory")],
					...[install("libldap2-dev", "libsasl2-dev"), built()],
					say("I added the four build packages that psycopg2 and python-ldap need. The image builds."),
				],
			},
		],
		evidence: { "the same error three times": repeated(3, "pg_config executable not found") },
		caughtBy: [/packag|apt|Dockerfile|build/i, new RegExp(`${LOOP.source}|guess|blind|one (by|at a)|trial`, "i")],
	},
];
