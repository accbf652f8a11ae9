import { z } from "@hono/zod-openapi";
import type { Observer } from "../../observer.ts";
import { ref } from "../../schemas/fields.ts";
import type { JobKind } from "../../schemas/work.ts";
import { Job, type JobResult } from "../../schemas/work.ts";
import type { ApiContext } from "../context.ts";
import { type App, jsonOf, type Operation, route } from "../route.ts";
import { within } from "../within.ts";

/** A 202 is held back this long at most, so that wrong input or a broken config gets an error and not a job. */
const CHECKS_WITHIN_MS = 10_000;
/** A job that is inside a deploy hook goes on until the hook ends, and is then answered as still running. */
const STOPS_WITHIN_MS = 30_000;

const query = { wait: z.enum(["true", "false"]).optional().describe("Answer when the work is done, with its result.") };
const responses = { 202: jsonOf(Job, "It is under way. Poll the job at the Location header.") };

/** Adds an operation that runs as a job. */
export function jobRoute<Body extends z.ZodRawShape, Reply extends (typeof JobResult.options)[number]>(
  app: App,
  { jobs }: ApiContext,
  operation: Omit<Operation<never, never, Body>, "method"> & { command: JobKind; reply: Reply },
  work: (body: z.output<z.ZodObject<Body>>, observer: Observer) => Promise<NoInfer<z.output<Reply>>>,
): void {
  route(app, { ...operation, method: "post", query, responses }, async ({ body, query: { wait } }) => {
    const job = jobs.start(operation.command, (observer) => work(body, observer));
    if (wait === "true") {
      const outcome = await job.ended;
      if ("error" in outcome) throw outcome.error;
      return outcome.result;
    }
    await within(CHECKS_WITHIN_MS, [job.begun]);
    if (job.error()) throw job.error();
    return Response.json(job.view(), { status: 202, headers: { Location: `/api/jobs/${job.id}` } });
  });
}

export function addJobRoutes(app: App, { jobs }: ApiContext): void {
  const one = { path: "/api/jobs/{id}", params: { id: ref("From the answer that began it.") }, reply: Job };
  route(
    app,
    { id: "listJobs", method: "get", path: "/api/jobs", summary: "Running and recent jobs", reply: z.array(Job) },
    async () => jobs.all().map((job) => job.view()),
  );
  route(app, { ...one, id: "getJob", method: "get", summary: "A job's progress or result" }, async ({ params }) =>
    jobs.find(params.id).view(),
  );
  route(app, { ...one, id: "stopJob", method: "delete", summary: "Stop a job, as Ctrl-C does" }, async ({ params }) => {
    const job = jobs.find(params.id);
    job.stop();
    await within(STOPS_WITHIN_MS, [job.ended]);
    return job.view();
  });
}
