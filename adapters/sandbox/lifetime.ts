import { RatchetError } from "../../core/errors.ts";
import type { Tree } from "../../core/tree.ts";
import { despiteDisturbance } from "./disturbed.ts";
import type { Sandbox, SandboxResult, SandboxRun } from "./sandbox.ts";
import type { TaskRun } from "./task.ts";

/** Every waiting trial and its retries get the one failure, and a later one tries afresh. */
const FAILURE_KEPT_MS = 5 * 60_000;

/** Does a piece of work once for all the runs that ask for it by this key. */
export type Shared = <T>(key: string, make: (signal: AbortSignal) => Promise<T>) => Promise<T>;

export interface Parts<Ready> {
  /** Trees with one key share what `prepare` makes. */
  keyOf(tree: Tree): string;
  prepare(tree: Tree, signal: AbortSignal): Promise<Ready>;
  start(run: SandboxRun, ready: Ready): Promise<SandboxResult>;
  startTask?<T>(run: TaskRun<T>, shared: Shared, signal: AbortSignal): Promise<T>;
  dispose(): Promise<void>;
}

/** Makes a sandbox whose `close` kills the work in progress and waits for it before it disposes of the rest. */
export function sandboxOf<Ready>(kind: Sandbox["kind"], parts: Parts<Ready>): Sandbox {
  const running = new Map<AbortController, Promise<unknown>>();
  const prepared = new Map<string, Promise<unknown>>();
  const keys = new WeakMap<Tree, string>();
  let closing: Promise<void> | undefined;
  const closed = () => new RatchetError("The sandbox was closed before the run ended.");

  async function track<T>(signal: AbortSignal | undefined, work: (signal: AbortSignal) => Promise<T>): Promise<T> {
    if (closing) throw closed();
    signal?.throwIfAborted();
    const controller = new AbortController();
    const abort = () => controller.abort(signal?.reason);
    signal?.addEventListener("abort", abort);
    const result = work(controller.signal);
    running.set(controller, result);
    try {
      return await result;
    } finally {
      running.delete(controller);
      signal?.removeEventListener("abort", abort);
    }
  }

  /** An abort ends the wait alone: other runs may be waiting for the same thing. */
  function once<T>(key: string, make: (signal: AbortSignal) => Promise<T>, signal: AbortSignal): Promise<T> {
    signal.throwIfAborted();
    const begin = () => track(undefined, (own) => despiteDisturbance(() => make(own), own));
    const work = (prepared.get(key) as Promise<T> | undefined) ?? begin();
    if (!prepared.has(key)) work.catch(() => setTimeout(() => prepared.delete(key), FAILURE_KEPT_MS).unref());
    prepared.set(key, work);
    return new Promise((resolve, reject) => {
      signal.addEventListener("abort", () => reject(signal.reason));
      work.then(resolve, reject);
    });
  }

  function ready(tree: Tree, signal: AbortSignal): Promise<Ready> {
    const key = keys.get(tree) ?? parts.keyOf(tree);
    keys.set(tree, key);
    return once(key, (own) => parts.prepare(tree, own), signal);
  }

  const { startTask } = parts;
  return {
    kind,
    prepare: (tree, outer) => track(outer, async (signal) => void (await ready(tree, signal))),
    run: (run) => track(run.signal, async (signal) => parts.start({ ...run, signal }, await ready(run.tree, signal))),
    runTask:
      startTask &&
      ((run) => track(run.signal, (signal) => startTask(run, (key, make) => once(key, make, signal), signal))),
    close() {
      for (const controller of running.keys()) controller.abort(closed());
      closing ??= Promise.allSettled(running.values()).then(parts.dispose);
      return closing;
    },
  };
}
