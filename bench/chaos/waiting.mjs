import { setTimeout as sleep } from "node:timers/promises";

/** What the product gets for anything that it should do at once. It catches a hang, and measures nothing. */
export const PATIENCE_MS = 120_000;

/** Gives the condition's first truthy value, or undefined when the time is up. */
export async function within(ms, condition, everyMs = 50) {
  for (const deadline = Date.now() + ms; Date.now() < deadline; await sleep(everyMs)) {
    const value = await condition();
    if (value) return value;
  }
  return undefined;
}
