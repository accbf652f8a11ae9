import { Readable } from "node:stream";
import { z } from "@hono/zod-openapi";
import { TRAINING_FORMATS } from "../../../core/training-formats.ts";
import { jsonLines, trainingData } from "../../training.ts";
import type { ApiContext } from "../context.ts";
import { type App, route } from "../route.ts";

const JSON_LINES = "application/x-ndjson";

export function addTrainingRoutes(app: App, { project }: ApiContext): void {
  route(
    app,
    {
      id: "exportTraining",
      method: "get",
      path: "/api/export/training",
      command: "export training",
      tag: "Proposing",
      summary: "Briefs, patches and their rewards on train, to fine-tune a proposer",
      query: { format: z.enum(TRAINING_FORMATS).default("rewards") },
      responses: { 200: { description: "One JSON object a line.", content: { [JSON_LINES]: { schema: z.string() } } } },
    },
    async ({ query }, c) => {
      const { rows } = await trainingData(project, query.format);
      const body = Readable.toWeb(Readable.from(jsonLines(rows), { objectMode: false }));
      return c.body(body as ReadableStream, 200, { "Content-Type": `${JSON_LINES}; charset=utf-8` });
    },
  );
}
