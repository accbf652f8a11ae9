import { randomUUID } from "node:crypto";
import { updateMirror } from "../activities/mirror.ts";
import type { Project } from "../adapters/project.ts";
import { InputError } from "../core/errors.ts";
import { deliveredOf, liveOf } from "../core/state.ts";
import { findVersion } from "./refs.ts";

/** Moves the live pointer. It needs the store alone: no config, no host and no Temporal. */
export async function rollback(project: Project, ref?: string, message?: string) {
  let before = await project.store.ledger.state();
  const after = await project.store.ledger.decide(`rollback:${randomUUID()}`, (state) => {
    before = state;
    const live = findVersion(state, "live");
    const target = ref ?? live.parent;
    if (!target)
      throw new InputError(
        `${live.name} is live, and no version came before it. To go to a later one, name it: \`ratchet versions\` lists them.`,
      );
    const to = findVersion(state, target).name;
    return to === live.name ? [] : [{ type: "rolled-back", to, message }];
  });
  await updateMirror(project);
  const became = (status: string) =>
    [...after.patches.values()]
      .filter((patch) => patch.status === status && before.patches.get(patch.id)?.status !== status)
      .map(({ id }) => id);
  return {
    live: liveOf(after).name,
    from: liveOf(before).name,
    rolledBack: became("rolled-back"),
    restored: became("promoted"),
    unstaged: became("proposed"),
    /** Whether the harness folder held this version at the last sync or `apply`. */
    delivered: deliveredOf(after) === after.live,
  };
}

export type Rollback = Awaited<ReturnType<typeof rollback>>;
