import { NotFoundError } from "../core/errors.ts";
import type { Patch, Version } from "../core/records.ts";
import type { State } from "../core/state.ts";

function range(ids: string[], noun: string, plural: string): string {
  if (ids.length === 0) return `There are no ${plural} yet.`;
  return ids.length === 1
    ? `The only ${noun} is ${ids[0]}.`
    : `The ${plural} are ${ids[0]} to ${ids.at(-1)}; \`ratchet ${plural}\` lists them.`;
}

const NO_VERSION = "There is no version yet. `ratchet eval` or `ratchet run` makes v1 from the harness folder.";

/** A version by its name or number, or `live` or `latest`. */
export function findVersion(state: State, ref: string): Version {
  const names = [...state.versions.keys()];
  if (names.length === 0) throw new NotFoundError(NO_VERSION);
  const asked = ref.toLowerCase().replace(/^(?=\d+$)/, "v");
  const name = asked === "live" ? state.live?.name : asked === "latest" ? names.at(-1) : asked;
  const version = state.versions.get(name ?? "");
  if (!version)
    throw new NotFoundError(`There is no version ${JSON.stringify(ref)}. ${range(names, "version", "versions")}`);
  return version;
}

/** A patch by its id or number, or `latest`. */
export function findPatch(state: State, ref: string): Patch {
  const ids = [...state.patches.keys()];
  const asked = ref.toLowerCase().replace(/^(?=\d+$)/, "p");
  const patch = state.patches.get(asked === "latest" ? (ids.at(-1) ?? "") : asked);
  if (!patch) throw new NotFoundError(`There is no patch ${JSON.stringify(ref)}. ${range(ids, "patch", "patches")}`);
  return patch;
}

/** Where either will do, `latest` is whichever was made last. */
export function findTree(state: State, ref: string): { version: Version } | { patch: Patch } {
  const ids = [...state.patches.keys()];
  const asked = ref.toLowerCase();
  const newest = state.patches.get(ids.at(-1) ?? "");
  if (asked === "latest" && newest && newest.at > findVersion(state, asked).at) return { patch: newest };
  if (!/^p\d+$/.test(asked)) return { version: findVersion(state, ref) };
  return { patch: findPatch(state, ref) };
}
