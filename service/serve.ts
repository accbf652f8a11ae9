import { setTimeout as sleep } from "node:timers/promises";
import { readEnv } from "../adapters/config/env.ts";
import { loadConfig } from "../adapters/config/load.ts";
import { openLog } from "../adapters/log.ts";
import type { Project } from "../adapters/project.ts";
import { ConflictError } from "../core/errors.ts";
import { journal } from "../core/journal.ts";
import { keepFollowingUp } from "./follow-up/follow-up.ts";
import { keepCollecting } from "./gc/unattended.ts";
import { superviseHost } from "./host/supervise.ts";
import { publishAddress, withdrawAddress } from "./http/served-at.ts";
import { startApi } from "./http/server.ts";
import type { Observer } from "./observer.ts";
import { adoptConfigured } from "./schedule/configured.ts";
import { showSchedule } from "./schedule/manage.ts";
import { heldHere, tryTurn } from "./turn.ts";

export interface ServeOptions {
  host: string;
  port: number;
  /** False leaves all trials to `ratchet worker`. */
  trials: boolean;
}

const LOOK_EVERY_MS = 500;
/** A hook that takes longer goes on by itself, and the next start takes up its result. */
const HOOK_WAITED_MS = 30_000;

async function takeTurn(project: Project, { say, signal }: Observer) {
  for (let told = false; !signal.aborted; await sleep(LOOK_EVERY_MS), told = true) {
    const turn = await tryTurn(project, "serve", 200);
    if (turn) return turn;
    if (heldHere(project, "serve"))
      throw new ConflictError(
        `\`ratchet serve\` is already running for ${project.dir}. Use that one, or stop it first.`,
      );
    if (!told) say("Another machine serves this project. This one takes over when that one stops.");
  }
  return undefined;
}

/** Runs the host and the API until the observer aborts, and then drains both. */
export async function serve(
  project: Project,
  { host, port, trials }: ServeOptions,
  observer: Observer,
  listening: (found: { url: string } & Awaited<ReturnType<typeof showSchedule>>) => void,
): Promise<void> {
  await loadConfig(project.configFile);
  const turn = await takeTurn(project, observer);
  if (!turn) return;
  const { ledger } = project.store;
  const stop = new AbortController();
  let supervisor: ReturnType<typeof superviseHost> | undefined;
  let api: Awaited<ReturnType<typeof startApi>> | undefined;
  let followingUp: Promise<void> | undefined;
  let collecting: Promise<void> | undefined;
  try {
    withdrawAddress(project);
    const token = readEnv(project.dir).RATCHET_TOKEN || undefined;
    const ready = async () => (supervisor ? supervisor.problem() : "The host is starting.");
    const log = openLog(project.stateDir);
    api = await startApi(project, { host, port, token, log, ready });
    publishAddress(project, api.url);
    followingUp = keepFollowingUp(project, stop.signal, observer.say);
    collecting = keepCollecting(project, stop.signal, log, observer.say);
    await adoptConfigured(project);
    listening({ url: api.url, ...(await showSchedule(project)) });
    supervisor = superviseHost(project, trials ? [] : ["--no-trials"], stop.signal, observer.say);

    for (let seen = await ledger.state(); !observer.signal.aborted; await sleep(LOOK_EVERY_MS)) {
      // While the store is away, the host says so.
      const state = await ledger.state().catch(() => seen);
      if (state.revision === seen.revision) continue;
      for (const { events } of (await ledger.entries().catch(() => [])).slice(seen.revision, state.revision)) {
        for (const line of events.flatMap((event) => journal(event, state))) observer.say(line);
      }
      seen = state;
    }
  } finally {
    stop.abort();
    withdrawAddress(project);
    await Promise.all([
      api?.close(),
      supervisor?.ended,
      collecting,
      Promise.race([followingUp, sleep(HOOK_WAITED_MS, 0, { ref: false })]),
    ]);
    await turn.release();
  }
}
