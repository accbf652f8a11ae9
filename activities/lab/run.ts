import { cp, rename, rm } from "node:fs/promises";
import { join } from "node:path";
import type { Pass, PassRecord } from "../../adapters/gateway/grant.ts";
import { gradersFor } from "../../adapters/graders/grade.ts";
import type { SandboxResult } from "../../adapters/sandbox/sandbox.ts";
import { fillCommand } from "../../core/command.ts";
import { conversationStyle } from "../../core/config/evals.ts";
import { kindOf } from "../../core/config/grader-kind.ts";
import { messageOf } from "../../core/errors.ts";
import { NO_USAGE } from "../../core/trace.ts";
import { type Launch, linesAgent, NOT_RUN, transcriptAgent } from "./agents.ts";
import { type Conversation, converse } from "./converse.ts";
import { modelEnv } from "./models.ts";
import { type Scene, throwIfFatal } from "./scene.ts";

/** What the harness did, before anyone has judged it. */
export interface Performance {
  /** An error is the sandbox's own. */
  run: SandboxResult | Error;
  record: PassRecord;
  conversation?: Conversation;
  /** The files that it left, when a grader wants them. */
  workdir?: string;
}

export const NO_PERFORMANCE: Performance = {
  run: NOT_RUN,
  record: { calls: [], usage: NO_USAGE, waitingMs: 0 },
};

/** The sandbox only lends its folder, and grading comes later. */
async function keep(from: string, to: string): Promise<void> {
  await rm(to, { recursive: true, force: true });
  await rename(from, to).catch(() => cp(from, to, { recursive: true, verbatimSymlinks: true }));
}

export function harnessEnv({ lab, slot }: Scene, pass: Pass | undefined): Record<string, string> {
  const { harness } = lab.snapshot.config;
  const passed = harness.env.flatMap((name) => (lab.env[name] === undefined ? [] : [[name, lab.env[name]]]));
  return { ...Object.fromEntries(passed), ...(pass && modelEnv(lab.baseUrl, pass.token)), RATCHET_SLOT: `${slot}` };
}

function launcher(scene: Scene, pass: Pass | undefined, signal: AbortSignal, workdir?: string): Launch {
  const { lab, tree, each } = scene;
  const { harness } = lab.snapshot.config;
  const env = harnessEnv(scene, pass);
  return async (input, { messages, ...options }) =>
    lab.sandbox.run({
      tree,
      command: fillCommand(harness.command, { ...each, input }),
      stdin: input,
      task: JSON.stringify({ id: each.id, input, vars: each.vars, messages }),
      // Python would hold a reply back in its buffer.
      env: options.talk ? { PYTHONUNBUFFERED: "1", ...env } : env,
      timeoutMs: harness.timeout,
      signal,
      ...options,
      ...(workdir && { afterwards: (dir) => keep(dir, workdir) }),
    });
}

async function perform(
  scene: Scene,
  pass: Pass | undefined,
  signal: AbortSignal,
): Promise<Omit<Performance, "record">> {
  const { each, lab, outside } = scene;
  const { harness, evals } = lab.snapshot.config;
  const wantsFiles = gradersFor(evals.grade, each).some((grader) => kindOf(grader) === "command");
  const workdir = wantsFiles ? join(outside.scratch(), "workdir") : undefined;
  const launch = launcher(scene, pass, signal, workdir);
  if (conversationStyle(evals) === "lines")
    return { workdir, ...(await converse(scene, linesAgent(launch, harness, wantsFiles, signal))) };
  if (evals.driver || each.turns?.length)
    return { workdir, ...(await converse(scene, transcriptAgent(launch, harness.timeout))) };
  return { workdir, run: await launch(each.input, {}).catch((error: unknown) => new Error(messageOf(error))) };
}

/** Runs the harness on a case, with a token for its model. It is given nothing that it is graded by. */
export async function runHarness(scene: Scene): Promise<Performance> {
  const { lab, ref, account } = scene;
  const pass = lab.admit({ role: "agent", repeat: ref.repeat }, account.meter, lab.snapshot.config.harness.maxCalls);
  const stop = new AbortController();
  const abort = () => stop.abort();
  if (account.signal.aborted) abort();
  for (const signal of [account.signal, pass?.signal]) signal?.addEventListener("abort", abort);

  const performing = perform(scene, pass, stop.signal);
  await performing.catch(() => {});
  account.signal.removeEventListener("abort", abort);
  const record = (await pass?.close()) ?? NO_PERFORMANCE.record;
  const performed = await performing;
  if (performed.run instanceof Error) account.signal.throwIfAborted();
  throwIfFatal(record.fault);
  return { ...performed, record };
}
