import { availableParallelism } from "node:os";
import { Worker } from "node:worker_threads";
import { InputError } from "../../core/errors.ts";
import { packageFile } from "../package.ts";
import type { Digest } from "./digest.ts";
import type { Result, Task } from "./thread.ts";

const MOST_THREADS = Math.min(4, availableParallelism());
const IDLE_MS = 60_000;

/** Digests requests beside the server's own thread. A thread starts when the others are busy, and ends when idle. */
export function createThreads() {
  const threads = new Set<ReturnType<typeof start>>();
  let lastId = 0;
  let queued = 0;

  function start() {
    const worker = new Worker(packageFile("dist", "app", "thread.js"), { execArgv: [] });
    const tasks = new Map<number, { resolve(digest: Digest): void; reject(error: unknown): void }>();
    const idle = setTimeout(() => tasks.size === 0 && end(), IDLE_MS).unref();
    const thread = { worker, tasks, end };

    function end(error: unknown = new Error("The thread has ended.")): void {
      threads.delete(thread);
      clearTimeout(idle);
      for (const { reject } of tasks.values()) reject(error);
      void worker.terminate();
    }
    worker.on("error", end).on("message", (result: Result) => {
      const task = tasks.get(result.id);
      tasks.delete(result.id);
      idle.refresh();
      if ("content" in result) task?.resolve(result);
      else task?.reject(new (result.isInput ? InputError : Error)(result.problem));
    });
    worker.unref();
    return thread;
  }

  return {
    digest(task: Omit<Task, "id">): Promise<Digest> {
      const [least] = [...threads].sort((a, b) => a.tasks.size - b.tasks.size);
      const thread = least && (least.tasks.size === 0 || threads.size === MOST_THREADS) ? least : start();
      threads.add(thread);
      if (thread.tasks.size > 0) queued++;
      return new Promise((resolve, reject) => {
        thread.tasks.set(++lastId, { resolve, reject });
        thread.worker.postMessage({ ...task, id: lastId });
      });
    },
    /** How many requests so far found every thread busy. */
    queued: () => queued,
    close(): void {
      for (const thread of threads) thread.end();
    },
  };
}
