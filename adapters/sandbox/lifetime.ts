import { RatchetError } from "../../core/errors.ts";
import type { Sandbox } from "./sandbox.ts";

/** Makes a sandbox whose `close` kills the runs in progress and waits for them before it disposes of the rest. */
export function sandboxOf(kind: Sandbox["kind"], start: Sandbox["run"], dispose: () => Promise<void>): Sandbox {
  const running = new Map<AbortController, Promise<unknown>>();
  let closing: Promise<void> | undefined;
  const closed = () => new RatchetError("The sandbox was closed before the run ended.");

  return {
    kind,
    async run(run) {
      if (closing) throw closed();
      run.signal?.throwIfAborted();
      const controller = new AbortController();
      const abort = () => controller.abort(run.signal?.reason);
      run.signal?.addEventListener("abort", abort);
      const result = start({ ...run, signal: controller.signal });
      running.set(controller, result);
      try {
        return await result;
      } finally {
        running.delete(controller);
        run.signal?.removeEventListener("abort", abort);
      }
    },
    close() {
      for (const controller of running.keys()) controller.abort(closed());
      closing ??= Promise.allSettled(running.values()).then(dispose);
      return closing;
    },
  };
}
