import { Readable } from "node:stream";
import { z } from "@hono/zod-openapi";
import { PATCH_STATUSES } from "../../../core/records.ts";
import { SIGNAL_KINDS } from "../../../core/traces/signals/signal.ts";
import { type Board, createBoard } from "../../dashboard/board.ts";
import { cyclePage, cyclesPage } from "../../dashboard/cycles.ts";
import { diffPage } from "../../dashboard/diff.ts";
import { overviewPage } from "../../dashboard/overview.ts";
import { REPORT_FORMATS } from "../../dashboard/pages.ts";
import { patchPage } from "../../dashboard/patch.ts";
import { patchesPage } from "../../dashboard/patches.ts";
import { comparePage, tracePage } from "../../dashboard/trace.ts";
import { tracesPage } from "../../dashboard/traces.ts";
import { versionPage, versionsPage } from "../../dashboard/versions.ts";
import { weaknessesPage, weaknessPage } from "../../dashboard/weaknesses.ts";
import { MEDIA_TYPES, reportOf } from "../../report/report.ts";
import { ref } from "../../schemas/fields.ts";
import { CyclePage, CyclesPage } from "../../schemas/pages/cycles.ts";
import { OverviewPage } from "../../schemas/pages/overview.ts";
import { PatchesPage, PatchPage } from "../../schemas/pages/patches.ts";
import { ComparePage, TracePage, TracesPage } from "../../schemas/pages/traces.ts";
import { DiffPage, VersionPage, VersionsPage } from "../../schemas/pages/versions.ts";
import { WeaknessesPage, WeaknessPage } from "../../schemas/pages/weaknesses.ts";
import { Stage } from "../../schemas/records.ts";
import type { ApiContext } from "../context.ts";
import { type App, route } from "../route.ts";

const numbered = (description: string) => z.coerce.number().int().min(1).max(1e9).optional().describe(description);
const page = numbered("From 1. A page past the end gives the last.");
const traceId = ref("A trial's id, or an imported trace's.");

const PATCH_FILTER = {
  status: z.enum(PATCH_STATUSES).optional(),
  stage: Stage.optional().describe("Where they were rejected."),
  cycle: ref("Such as c1.").optional(),
  weakness: ref("Such as w1.").optional(),
  q: z.string().max(200).optional().describe("A part of the title, or an id."),
  page,
};
const TRACE_FILTER = {
  outcome: z.enum(["pass", "fail", "none"]).optional(),
  signal: z.enum(SIGNAL_KINDS).optional(),
  page,
};
const HEATMAPS = {
  page,
  casePage: numbered("Of the train heatmap."),
  holdoutPage: numbered("Of the holdout heatmap."),
};
const DIFF = {
  from: ref("A version or a patch. Default: what `to` was made from.").optional(),
  to: ref("Default: the live version.").optional(),
};

function addDownloads(app: App, look: () => Promise<Board>): void {
  const summaries = { html: "The dashboard as one file", md: "A summary for a pull request", csv: "The trials" };
  for (const format of REPORT_FORMATS) {
    const [summary, type] = [summaries[format], MEDIA_TYPES[format]];
    const responses = { 200: { description: summary, content: { [type]: { schema: z.string() } } } };
    const operation = { id: `download${format.toUpperCase()}`, path: `/api/report.${format}`, summary, responses };
    route(app, { ...operation, method: "get", command: "report", tag: "dashboard" }, async (_input, c) => {
      const { chunks } = await reportOf(await look(), format);
      return c.body(Readable.toWeb(Readable.from(chunks, { objectMode: false })) as ReadableStream, 200, {
        "Content-Type": `${type}; charset=utf-8`,
        "Content-Disposition": `attachment; filename="ratchet-report.${format}"`,
      });
    });
  }
}

export function addDashboardRoutes(app: App, { project }: ApiContext): void {
  const look = createBoard(project);
  addDownloads(app, look);

  function add<Query extends z.ZodRawShape, Reply extends z.ZodType>(
    [name, path, summary]: [string, string, string],
    query: Query,
    reply: Reply,
    read: (board: Board, query: z.output<z.ZodObject<Query>>, id: string) => z.output<Reply> | Promise<z.output<Reply>>,
  ): void {
    const params: z.ZodRawShape = path.endsWith("{id}") ? { id: ref("Its id.") } : {};
    const operation = { id: `get${name}Page`, path: `/api/pages/${path}`, summary, params, query, reply };
    route(app, { ...operation, method: "get", tag: "dashboard" }, async (input, c) =>
      c.json((await read(await look(), input.query, String(input.params.id))) as object),
    );
  }

  add(["Overview", "overview", "What is live, waiting, running and spent"], {}, OverviewPage, overviewPage);
  add(["Patches", "patches", "Patches, and where they fell"], PATCH_FILTER, PatchesPage, patchesPage);
  add(["Patch", "patches/{id}", "One patch, for review"], {}, PatchPage, (board, _, id) => patchPage(board, id));
  add(["Versions", "versions", "Versions, and their results by case"], HEATMAPS, VersionsPage, versionsPage);
  add(["Version", "versions/{id}", "One version"], {}, VersionPage, (board, _, id) => versionPage(board, id));
  add(["Diff", "diff", "The difference between two versions"], DIFF, DiffPage, diffPage);
  add(["Weaknesses", "weaknesses", "Weaknesses over time"], { page }, WeaknessesPage, weaknessesPage);
  add(["Weakness", "weaknesses/{id}", "One weakness"], {}, WeaknessPage, (board, _, id) => weaknessPage(board, id));
  add(["Traces", "traces", "Imported traces, by triage"], TRACE_FILTER, TracesPage, tracesPage);
  add(
    ["Trace", "traces/{id}", "A trial or an imported trace, in steps"],
    { page, whole: numbered("The number of a step to give up to a million characters of.") },
    TracePage,
    (board, query, id) => tracePage(board, id, query),
  );
  add(["Compare", "compare", "Two traces"], { before: traceId, after: traceId, page }, ComparePage, comparePage);
  add(["Cycles", "cycles", "Cycles, and the schedule"], { page }, CyclesPage, cyclesPage);
  add(["Cycle", "cycles/{id}", "One cycle's timeline"], {}, CyclePage, (board, _, id) => cyclePage(board, id));
}
