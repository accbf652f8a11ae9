import { duration } from "../core/format.ts";
import type { Observer, Progress } from "../service/observer.ts";
import { spendText } from "./text/spend.ts";

/** Without a terminal, progress is a line now and then. */
const PLAIN_EVERY_MS = 15_000;
const LIVE_EVERY_MS = 100;

/** Cases, traces and models may hold escape codes and direction overrides. They are shown, never obeyed. */
export function inert(text: string): string {
  return text.replace(
    /(?![\t\n]|\r\n)[\p{Cc}\u202a-\u202e\u2066-\u2069]/gu,
    (found) => `\\u${found.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );
}

export const printLine = (stream: NodeJS.WriteStream, text: string) => void stream.write(`${inert(text)}\n`);

/** Shows long work on stderr. The first Ctrl-C stops the spending; a second one leaves at once. */
export async function watchOnTerminal(): Promise<Observer & { close(): void }> {
  const live = process.stderr.isTTY
    ? (await import("log-update")).createLogUpdate(process.stderr, { showCursor: true })
    : undefined;
  const stop = new AbortController();
  let shownAt = performance.now();
  let step: { label: string; at: number; done: number } | undefined;

  function say(line: string): void {
    live?.clear();
    printLine(process.stderr, line);
  }

  function timeLeft({ label, trials }: Progress, now: number): string[] {
    if (!trials) return [];
    if (step?.label !== label) step = { label, at: now, done: trials.done };
    const rate = (trials.done - step.done) / (now - step.at);
    const left =
      rate > 0 ? [`up to ${duration(Math.max(1000, (trials.total - trials.done) / rate))} left in this step`] : [];
    return [`${trials.done}/${trials.total}`, ...left];
  }

  function progress(update: Progress): void {
    const now = performance.now();
    const parts = [update.label, ...timeLeft(update, now), `so far ${spendText(update.spend)}`];
    if (now - shownAt < (live ? LIVE_EVERY_MS : PLAIN_EVERY_MS)) return;
    shownAt = now;
    if (live) live(inert(parts.join(" · ")));
    else say(`… ${parts.join(" · ")}`);
  }

  function interrupt(): void {
    if (stop.signal.aborted) process.exit(130);
    say("Stopping…");
    stop.abort();
  }
  process.on("SIGINT", interrupt).on("SIGTERM", interrupt);

  return {
    say,
    progress,
    signal: stop.signal,
    close() {
      live?.clear();
      process.off("SIGINT", interrupt).off("SIGTERM", interrupt);
    },
  };
}
