import { apply } from "../../deliver.ts";
import { deploy } from "../../deploy.ts";
import { openPullRequest } from "../../pr/open.ts";
import { Applied, Deployed, PullRequest } from "../../schemas/deliver.ts";
import { applyOptions, prOptions } from "../../schemas/options.ts";
import type { ApiContext } from "../context.ts";
import { type App, route } from "../route.ts";

const delivering = (command: string, summary: string) =>
  ({ id: command, method: "post", path: `/api/${command}`, command, summary }) as const;

export function addDeliveryRoutes(app: App, { project, jobs, log }: ApiContext): void {
  const say = (line: string) => log.info(line);
  route(
    app,
    {
      ...delivering("apply", "Write the live version into the server's harness folder"),
      body: applyOptions,
      reply: Applied,
    },
    ({ body }) => jobs.inTurn(() => apply(project, say, body)),
  );
  route(
    app,
    {
      ...delivering("pr", "Push the live version to a branch, and open a pull request"),
      body: prOptions,
      reply: PullRequest,
    },
    ({ body }) => jobs.inTurn(() => openPullRequest(project, body, say)),
  );
  route(
    app,
    {
      ...delivering("deploy", "Run the deploy hook for the live version"),
      reply: Deployed,
    },
    () => jobs.inTurn(() => deploy(project, say)),
  );
}
