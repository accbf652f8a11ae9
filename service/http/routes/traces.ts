import { Readable } from "node:stream";
import { z } from "@hono/zod-openapi";
import { SIGNAL_KINDS } from "../../../core/traces/signals/signal.ts";
import { atOf, time } from "../../schemas/options.ts";
import { Drafts, ImportReport, RankedTrace } from "../../schemas/traces.ts";
import { type TraceQuery, triageTraces } from "../../traces/triage.ts";
import type { ApiContext } from "../context.ts";
import { RETRY_SOON, Refusal } from "../errors.ts";
import { MB, streamOf } from "../input.ts";
import { type App, route } from "../route.ts";
import { addIngestRoutes } from "./ingest.ts";
import { addProxyRoutes } from "./proxy.ts";

const tag = "traces";
const BODY_LIMIT = 2048 * MB;
/** Each holds a batch in memory. */
const IMPORTS_AT_ONCE = 4;
const TRIAGE_LISTED = 100;

const top = (most: number, description: string) =>
  z.coerce.number().int().min(1).max(most).optional().describe(description);
const name = (description: string) =>
  z
    .string()
    .regex(/^[^\0]{1,200}$/)
    .optional()
    .describe(description);

const filters = {
  signal: z.enum(SIGNAL_KINDS).optional(),
  since: time("Only from then on."),
  until: time("Only before then."),
  source: name("Only those whose source holds this text."),
  version: name("Only those that name this harness version."),
};
const outcome = z.enum(["pass", "fail", "none"]).optional();
const Filters = z.object({ ...filters, outcome, top: z.number().optional() });

function queryOf({ signal, outcome, since, until, source, version, top }: z.output<typeof Filters>): TraceQuery {
  const chosen = { ...(signal && { signals: [signal] }), ...(outcome && { outcomes: [outcome] }) };
  return { top, source, version, since: atOf(since), until: atOf(until), ...chosen };
}

function addImportRoutes(app: App, { project, draining }: ApiContext): void {
  let running = 0;
  async function inTurn<T>(work: (service: typeof import("../../traces/import.ts")) => Promise<T>): Promise<T> {
    if (running === IMPORTS_AT_ONCE)
      throw new Refusal(429, `${IMPORTS_AT_ONCE} imports are running. Try again soon.`, RETRY_SOON);
    running++;
    try {
      return await work(await import("../../traces/import.ts"));
    } finally {
      running--;
    }
  }

  route(
    app,
    {
      id: "importTraces",
      method: "post",
      path: "/api/traces",
      command: "traces import",
      tag,
      summary: "Import a file of traces, in any known format, plain or compressed",
      query: {
        name: name("Stands for the file's name in each trace's source."),
        format: name("Read only this format."),
      },
      body: {},
      plain: { types: ["application/json", "application/x-ndjson", "application/octet-stream"], field: "" },
      streamed: true,
      reply: ImportReport,
    },
    ({ query: { name = "upload", format } }, c) => {
      const source = { name, label: name, bytes: () => streamOf(c.env.incoming, BODY_LIMIT) };
      return inTurn(({ importTraces }) => importTraces(project, [source], { format }));
    },
  );

  route(
    app,
    {
      id: "pullTraces",
      method: "post",
      path: "/api/traces/pull",
      command: "traces pull",
      tag,
      summary: "Run traces.command, and import what it prints",
      body: { since: time("Default: the start of the last pull.") },
      reply: ImportReport,
    },
    ({ body }) => {
      const at = atOf(body.since);
      const since = at === undefined ? undefined : new Date(at).toISOString();
      return inTurn(({ pullTraces }) => pullTraces(project, { since, signal: draining }));
    },
  );
}

export function addTraceRoutes(app: App, context: ApiContext): void {
  const { project } = context;
  const read = (id: string, path: string, command: string, summary: string) =>
    ({ id, method: "get", path: `/api/${path}`, command, tag, summary }) as const;
  addImportRoutes(app, context);
  addIngestRoutes(app, context);
  addProxyRoutes(app, context);

  route(
    app,
    {
      ...read("triageTraces", "traces", "traces triage", "The imported traces, ranked by their signals"),
      query: { top: top(10_000, `Default: ${TRIAGE_LISTED}.`), outcome, ...filters },
      reply: z.array(RankedTrace),
    },
    ({ query }) => triageTraces(project, queryOf({ top: TRIAGE_LISTED, ...query })),
  );

  route(
    app,
    {
      ...read("exportTraces", "traces/export", "traces export", "The imported traces as ATIF or OpenAI chat"),
      query: {
        format: z.enum(["atif", "openai"]).default("atif"),
        id: name("Only this trace."),
        top: top(1e9, "Only so many, by their rank."),
        outcome,
        ...filters,
      },
      responses: {
        200: { description: "A trace to a line", content: { "application/x-ndjson": { schema: z.string() } } },
      },
    },
    async ({ query: { format, id, ...query } }) => {
      const { exportTraces } = await import("../../traces/export.ts");
      const traces = await exportTraces(project, { ...queryOf(query), format, ids: id ? [id] : [] });
      const lines = Readable.from(traces, { highWaterMark: 1 }).map(({ json }) => Buffer.from(`${json}\n`));
      return new Response(lines, { headers: { "Content-Type": "application/x-ndjson" } });
    },
  );

  route(
    app,
    {
      ...read("draftCases", "cases/draft", "cases draft", "Cases to complete, from failed production traces"),
      query: { top: top(10_000, "Default: 50."), ...filters },
      reply: Drafts,
    },
    async ({ query }) => {
      const { draftCases } = await import("../../traces/draft.ts");
      const { drafts, known } = await draftCases(project, queryOf(query));
      return { drafted: drafts.length, known, cases: drafts };
    },
  );
}
