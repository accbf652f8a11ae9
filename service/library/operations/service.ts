import { z } from "@hono/zod-openapi";
import { orNull } from "../../schemas/fields.ts";
import { flag, scheduleOptions } from "../../schemas/options.ts";
import { Schedule } from "../../schemas/status.ts";
import { operation, server } from "../operation.ts";

const manage = () => import("../../schedule/manage.ts");
const reply = z.object({ schedule: orNull(Schedule) });

const onSchedule = (verb: "show" | "pause" | "resume" | "delete", summary: string) =>
  operation({ summary, reply }, async (project) => (await manage())[`${verb}Schedule`](project));

const port = (usual: string) => z.int().min(0).max(65_535).optional().describe(`0 is any free one. Default: ${usual}.`);

export const serviceOperations = {
  "schedule show": onSchedule("show", "The schedule and its next runs."),
  "schedule set": operation(
    { summary: "Sets the schedule; with no option, to the config's.", options: scheduleOptions, reply },
    async (project, options) => (await manage()).setSchedule(project, options),
  ),
  "schedule pause": onSchedule("pause", "Starts no more cycles. A running one goes on."),
  "schedule resume": onSchedule("resume", "Ends a pause, or a rest after fruitless cycles."),
  "schedule delete": onSchedule("delete", "Removes the schedule."),
  "schedule trigger": operation(
    { summary: "Starts a cycle now, in a process that outlives this one.", reply: reply.extend({ cycle: z.string() }) },
    async (project) => (await manage()).triggerSchedule(project),
  ),
  serve: server(
    {
      summary: "Runs the schedule, the dashboard and the HTTP API. It resolves when it listens.",
      options: {
        port: port("7420"),
        host: z.string().optional().describe("Any but loopback needs RATCHET_TOKEN. Default: 127.0.0.1."),
        trials: flag("False leaves all trials to `ratchet worker`."),
      },
      reply: reply.extend({ url: z.string() }),
    },
    async (project, { port = 7420, host = "127.0.0.1", trials = true }, observer, listening) =>
      (await import("../../serve.ts")).serve(project, { port, host, trials }, observer, listening),
  ),
  view: server(
    {
      summary: "Serves the dashboard on loopback. It resolves when it listens.",
      options: {
        port: port("that of a running `serve`, or 7421, or any free one"),
        open: flag("Also open a browser."),
      },
      reply: z.object({
        url: z.string(),
        served: z
          .boolean()
          .describe("It is the address of a `serve` that was running already, which `close` leaves alone."),
        needsToken: z.boolean(),
      }),
    },
    async (project, { port, open = false }, observer, listening) =>
      (await import("../../view.ts")).view(project, { port, open }, observer, listening),
  ),
};
