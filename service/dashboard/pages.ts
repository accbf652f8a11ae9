import type { z } from "zod";
import type * as cycles from "../schemas/pages/cycles.ts";
import type * as overview from "../schemas/pages/overview.ts";
import type * as parts from "../schemas/pages/parts.ts";
import type * as patches from "../schemas/pages/patches.ts";
import type * as traces from "../schemas/pages/traces.ts";
import type * as versions from "../schemas/pages/versions.ts";
import type * as weaknesses from "../schemas/pages/weaknesses.ts";

// What the app and the server agree on. It imports only types, so a browser can load it.

export type OverviewPage = z.output<typeof overview.OverviewPage>;
export type PatchesPage = z.output<typeof patches.PatchesPage>;
export type PatchPage = z.output<typeof patches.PatchPage>;
export type VersionsPage = z.output<typeof versions.VersionsPage>;
export type VersionPage = z.output<typeof versions.VersionPage>;
export type DiffPage = z.output<typeof versions.DiffPage>;
export type WeaknessesPage = z.output<typeof weaknesses.WeaknessesPage>;
export type WeaknessPage = z.output<typeof weaknesses.WeaknessPage>;
export type TracesPage = z.output<typeof traces.TracesPage>;
export type TracePage = z.output<typeof traces.TracePage>;
export type ComparePage = z.output<typeof traces.ComparePage>;
export type CyclesPage = z.output<typeof cycles.CyclesPage>;
export type CyclePage = z.output<typeof cycles.CyclePage>;

export type Frame = z.output<typeof parts.Frame>;
export type Paging = z.output<typeof parts.Paging>;
export type Tone = z.output<typeof parts.Tone>;
export type Decision = z.output<typeof parts.Decision>;
export type Cost = z.output<typeof parts.Cost>;
export type Diff = z.output<typeof parts.Diff>;
export type Changes = z.output<typeof parts.Changes>;
export type Gate = z.output<typeof parts.Gate>;
export type GateDetails = z.output<typeof parts.GateDetails>;
export type Setting = z.output<typeof versions.Setting>;
export type Standing = z.output<typeof versions.Standing>;
export type PatchRow = z.output<typeof patches.PatchRow>;
export type CycleRow = z.output<typeof cycles.CycleRow>;
export type VersionRow = VersionPage["version"];
export type Heatmap = VersionsPage["heatmap"];
export type TraceView = TracePage["trace"];
export type Step = TraceView["steps"][number];

/**
 * The request path of a page, and its key in a report. Empty parameters and first pages are left out and the rest are
 * sorted, so that a page has one path.
 *
 * | page | parameters |
 * |---|---|
 * | `overview`, `patches/ID`, `versions/ID`, `weaknesses/ID`, `cycles/ID` | |
 * | `patches` | `status`, `stage`, `cycle`, `weakness`, `q`, `page` |
 * | `versions` | `page`, and `casePage` and `holdoutPage` for the heatmaps |
 * | `diff` | `from`, `to` |
 * | `weaknesses`, `cycles` | `page` |
 * | `traces` | `outcome`, `signal`, `page` |
 * | `traces/ID` | `page`, `whole` (a step's number) |
 * | `compare` | `before`, `after`, `page` |
 */
export function pagePath(page: string, query: Record<string, string | number | null | undefined> = {}): string {
  const given = Object.entries(query).flatMap(([name, value]): [string, string][] =>
    value && !(/page$/i.test(name) && String(value) === "1") ? [[name, String(value)]] : [],
  );
  const search = new URLSearchParams(given.sort(([a], [b]) => (a < b ? -1 : 1))).toString();
  return `/api/pages/${page}${search && `?${search}`}`;
}

export const STEPS_A_PAGE = 100;
export const pageOfStep = (step: number | null) => Math.ceil((step ?? 1) / STEPS_A_PAGE);

/** `GET /api/report.html`, `.md` and `.csv` download these. */
export const REPORT_FORMATS = ["html", "md", "csv"] as const;
export type ReportFormat = (typeof REPORT_FORMATS)[number];

/** The id of the JSON script in an HTML report. The app's own element has the id `root`. */
export const REPORT_DATA_ID = "ratchet-data";

/** What that script holds: each page's data by its `pagePath`. A report's pages have no open decisions. */
export interface ReportData {
  [path: `/api/pages/${string}`]: unknown;
  report: { at: string /** In sentences. A path that is missing was left out. */; leftOut: string[] };
}
