import type { z } from "zod";
import type { Logger } from "../../adapters/log.ts";
import type { Project } from "../../adapters/project.ts";
import type { Ingest } from "../ingest/ingest.ts";
import type { JobResult } from "../schemas/work.ts";
import type { Access } from "./access.ts";
import type { Jobs } from "./jobs.ts";

/** What the routes of one server share. */
export interface ApiContext {
  project: Project;
  log: Logger;
  access: Access;
  ingest: Ingest;
  jobs: Jobs<z.output<typeof JobResult>>;
  /** Why the host is not ready, if it is not. */
  ready(): Promise<string | undefined>;
  /** Aborts when the server begins to stop. */
  draining: AbortSignal;
  /** The longest that an event stream stays silent. */
  keepAliveMs: number;
}
