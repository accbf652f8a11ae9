import { OpenAPIHono } from "@hono/zod-openapi";
import { NotFoundError, type RatchetError } from "../../core/errors.ts";
import { clip } from "../../core/format.ts";
import { packageVersion } from "../about.ts";
import { isForAgents, onlyReads } from "./access.ts";
import type { ApiContext } from "./context.ts";
import { errorResponse, presentable, Refusal, stopping } from "./errors.ts";
import { createMetrics } from "./metrics.ts";
import { type App, type Call, route } from "./route.ts";
import { addAppFiles } from "./routes/app.ts";
import { addCycleRoutes } from "./routes/cycles.ts";
import { addDashboardRoutes } from "./routes/dashboard.ts";
import { addDecisionRoutes } from "./routes/decisions.ts";
import { addDeliveryRoutes } from "./routes/deliver.ts";
import { addEventRoute } from "./routes/events.ts";
import { addFileRoutes } from "./routes/files.ts";
import { addGcRoute } from "./routes/gc.ts";
import { isOtlp, otlpError } from "./routes/ingest.ts";
import { addInspectRoutes } from "./routes/inspect.ts";
import { addJobRoutes } from "./routes/jobs.ts";
import { addMeasureRoutes } from "./routes/measure.ts";
import { addMiningRoutes } from "./routes/mining.ts";
import { addProbes } from "./routes/probes.ts";
import { proxyError } from "./routes/proxy.ts";
import { addScheduleRoutes } from "./routes/schedule.ts";
import { addTraceRoutes } from "./routes/traces.ts";
import { addTrainingRoutes } from "./routes/training.ts";

const ROUTES = [
  addInspectRoutes,
  addFileRoutes,
  addCycleRoutes,
  addMeasureRoutes,
  addDecisionRoutes,
  addDeliveryRoutes,
  addScheduleRoutes,
  addTraceRoutes,
  addMiningRoutes,
  addTrainingRoutes,
  addGcRoute,
  addDashboardRoutes,
  addJobRoutes,
  addEventRoute,
];

/** Answers hold the text of cases and models, which no browser may run, embed or keep. */
const HEADERS = {
  "Cache-Control": "no-store",
  "Content-Security-Policy": "default-src 'none'; frame-ancestors 'none'",
  "Cross-Origin-Resource-Policy": "same-origin",
  "X-Content-Type-Options": "nosniff",
};

function addDocument(app: App, { access }: ApiContext): void {
  app.openAPIRegistry.registerComponent("securitySchemes", "token", {
    type: "http",
    scheme: "bearer",
    description: "The server's RATCHET_TOKEN, when it has one.",
  });
  app.openAPIRegistry.registerComponent("securitySchemes", "agentToken", {
    type: "http",
    scheme: "bearer",
    description: "The server's RATCHET_AGENT_TOKEN, with which a deployed agent fetches and reports.",
  });
  const security: Record<string, string[]>[] = access.needsToken ? [{ token: [] }] : [{}, { token: [] }];
  const describe = () => {
    for (const each of app.openAPIRegistry.definitions) {
      if (each.type === "route" && isForAgents(each.route.method.toUpperCase(), each.route.path))
        each.route.security = [...security, { agentToken: [] }];
    }
    return app.getOpenAPI31Document({
      openapi: "3.1.0",
      info: {
        title: "Ratchet",
        version: packageVersion(),
        description: "An operation's `x-command` names the command that does the same. Answers may gain fields.",
        license: { name: "MIT" },
      },
      servers: [{ url: "/" }],
      security,
    });
  };
  let document: object | undefined;
  const responses = { 200: { description: "OpenAPI 3.1", content: { "application/json": { schema: {} } } } };
  route(
    app,
    { id: "getOpenApi", method: "get", path: "/api/openapi.json", summary: "This document", responses },
    async (_input, c) => {
      document ??= describe();
      return c.json(document);
    },
  );
}

function refuseOtherMethods(app: App): void {
  const routes = app.routes.filter(({ method }) => method !== "ALL");
  for (const path of new Set(routes.map((each) => each.path))) {
    const allowed = [...new Set(routes.flatMap((each) => (each.path === path ? each.method : [])))].join(", ");
    app.all(path, (c) => {
      throw new Refusal(405, `This path takes ${allowed}, not ${c.req.method}.`, { Allow: allowed });
    });
  }
}

/** Each kind of client reads errors in its own form. */
function refuse(error: RatchetError, c: Call): Response | Promise<Response> {
  if (isOtlp(c.req.path)) return otlpError(error, c);
  return c.req.path.startsWith("/v1/") ? proxyError(error, c) : errorResponse(error);
}

export function createApp(context: ApiContext): App {
  const { access, draining, log } = context;
  const app: App = new OpenAPIHono();
  const metrics = createMetrics(context);
  app.onError((error, c) => refuse(presentable(error, log), c));
  app.notFound((c) =>
    refuse(new NotFoundError(`There is no route ${clip(c.req.path, 100)}. /api/openapi.json lists them.`), c),
  );

  app.use(metrics.countRequests, async (c, next) => {
    await next();
    for (const [name, value] of Object.entries(HEADERS)) if (!c.res.headers.has(name)) c.res.headers.set(name, value);
    if (draining.aborted) c.res.headers.set("Connection", "close");
    const { method, path } = c.req;
    // Reports come by the thousand, and the metrics count them.
    if (!onlyReads(method) && !isForAgents(method, path)) log.info({ method, path, status: c.res.status }, "request");
  });
  // Handlers run in the order in which they were added, so only the probes and the dashboard's files come before the guard.
  addProbes(app, context);
  addAppFiles(app, context);
  app.use(async (c, next) => {
    const refusal = access.refusalOf(c.req.raw);
    if (refusal) throw refusal;
    if (draining.aborted && !onlyReads(c.req.method)) throw stopping();
    await next();
  });

  for (const add of [...ROUTES, metrics.addRoute, addDocument]) add(app, context);
  refuseOtherMethods(app);
  return app;
}
