import { gc } from "../../gc.ts";
import { GcResult, gcOptions } from "../../schemas/gc.ts";
import type { ApiContext } from "../context.ts";
import { type App, route } from "../route.ts";

export function addGcRoute(app: App, { project, draining }: ApiContext): void {
  route(
    app,
    {
      id: "gc",
      method: "post",
      path: "/api/gc",
      command: "gc",
      tag: "Upkeep",
      summary: "Free disk space, and keep all that verify, replay and a rollback need",
      body: gcOptions,
      reply: GcResult,
    },
    ({ body }) => gc(project, { ...body, signal: draining }),
  );
}
