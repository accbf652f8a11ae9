import { z } from "@hono/zod-openapi";
import {
  deleteSchedule,
  pauseSchedule,
  resumeSchedule,
  setSchedule,
  showSchedule,
  triggerSchedule,
} from "../../schedule/manage.ts";
import { orNull } from "../../schemas/fields.ts";
import { scheduleOptions } from "../../schemas/options.ts";
import { Schedule } from "../../schemas/status.ts";
import type { ApiContext } from "../context.ts";
import { type App, route } from "../route.ts";

const reply = z.object({ schedule: orNull(Schedule) });

const operation = (verb: string, method: "get" | "put" | "post" | "delete", summary: string) => ({
  id: `${verb}Schedule`,
  method,
  path: method === "post" ? `/api/schedule/${verb}` : "/api/schedule",
  command: `schedule ${verb}`,
  summary,
  reply,
});

export function addScheduleRoutes(app: App, { project }: ApiContext): void {
  route(app, operation("show", "get", "The schedule and its next runs"), () => showSchedule(project));
  route(
    app,
    {
      ...operation("set", "put", "Set the schedule; with no field, to the config's"),
      body: scheduleOptions,
    },
    ({ body }) => setSchedule(project, body),
  );
  route(app, operation("delete", "delete", "Remove the schedule"), () => deleteSchedule(project));
  route(app, operation("pause", "post", "Stop scheduled runs"), () => pauseSchedule(project));
  route(app, operation("resume", "post", "Go on with scheduled runs"), () => resumeSchedule(project));
  route(
    app,
    { ...operation("trigger", "post", "Start a scheduled cycle now"), reply: reply.extend({ cycle: z.string() }) },
    () => triggerSchedule(project),
  );
}
