import { randomUUID } from "node:crypto";
import pLimit from "p-limit";
import type { Logger } from "../../adapters/log.ts";
import { NotFoundError, type RatchetError } from "../../core/errors.ts";
import type { Observer, Progress } from "../observer.ts";
import type { JobKind } from "../schemas/work.ts";
import { errorView, presentable, RETRY_SOON, Refusal, stopping } from "./errors.ts";

export const MOST_RUNNING = 8;
const MOST_KEPT = 100;
const MOST_LINES = 200;

const LEFT_TO_HOST =
  "The server is stopping. The open cycle is kept, and goes on when it starts again. Work that had not begun is dropped; /api/cycles shows which did.";

function startJob<Result>(
  kind: JobKind,
  work: (observer: Observer) => Promise<Result>,
  log: Logger,
  draining: AbortSignal,
) {
  const [id, startedAt, stop] = [randomUUID(), new Date().toISOString(), new AbortController()];
  const runsCycles = kind === "run" || kind === "submit" || kind === "gate";
  let lines: string[] = [];
  let progress: Progress | undefined;
  let end: { at: string; result?: Result; error?: RatchetError } | undefined;
  let begin = () => {};
  const begun = new Promise<void>((resolve) => {
    begin = resolve;
  });

  const observer: Observer = {
    signal: stop.signal,
    say(line) {
      lines = [...lines, line].slice(-MOST_LINES);
    },
    progress(now) {
      // An abort would cancel the cycle. This only stops following it, as when a command is killed.
      if (runsCycles && draining.aborted) throw new Refusal(503, LEFT_TO_HOST);
      progress = now;
      begin();
    },
  };
  const ended = work(observer)
    .then(
      (result) => ({ result }),
      (error: unknown) => ({ error: presentable(error, log) }),
    )
    .then((outcome) => {
      end = { ...outcome, at: new Date().toISOString() };
      log.info({ job: id, kind, error: end.error?.message }, "job ended");
      begin();
      return outcome;
    });

  return {
    id,
    runsCycles,
    /** Settles when it has passed its checks and is under way, or has ended. */
    begun,
    ended,
    running: () => !end,
    error: () => end?.error,
    stop: () => stop.abort(),
    view: () => ({
      id,
      kind,
      status: !end ? ("running" as const) : end.error ? ("failed" as const) : ("done" as const),
      startedAt,
      endedAt: end?.at ?? null,
      progress: end ? null : (progress ?? null),
      lines,
      result: end?.result ?? null,
      error: end?.error ? errorView(end.error) : null,
    }),
  };
}

/** Work that outlives the request that began it. Its results are in the store; only this list is in memory. */
export function createJobs<Kept>(log: Logger, draining: AbortSignal) {
  const jobs = new Map<string, ReturnType<typeof startJob<Kept>>>();
  const running = () => [...jobs.values()].filter((job) => job.running());
  const turns = pLimit(1);
  const busy = (what: string) => new Refusal(429, `${MOST_RUNNING} ${what}. Try again when one has ended.`, RETRY_SOON);

  return {
    running,
    all: () => [...jobs.values()],
    start<Result extends Kept>(kind: JobKind, work: (observer: Observer) => Promise<Result>) {
      if (draining.aborted) throw stopping();
      if (running().length >= MOST_RUNNING) throw busy("jobs are running, which /api/jobs lists");
      const job = startJob(kind, work, log, draining);
      jobs.set(job.id, job);
      for (const old of [...jobs.values()].filter((each) => !each.running()).slice(0, -MOST_KEPT)) jobs.delete(old.id);
      return job;
    },
    find(id: string) {
      const job = jobs.get(id);
      if (job) return job;
      throw new NotFoundError(
        `There is no job ${JSON.stringify(id)}. The server keeps the last ${MOST_KEPT} until it stops; /api/cycles has every cycle.`,
      );
    },
    /** For work of a few seconds on a folder or a repository, which two requests must not do at once. */
    inTurn<Result>(work: () => Promise<Result>): Promise<Result> {
      if (turns.activeCount + turns.pendingCount >= MOST_RUNNING) throw busy("requests are waiting for their turn");
      return turns(work);
    },
  };
}

export type Jobs<Kept> = ReturnType<typeof createJobs<Kept>>;
