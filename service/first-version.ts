import { readSuite } from "../activities/suite.ts";
import { syncFolder } from "../activities/sync.ts";
import type { Logger } from "../adapters/log.ts";
import type { Project } from "../adapters/project.ts";
import type { State } from "../core/state.ts";

/**
 * Gives the state, after making v1 if there is no version, since an agent may be deployed before anything has run.
 * Why that fails goes to the log alone: it may quote a case, which the agent's token must not read.
 */
export function createFirstVersion(project: Project, log: Logger): () => Promise<State> {
  const { ledger } = project.store;
  let making: Promise<unknown> | undefined;
  return async () => {
    const state = await ledger.state();
    if (state.live) return state;
    making ??= readSuite(project)
      .then((sources) => syncFolder(project, sources))
      .catch((err: unknown) => log.error({ err }, "v1 cannot be made from the harness folder"))
      .finally(() => {
        making = undefined;
      });
    await making;
    return ledger.state();
  };
}
