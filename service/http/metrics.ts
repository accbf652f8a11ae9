import type { MiddlewareHandler } from "hono";
import { routePath } from "hono/route";
import { Counter, collectDefaultMetrics, Gauge, Histogram, Registry } from "prom-client";
import { PATCH_STATUSES } from "../../core/records.ts";
import { numberOf, openCycle } from "../../core/state.ts";
import { showCanaries } from "../canary/view.ts";
import { CanaryOutcome } from "../schemas/canary.ts";
import { Outcome, Stage } from "../schemas/records.ts";
import type { ApiContext } from "./context.ts";
import { type App, route } from "./route.ts";

const METHODS = ["GET", "HEAD", "POST", "PUT", "DELETE"];
/** Gauges that are named like counters, which Prometheus's linter rejects. Each has a twin without the suffix. */
const MISNAMED = ["handles", "requests", "resources"].map((what) => `nodejs_active_${what}_total`);

/** Read from the store at each scrape, so it counts what any process did, and survives a restart. */
async function projectMetrics({ project, jobs }: ApiContext): Promise<Registry> {
  const { store } = project;
  const state = await store.ledger.state();
  const registry = new Registry();
  const named = (name: string, help: string, ...labelNames: string[]) => ({
    name: `ratchet_${name}`,
    help,
    labelNames,
    registers: [registry],
  });
  const gauge = (name: string, help: string, value: number) => new Gauge(named(name, help)).set(value);

  // Every series starts at 0, or `increase` would miss the first failed cycle.
  const cycles = new Counter(named("cycles_total", "Cycles that have ended.", "outcome"));
  for (const outcome of Outcome.options) cycles.inc({ outcome }, 0);
  const ends = [...state.cycles.values()].flatMap(({ end }) => end ?? []);
  for (const { outcome } of ends) cycles.inc({ outcome });

  const patches = new Gauge(named("patches", "Patches by status, and rejected ones by stage.", "status", "stage"));
  for (const status of PATCH_STATUSES)
    for (const stage of status === "rejected" ? Stage.options : [""]) patches.set({ status, stage }, 0);
  const all = [...state.patches.values()];
  for (const { status, stage = "" } of all) patches.inc({ status, stage: status === "rejected" ? stage : "" });

  new Counter(named("trials_total", "Trials that are stored.")).inc((await store.spentSince("")).trials);
  new Counter(named("spend_usd_total", "Dollars paid for model calls.")).inc(await store.spend.totalUsd());
  const lastEnd = ends.at(-1)?.at;
  const waiting = all.filter(({ status }) => status === "awaiting-approval");
  gauge("live_version", "The live version's number; 0 before the first.", state.live ? numberOf(state.live.name) : 0);
  gauge("approvals_waiting", "Patches that wait for a person's approval.", waiting.length);
  gauge("cycle_running", "1 while a cycle is open.", openCycle(state) ? 1 : 0);
  gauge("last_cycle_end_timestamp_seconds", "When the last cycle ended.", lastEnd ? Date.parse(lastEnd) / 1000 : 0);
  gauge("jobs_running", "Jobs that this server is running.", jobs.running().length);
  gauge("ingest_backlog_bytes", "Received spans that are yet to be assembled.", await store.imported.arrivals.bytes());

  const triggered = new Counter(named("triggered_cycles_total", "Cycles that production started.", "kind"));
  for (const kind of ["failures", "rise"]) triggered.inc({ kind }, 0);
  for (const { kind } of state.triggered.values()) triggered.inc({ kind });
  const canaries = new Counter(named("canaries_total", "Canaries that have ended.", "outcome"));
  for (const outcome of CanaryOutcome.options) canaries.inc({ outcome }, 0);
  for (const { end } of state.canaries) if (end) canaries.inc({ outcome: end.outcome });
  const { canary } = await showCanaries(project, state);
  gauge("canary_share", "The share of keys that gets the new version; 0 with no canary.", canary?.share ?? 0);
  const deadline = canary ? Date.parse(canary.deadline) / 1000 : 0;
  gauge("canary_deadline_timestamp_seconds", "When the canary ends by default; 0 with none.", deadline);
  const outcomes = new Gauge(named("canary_outcomes", "Outcomes that the canary has counted.", "side"));
  for (const side of ["stable", "new"] as const) outcomes.set({ side }, canary?.counts?.[side].outcomes ?? 0);
  const evidence = new Gauge(named("canary_evidence_ratio", "Evidence over its threshold.", "measure", "of"));
  for (const each of canary?.measures ?? [])
    for (const of of ["harm", "safety"] as const)
      evidence.set({ measure: each.measure, of }, each[of].evidence / each[of].threshold);
  return registry;
}

export function createMetrics(context: ApiContext) {
  const registry = new Registry();
  collectDefaultMetrics({ register: registry });
  for (const name of MISNAMED) registry.removeSingleMetric(name);
  const requests = new Counter({
    name: "ratchet_http_requests_total",
    help: "HTTP requests that were answered.",
    labelNames: ["method", "route", "status"],
    registers: [registry],
  });
  const durations = new Histogram({
    name: "ratchet_http_request_duration_seconds",
    help: "The time until an answer began.",
    labelNames: ["route"],
    buckets: [0.005, 0.025, 0.1, 0.5, 2.5, 10, 60],
    registers: [registry],
  });

  const countRequests: MiddlewareHandler = async (c, next) => {
    // The pattern and never the path, so that no client can make a new series.
    const pattern = routePath(c, -1);
    const route = pattern.endsWith("*") ? "unknown" : pattern.replace(/:(\w+)/g, "{$1}");
    const observe = durations.startTimer({ route });
    await next();
    observe();
    requests.inc({ method: METHODS.includes(c.req.method) ? c.req.method : "other", route, status: c.res.status });
  };

  function addRoute(app: App): void {
    const content = { "text/plain": { schema: { type: "string" as const } } };
    const responses = { 200: { description: "Prometheus's text format.", content } };
    route(app, { id: "getMetrics", method: "get", path: "/metrics", summary: "Metrics", responses }, async (_, c) => {
      const text = await Registry.merge([await projectMetrics(context), registry]).metrics();
      return c.body(text, 200, { "Content-Type": registry.contentType });
    });
  }

  return { countRequests, addRoute };
}
