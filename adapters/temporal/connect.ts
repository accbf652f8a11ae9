import { setTimeout as sleep } from "node:timers/promises";
import { Client } from "@temporalio/client";
import { NativeConnection, type NativeConnectionOptions, Runtime, type Logger as SdkLogger } from "@temporalio/worker";
import { messageOf, RatchetError } from "../../core/errors.ts";
import { clip } from "../../core/format.ts";
import type { Logger } from "../log.ts";

export interface Target {
  options: NativeConnectionOptions;
  namespace: string;
}

/** The server that Temporal's standard variables name. */
export async function targetFromEnv(env: NodeJS.ProcessEnv): Promise<Target> {
  const { loadClientConnectConfig } = await import("@temporalio/envconfig");
  const { connectionOptions, namespace } = loadClientConnectConfig({ overrideEnvVars: env as Record<string, string> });
  return { options: connectionOptions, namespace: namespace ?? "default" };
}

/** Sends the SDK's own logs to pino. Signals are left to the host. */
export function installRuntime(log: Logger): void {
  // The SDK reports every state change of a worker as info, and every step that stops as a warning.
  const at = (level: "trace" | "debug" | "error") => (message: string, meta?: object) =>
    log[level]({ ...meta }, message);
  const levels = { trace: at("trace"), debug: at("trace"), info: at("debug"), warn: at("debug"), error: at("error") };
  const logger: SdkLogger = {
    ...levels,
    log: (level, message, meta) => levels[level.toLowerCase() as keyof typeof levels](message, meta),
  };
  Runtime.install({
    logger,
    shutdownSignals: [],
    telemetryOptions: { logging: { filter: { core: "ERROR" }, forward: {} } },
  });
}

/** A server that has just started takes connections a moment before it knows its namespace, so this asks for that. */
export async function connectTemporal({ options, namespace }: Target, patienceMs: number) {
  for (const deadline = Date.now() + patienceMs; ; await sleep(100)) {
    let connection: NativeConnection | undefined;
    try {
      connection = await NativeConnection.connect(options);
      await connection.workflowService.describeNamespace({ namespace });
      return { connection, namespace, client: new Client({ connection, namespace }) };
    } catch (error) {
      await connection?.close();
      if (Date.now() < deadline) continue;
      throw new RatchetError(
        `Temporal at ${options.address} (namespace ${namespace}) cannot be reached: ${clip(messageOf(error), 200)}. ` +
          "Start it or correct TEMPORAL_ADDRESS; with that unset, Ratchet runs a local server itself.",
      );
    }
  }
}

export type Temporal = Awaited<ReturnType<typeof connectTemporal>>;
