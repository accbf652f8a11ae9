import { z } from "@hono/zod-openapi";
import { PATCH_STATUSES } from "../../../core/records.ts";
import { Replay, Verification } from "../../schemas/audit.ts";
import { maybeText, ref } from "../../schemas/fields.ts";
import { ShownWeakness } from "../../schemas/mining.ts";
import { verifyOptions } from "../../schemas/options.ts";
import { Cycle, Patch, Version } from "../../schemas/records.ts";
import { Shown } from "../../schemas/shown.ts";
import { Status } from "../../schemas/status.ts";
import { operation } from "../operation.ts";

const inspect = () => import("../../inspect.ts");

export const inspectOperations = {
  status: operation(
    { summary: "What is live, delivered, staged, running and spent.", reply: Status },
    async (project) => (await inspect()).status(project),
  ),
  cycles: operation({ summary: "Every cycle and its outcome.", reply: z.array(Cycle) }, async (project) =>
    (await inspect()).listCycles(project),
  ),
  patches: operation(
    {
      summary: "Accepted and rejected patches.",
      options: { status: z.enum(PATCH_STATUSES).optional() },
      reply: z.array(Patch),
    },
    async (project, { status }) => (await inspect()).listPatches(project, status),
  ),
  versions: operation({ summary: "The history of the harness.", reply: z.array(Version) }, async (project) =>
    (await inspect()).listVersions(project),
  ),
  weaknesses: operation(
    { summary: "Every weakness, with its history.", reply: z.array(ShownWeakness) },
    async (project) => (await import("../../show-weakness.ts")).listWeaknesses(project),
  ),
  show: operation(
    {
      summary: "A patch, version, cycle, weakness, trial or trace. `type` tells which.",
      options: { id: ref("Such as p3, v2, c1 or w1. `latest` is the newest patch.") },
      reply: Shown,
    },
    async (project, { id }) => (await import("../../show.ts")).show(project, id),
  ),
  diff: operation(
    {
      summary: "The difference between versions or patches.",
      options: {
        from: ref("Default: the live version's parent. A patch alone gives its own diff.").optional(),
        to: ref("Default: the live version.").optional(),
      },
      reply: z.object({ from: maybeText, to: z.string(), diff: z.string() }),
    },
    async (project, { from, to }) => (await import("../../show.ts")).diff(project, from, to),
  ),
  verify: operation(
    {
      summary: "Recomputes every certificate, and checks the ledger, the trials and git for tampering. See `ok`.",
      options: verifyOptions,
      reply: Verification,
    },
    async (project, options) => (await import("../../verify.ts")).verify(project, options),
  ),
  replay: operation(
    {
      summary: "Derives a cycle's decisions again from the record, with no model and no trial. See `ok`.",
      options: { cycle: ref("Such as c3, or latest.") },
      reply: Replay,
    },
    async (project, { cycle }) => (await import("../../audit/replay.ts")).replay(project, cycle),
  ),
};
