import { readEnv } from "../../adapters/config/env.ts";
import type { Caller, Meter, Pass } from "../../adapters/gateway/grant.ts";
import { startGateway } from "../../adapters/gateway/server.ts";
import type { Project } from "../../adapters/project.ts";
import { shellRunner } from "../../adapters/sandbox/shell.ts";
import type { Snapshot } from "../../core/snapshot.ts";
import { type Access, accessFor, type Role, secretsOf } from "./models.ts";
import { sandboxFor } from "./sandbox.ts";

/** What it takes to run trials and ask models under one snapshot: the gateway and the sandbox. */
export async function openLab(project: Project, snapshot: Snapshot, watcher?: Parameters<typeof sandboxFor>[3]) {
  const { config } = snapshot;
  const env = readEnv(project.dir);
  const gateway = await startGateway();
  const sandbox = await sandboxFor(project, snapshot, gateway, watcher).catch(async (error: unknown) => {
    await gateway.close();
    throw error;
  });
  const shell = shellRunner();
  const accesses = new Map<Role, Access | undefined>();

  /** A token for one trial or one question. Undefined when the config names no model for the caller. */
  function admit(caller: Caller, meter: Meter, maxCalls: number): Pass | undefined {
    const role = caller.role === "miner" ? "proposer" : caller.role;
    if (!accesses.has(role)) accesses.set(role, accessFor(config, role, project.dir, env));
    const access = accesses.get(role);
    return access && gateway.open({ ...access, caller, meter, maxCalls });
  }

  return {
    store: project.store,
    snapshot,
    cases: new Map(snapshot.cases.map((each) => [each.hash, each])),
    env,
    secrets: secretsOf(config, env),
    baseUrl: gateway.baseUrl,
    gatewayPort: gateway.port,
    sandbox,
    /** Runs graders, drivers and hooks, outside the sandbox. */
    shell,
    admit,
    async close() {
      await sandbox.close();
      await gateway.close();
      await shell.close();
    },
  };
}

export type Lab = Awaited<ReturnType<typeof openLab>>;
