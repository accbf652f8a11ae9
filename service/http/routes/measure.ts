import { z } from "@hono/zod-openapi";
import { listCases } from "../../cases.ts";
import { evaluate } from "../../eval.ts";
import { ablate } from "../../measure/ablate.ts";
import { report } from "../../measure/report.ts";
import { Replay, Verification } from "../../schemas/audit.ts";
import { ref } from "../../schemas/fields.ts";
import { AblateResult, Measures, SealedReport } from "../../schemas/measure.ts";
import { ablateOptions, evalOptions, reportOptions, validateOptions, verifyOptions } from "../../schemas/options.ts";
import { Case } from "../../schemas/records.ts";
import { Validation } from "../../schemas/validation.ts";
import { EvalResult } from "../../schemas/work.ts";
import { validate, validationView } from "../../validate.ts";
import { verify } from "../../verify.ts";
import type { ApiContext } from "../context.ts";
import { type App, route } from "../route.ts";
import { jobRoute } from "./jobs.ts";

function addComparisonRoutes(app: App, context: ApiContext): void {
  const { project } = context;
  const tag = "measuring";
  jobRoute(
    app,
    context,
    {
      id: "ablate",
      path: "/api/ablate",
      command: "ablate",
      tag,
      summary: "Measure what each promoted patch adds to the live version",
      body: ablateOptions,
      reply: AblateResult,
    },
    (options, observer) => ablate(project, options, observer),
  );

  jobRoute(
    app,
    context,
    {
      id: "report",
      path: "/api/report",
      command: "report",
      tag,
      summary: "The gain since v1 on the sealed split",
      body: reportOptions,
      reply: SealedReport,
    },
    (options, observer) => report(project, options, observer),
  );

  route(
    app,
    {
      id: "listMeasures",
      method: "get",
      path: "/api/measures",
      tag,
      summary: "The recorded ablations and sealed reports, and each time that the sealed split was opened",
      reply: Measures,
    },
    async () => {
      const { ablations, sealedReports, sealedOpenings } = await project.store.ledger.state();
      return { ablations, sealedReports, sealedOpenings };
    },
  );
}

export function addMeasureRoutes(app: App, context: ApiContext): void {
  const { project, jobs } = context;
  addComparisonRoutes(app, context);
  route(
    app,
    {
      id: "listCases",
      method: "get",
      path: "/api/cases",
      command: "cases list",
      summary: "The cases as they were read, with their splits",
      reply: z.array(Case),
    },
    () => listCases(project),
  );

  jobRoute(
    app,
    context,
    {
      id: "evaluate",
      path: "/api/eval",
      command: "eval",
      summary: "Score a version or a patch",
      body: evalOptions,
      reply: EvalResult,
    },
    (options, observer) => evaluate(project, options, observer),
  );

  jobRoute(
    app,
    context,
    {
      id: "validate",
      path: "/api/validate",
      command: "validate",
      summary: "Check the config, cases, sandbox and model with one trial",
      body: validateOptions,
      reply: Validation,
    },
    async (options, observer) => validationView(await validate(project.configFile, observer, options)),
  );

  route(
    app,
    {
      id: "verify",
      method: "post",
      path: "/api/verify",
      command: "verify",
      tag: "audit",
      summary: "Recompute every certificate, and check the ledger, the trials and git for tampering",
      body: verifyOptions,
      reply: Verification,
    },
    ({ body }) => jobs.inTurn(() => verify(project, body)),
  );

  route(
    app,
    {
      id: "replay",
      method: "post",
      path: "/api/replay",
      command: "replay",
      tag: "audit",
      summary: "Derive a cycle's decisions again from the record, with no model and no trial",
      body: { cycle: ref("A cycle, or `latest`.") },
      reply: Replay,
    },
    ({ body }) => jobs.inTurn(async () => (await import("../../audit/replay.ts")).replay(project, body.cycle)),
  );
}
