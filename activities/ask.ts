import { askStructured } from "../adapters/model/structured.ts";
import { duration } from "../core/format.ts";
import { known, numberOf } from "../core/state.ts";
import { withAccount } from "./account.ts";
import { prompt } from "./brief.ts";
import type { CycleContext } from "./cycle-context.ts";
import { Outage } from "./lab/outage.ts";
import { throwIfFatal } from "./lab/trial.ts";

/** Covers a reply, two repairs, and finding out what the server does not take. */
const MOST_CALLS = 10;

type Question<T> = Pick<Parameters<typeof askStructured<T>>[0], "user" | "schema" | "review" | "temperature">;

/** Asks the proposer's model through the gateway, so that it is metered and recorded like any trial. */
export async function ask<T>(
  context: CycleContext,
  role: "miner" | "proposer",
  position: number,
  question: Question<T>,
) {
  const lab = await context.labOf(context.cycle);
  const { id } = context.cycle;
  const model = known(context.config.proposer.model ?? context.config.model, "a model");
  return withAccount(context, "search", async ({ meter, signal }) => {
    const pass = known(lab.admit({ role, cycle: id, position }, meter, MOST_CALLS), "a model");
    const timeout = AbortSignal.timeout(context.config.proposer.timeout);
    const asking = askStructured({
      ...question,
      baseUrl: lab.baseUrl,
      token: pass.token,
      system: prompt(role),
      name: role,
      maxTokens: model.maxOutputTokens,
      seed: numberOf(id) * 100 + position,
      signal: AbortSignal.any([signal, timeout]),
    });
    await asking.catch(() => {});
    const { fault, calls } = await pass.close();
    const replies = calls.map((call) => call.reply?.content ?? call.error?.message);
    context.log.info({ cycle: id, role, position, replies }, "model asked");
    throwIfFatal(fault);
    const answer = await asking.catch((error: unknown) => {
      if (!timeout.aborted) throw error;
      return { problem: `It had not answered after ${duration(context.config.proposer.timeout)} (proposer.timeout).` };
    });
    if (fault?.kind === "provider" && "problem" in answer) throw new Outage(fault.message);
    return answer;
  });
}
