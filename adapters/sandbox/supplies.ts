import { cp } from "node:fs/promises";
import { delimiter, join, relative } from "node:path";
import type { Tree } from "../../core/tree.ts";
import { liesIn } from "../folder/names.ts";
import { environmentOf, layout } from "./layout.ts";
import type { SandboxRun } from "./sandbox.ts";

/** `source` is on the host, and `at` is a path in the layout. */
export interface Placed {
  source: string;
  at: string;
}

/** The dependencies that a run on the host gets beside its tree. */
export interface Supplies {
  /** Too large to copy for every run. */
  shared: Placed[];
  copied: Placed[];
  /** Links to `source`, which here is a path as the run sees it. */
  links: Placed[];
  /** The rest are paths in the layout. These go in front of PATH. */
  bins: string[];
  venv?: string;
  pythonPath?: string[];
}

export const NO_SUPPLIES: Supplies = { shared: [], copied: [], links: [], bins: [] };

/** The harness's own files win over whatever would cover them. */
export function besides(tree: Tree, supplies: Supplies): Supplies {
  const fits = ({ at }: Placed) => {
    if (!liesIn(at, layout.tree)) return true;
    const place = relative(layout.tree, at);
    return ![...tree.keys()].some((path) => liesIn(path, place) || liesIn(place, path));
  };
  const { shared, copied, links } = supplies;
  return { ...supplies, shared: shared.filter(fits), copied: copied.filter(fits), links: links.filter(fits) };
}

export async function copyInto(root: string, entries: Placed[]): Promise<void> {
  for (const { source, at } of entries) {
    await cp(source, join(root, at), { recursive: true, verbatimSymlinks: true, preserveTimestamps: true });
  }
}

/** Left to themselves, `uv run` would install again, and Python would write into folders that runs share. */
export const USE_AS_INSTALLED = { UV_NO_SYNC: "1", PYTHONDONTWRITEBYTECODE: "1" };

export function environmentWith(supplies: Supplies, run: Pick<SandboxRun, "env">, root: string, path: string[]) {
  const rooted = (paths: string[]) => paths.map((each) => join(root, each));
  const env: Record<string, string> = { ...run.env };
  if (supplies.venv) Object.assign(env, USE_AS_INSTALLED, { VIRTUAL_ENV: join(root, supplies.venv) });
  if (supplies.pythonPath?.length) {
    env.PYTHONPATH = [...rooted(supplies.pythonPath), ...(env.PYTHONPATH ? [env.PYTHONPATH] : [])].join(delimiter);
  }
  return environmentOf({ env }, root, [...rooted(supplies.bins), ...path]);
}
