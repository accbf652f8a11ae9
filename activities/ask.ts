import type { Gateway, Pass } from "../adapters/gateway/grant.ts";
import { type Answer, askStructured, type StructuredOptions } from "../adapters/model/structured.ts";
import type { Store } from "../adapters/store/store.ts";
import type { Config } from "../core/config.ts";
import { duration } from "../core/format.ts";
import { hashOf } from "../core/hash.ts";
import { known, numberOf } from "../core/state.ts";
import { withAccount } from "./account.ts";
import { prompt } from "./brief.ts";
import type { CycleContext } from "./cycle-context.ts";
import { Outage } from "./lab/outage.ts";
import { throwIfFatal } from "./lab/trial.ts";

/** Covers a reply, two repairs, and finding out what the server does not take. */
export const MOST_CALLS = 10;

export interface Asker {
  role: "miner" | "proposer";
  cycle: string;
  position: number;
}

export interface Question<T>
  extends Pick<StructuredOptions<T>, "user" | "schema" | "review" | "temperature" | "takesPart"> {
  /** Default: the prompt of the role. */
  system?: string;
}

/** A question with its final answer. */
export interface Asked<T = unknown> {
  system: string;
  user: string;
  answer: Answer<T>;
}

const markOf = ({ cycle, role, position }: Asker) => `asked:${cycle}:${role}:${position}`;

async function read<T>({ marks, blobs }: Store, mark: string): Promise<Asked<T> | undefined> {
  const hash = await marks.get(mark);
  return hash === undefined ? undefined : blobs.getJson<Asked<T>>(hash);
}

/** The last question that was asked at a position. One that was too long may have come before it. */
export const askedIn = (store: Store, cycle: string, role: Asker["role"], position: number) =>
  read(store, markOf({ cycle, role, position }));

/** Gives the stored answer to the same question, if there is one, so that a step that is run again pays nothing. */
export async function askOnce<T>(
  store: Store,
  asker: Asker,
  question: Question<T>,
  send: (question: Question<T> & { system: string }) => Promise<Answer<T>>,
): Promise<Answer<T>> {
  const { system = prompt(asker.role), user, review } = question;
  const exact = `${markOf(asker)}:${hashOf([system, user])}`;
  const stored = (await read<T>(store, exact))?.answer;
  const holds = stored && !("value" in stored && review?.(stored.value));
  let answer = holds ? stored : await send({ ...question, system });
  // One call that hangs must not cost the cycle a patch. A model that is just too slow gets no third try.
  if (!holds && "problem" in answer && answer.timedOut) answer = await send({ ...question, system });
  const hash = await store.blobs.putJson({ system, user, answer } satisfies Asked<T>);
  for (const mark of [exact, markOf(asker)]) await store.marks.swap(mark, await store.marks.get(mark), hash);
  return answer;
}

interface Line extends Pick<Gateway, "baseUrl"> {
  pass: Pass;
  config: Pick<Config, "model" | "proposer">;
  signal: AbortSignal;
  onReplies?(replies: (string | undefined)[]): void;
}

/** One question through the gateway, so that it is metered and recorded like any trial. It closes the pass. */
export async function askOver<T>(
  { baseUrl, pass, config, signal, onReplies }: Line,
  { role, cycle, position }: Asker,
  question: Question<T> & { system: string },
): Promise<Answer<T>> {
  const timeout = AbortSignal.timeout(config.proposer.timeout);
  const asking = askStructured({
    ...question,
    baseUrl,
    token: pass.token,
    name: role,
    maxTokens: known(config.proposer.model ?? config.model, "a model").maxOutputTokens,
    seed: numberOf(cycle) * 100 + position,
    signal: AbortSignal.any([signal, timeout]),
  });
  await asking.catch(() => {});
  const { fault, calls } = await pass.close();
  onReplies?.(calls.map((call) => call.reply?.content ?? call.error?.message));
  throwIfFatal(fault);
  const answer = await asking.catch((error: unknown) => {
    if (!timeout.aborted) throw error;
    return {
      problem: `It had not answered after ${duration(config.proposer.timeout)} (proposer.timeout).`,
      timedOut: true,
    };
  });
  if (fault?.kind === "provider" && "problem" in answer) throw new ModelDown(fault.message);
  return answer;
}

/** In a cycle it is retried like any outage. */
export class ModelDown extends Outage {
  readonly detail: string;

  constructor(detail: string) {
    super(detail);
    this.detail = detail;
  }
}

/** Asks the proposer's model, under the cycle's budget. With `tooLong` in the answer, a smaller question may work. */
export function ask<T>(context: CycleContext, role: Asker["role"], position: number, question: Question<T>) {
  const asker = { role, cycle: context.cycle.id, position };
  return askOnce(context.store, asker, question, async (whole) => {
    const { baseUrl, admit } = await context.labOf(context.cycle);
    return withAccount(context, "search", ({ meter, signal }) => {
      const pass = known(admit(asker, meter, MOST_CALLS), "a model");
      const onReplies = (replies: unknown) => context.log.info({ ...asker, replies }, "model asked");
      return askOver({ baseUrl, pass, config: context.config, signal, onReplies }, asker, whole);
    });
  });
}
