// Writes the library's declarations from the schemas that check its calls, under the OpenAPI document's names.
// The compiler's own would draw in the store's types, and zod's. Build first: it reads the compiled operations.
import { OpenAPIHono, z } from "@hono/zod-openapi";
import { ALONE, ON_PROJECT } from "../dist/service/library/operations.js";
import { progressFields } from "../dist/service/schemas/records.js";
import { block, documented, membersOf, typeOf } from "./schema-type.mjs";

// Without their private members the error classes would be one type, and `instanceof` would narrow to never.
const FIXED = `/** A failure whose message says what is wrong, where, and what to do. */
export class RatchetError extends Error {
  /** What the command would exit with: 2 for an InputError, otherwise 1. */
  readonly exitCode: number;
}
/** Wrong options, config or input. */
export class InputError extends RatchetError {
  private readonly input;
}
/** An id that names nothing. */
export class NotFoundError extends InputError {
  private readonly notFound;
}
/** A sound request that the project's present state rules out. */
export class ConflictError extends RatchetError {
  private readonly conflict;
}

/** What every operation takes. A callback that throws stops the work, and the call rejects with its error. */
export interface CallOptions {
  /** Stops the work, as Ctrl-C does. A cycle then ends as "cancelled", a server closes, and other long work rejects. */
  signal?: AbortSignal | undefined;
  /** Called often while trials or cycles run. */
  onProgress?: ((progress: Progress) => void) | undefined;
  /** Gets the sentences that the command says on stderr. */
  onMessage?: ((message: string) => void) | undefined;
}

export interface Server {
  /** Stops it, and resolves when the requests in flight have been answered. */
  close(): Promise<void>;
}

export interface OpenOptions extends Pick<CallOptions, "onMessage"> {
  /** The project's config. Default: ratchet.yaml. */
  config?: string | undefined;
}

/** Opens the store beside a config. Each operation reads the config anew, and a broken one does not prevent a rollback. */
export function openProject(options?: OpenOptions): Promise<Project>;`;

const OWN_MEMBERS = [
  documented("The config's absolute path.", "readonly config: string;"),
  documented(
    "Stops this object's calls and servers, as their signals would, waits for them, and closes the store.",
    "close(): Promise<void>;",
  ),
];

/** The JSON Schemas of each operation's parts, and of the named schemas that those refer to. */
function schemasOf(operations) {
  const app = new OpenAPIHono();
  app.openAPIRegistry.register("Progress", z.object(progressFields));
  const parts = Object.entries(operations).map(([command, { options = {}, reply, written }]) => [
    command,
    z.object({ options: z.object(options), reply, ...(written && { written }) }),
  ]);
  app.openAPIRegistry.register("operations", z.object(Object.fromEntries(parts)));
  const { operations: all, ...named } = app.getOpenAPI31Document({ openapi: "3.1.0", info: {} }).components.schemas;
  return { named, partsOf: (command) => all.properties[command].properties };
}

export function declarations() {
  const operations = { ...ALONE, ...ON_PROJECT };
  const { named, partsOf } = schemasOf(operations);
  const types = Object.entries(named).map(([name, schema]) =>
    schema.properties ? `export interface ${name} ${typeOf(schema)}` : `export type ${name} = ${typeOf(schema)};`,
  );

  function signatures(command, lead = "") {
    const { summary, listens } = operations[command];
    const { options, reply, written } = partsOf(command);
    const members = membersOf(options, true);
    const name = members.length
      ? `${command.replace(/(?:^| )(.)/g, (_, first) => first.toUpperCase())}Options`
      : "CallOptions";
    if (members.length) types.push(`export interface ${name} extends CallOptions ${block(members)}`);
    const signature = (parameter, result) =>
      documented(
        summary,
        `${lead}${command.split(" ").at(-1)}(${parameter}): Promise<${listens ? "Server & " : ""}${result}>;`,
      );
    const parameter = `options${options.required?.length ? "" : "?"}: ${name}`;
    if (!written) return [signature(parameter, typeOf(reply))];
    return [
      signature(`options: ${name} & { output: string }`, typeOf(written)),
      signature(`${parameter} & { output?: undefined }`, typeOf(reply)),
      signature(parameter, `${typeOf(reply)} | ${typeOf(written)}`),
    ];
  }

  const commands = Object.keys(ON_PROJECT);
  const methods = [...new Set(commands.map((command) => command.split(" ")[0]))].flatMap((word) => {
    const inner = commands.filter((command) => command.startsWith(`${word} `)).flatMap((each) => signatures(each));
    return inner.length ? `readonly ${word}: ${block(inner)};` : signatures(word);
  });
  const project = documented(
    "A method for each command, which resolves to what `--json` prints. Results may gain fields.",
    `export interface Project ${block([...OWN_MEMBERS, ...methods])}`,
  );
  const functions = Object.keys(ALONE).flatMap((command) => signatures(command, "export function "));
  return `${[FIXED, ...functions, project, ...types].join("\n\n")}\n`;
}
