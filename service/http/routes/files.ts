import { z } from "@hono/zod-openapi";
import { runningCanary } from "../../../core/production/canary.ts";
import { isDrawn } from "../../../core/production/draw.ts";
import type { Version } from "../../../core/records.ts";
import { versionOf } from "../../../core/state.ts";
import { textOf } from "../../../core/tree.ts";
import { createFirstVersion } from "../../first-version.ts";
import { findVersion } from "../../refs.ts";
import { ref, texts } from "../../schemas/fields.ts";
import type { ApiContext } from "../context.ts";
import { type App, type Call, route } from "../route.ts";

const Files = z
  .object({
    version: z.string(),
    files: z.record(z.string(), z.string()).describe("The text of each UTF-8 file, by its path."),
    binary: z.record(z.string(), z.string()).describe("Every other file, in base64."),
    executable: texts.describe("The paths of the files that are executable."),
  })
  .openapi("Files");

const conditional = {
  method: "get",
  headers: { "If-None-Match": z.string().optional().describe("The ETag of an earlier answer.") },
  reply: Files,
  responses: { 304: { description: "It is still the version with that ETag." } },
} as const;

// A proxy that compresses the answer makes the tag a weak one.
const holds = (header: string | undefined, etag: string) =>
  header?.split(",").some((tag) => ["*", etag].includes(tag.trim().replace(/^W\//, "")));

const MOST_KEY_LENGTH = 1000;

const Live = Files.extend({
  canary: Files.extend({ salt: z.string(), share: z.number() })
    .optional()
    .describe("With `?canary=true`, the version on trial and its draw, if there is one."),
}).openapi("Live");

const tagOf = ({ name, tree }: Version) => `${name}-${tree.slice(0, 32)}`;

/** Sends the body unless the caller has it. */
async function unlessHeld<T>(c: Call, tag: string, read: () => Promise<T>) {
  const etag = `"${tag}"`;
  const body = holds(c.req.header("If-None-Match"), etag) ? undefined : await read();
  c.header("ETag", etag);
  c.header("Cache-Control", "private, no-cache");
  return body ?? c.body(null, 304);
}

export function addFileRoutes(app: App, { project, log }: ApiContext): void {
  const { store } = project;
  const stateWithLive = createFirstVersion(project, log);

  async function filesOf(version: Version) {
    const all = [...(await store.blobs.getTree(version.tree))].map(([path, file]) => ({
      path,
      ...file,
      text: textOf(file),
    }));
    return {
      version: version.name,
      files: Object.fromEntries(all.flatMap(({ path, text }) => (text === undefined ? [] : [[path, text]]))),
      binary: Object.fromEntries(
        all.flatMap(({ path, text, content }) => (text === undefined ? [[path, content.toString("base64")]] : [])),
      ),
      executable: all.filter(({ executable }) => executable).map(({ path }) => path),
    };
  }
  const send = (c: Call, version: Version) => unlessHeld(c, tagOf(version), () => filesOf(version));

  route(
    app,
    {
      ...conditional,
      id: "getLive",
      path: "/api/live",
      summary: "The files of the version that a deployed agent should use",
      query: {
        key: z
          .string()
          .max(MOST_KEY_LENGTH)
          .optional()
          .describe(
            "Such as a user's id. During a canary a share of keys gets the new version, and no key never does.",
          ),
        canary: z
          .enum(["true", "false"])
          .optional()
          .describe(
            "Give the stable version with the one on trial beside it, for a client that makes the draw itself.",
          ),
      },
      reply: Live,
    },
    async ({ query }, c) => {
      const state = await stateWithLive();
      const live = findVersion(state, "live");
      const canary = runningCanary(state);
      if (!canary) return send(c, live);
      const stable = versionOf(state, canary.stable);
      const draw = { salt: canary.salt, share: canary.terms.share };
      if (query.canary !== "true") return send(c, isDrawn(query.key ?? "", draw.salt, draw.share) ? live : stable);
      return unlessHeld(c, `${tagOf(stable)}-${draw.salt}`, async () => ({
        ...(await filesOf(stable)),
        canary: { ...(await filesOf(live)), ...draw },
      }));
    },
  );
  route(
    app,
    {
      ...conditional,
      id: "getVersionFiles",
      path: "/api/versions/{id}/files",
      command: "checkout",
      summary: "A version's files",
      params: { id: ref("Such as v2, live or latest.") },
    },
    async ({ params }, c) => send(c, findVersion(await store.ledger.state(), params.id)),
  );
}
