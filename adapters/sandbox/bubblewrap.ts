import { join } from "node:path";
import { RatchetError } from "../../core/errors.ts";
import type { Tree } from "../../core/tree.ts";
import { findProgram } from "../programs/find.ts";
import { onPath } from "../programs/on-path.ts";
import { berthsIn } from "./berth.ts";
import { findBorrowed } from "./borrow/find.ts";
import { shownSupplies } from "./borrow/show.ts";
import { HOSTNAME, stageEtc } from "./etc.ts";
import { layout, makeHomeAndTmp } from "./layout.ts";
import { lendLeftovers } from "./leftovers.ts";
import { sandboxOf } from "./lifetime.ts";
import { type Mount, optionsOf, readOnly } from "./mounts.ts";
import { hostsFile, type Route, trialRoutes } from "./routes.ts";
import { DEFAULT_MEMORY, type Sandbox, type SandboxOptions, type SandboxResult, type SandboxRun } from "./sandbox.ts";
import { makeScratch, removeScratch, scratchesIn, withEmptyScratch, writeTree } from "./scratch.ts";
import { needsShims, searchPaths } from "./search-path.ts";
import { installOnHost, type Workshop } from "./setup/on-host.ts";
import { keyFor } from "./setup/once.ts";
import { openStarter } from "./starter.ts";
import { openSupervisor } from "./supervisor.ts";
import { besides, copyInto, environmentWith, NO_SUPPLIES, type Supplies } from "./supplies.ts";
import { viewOf } from "./view.ts";

const ISOLATION = [
  ...["--unshare-user", "--unshare-pid", "--unshare-ipc", "--unshare-uts", "--unshare-cgroup-try"],
  ...["--hostname", HOSTNAME, "--cap-drop", "ALL", "--new-session", "--die-with-parent", "--as-pid-1"],
];
// Root may write the kernel's settings in /proc/sys even with no capabilities.
const PROC = ["--proc", "/proc", "--remount-ro", "/proc"];

const writable = (root: string, ...places: string[]) =>
  places.map((at): Mount => ({ kind: "bind", source: join(root, at), at }));

function isolated(mounts: string[], env: Record<string, string>): string[] {
  const variables = Object.entries(env).flatMap((variable) => ["--setenv", ...variable]);
  return [...ISOLATION, ...mounts, ...PROC, "--chdir", layout.tree, ...variables];
}

/** `probe` runs an empty command, which waits for no setup. */
export async function openBubblewrap(options: SandboxOptions): Promise<Sandbox & { probe(): Promise<SandboxResult> }> {
  const { hidden, notify, setup, secret = [], memory = DEFAULT_MEMORY } = options;
  const bwrap = await findProgram("bwrap", { notify });
  const nsenter = onPath("nsenter");
  if (!nsenter) throw new RatchetError("The sandbox needs `nsenter`, which is not on PATH. Install util-linux.");
  const paths = options.probeOnly ? { direct: [], shimmed: [] } : await searchPaths(options.harnessDir);
  const venvs = (setup ? [] : (findBorrowed(options)?.venvs ?? [])).map(({ source }) => join(source, "bin"));
  const viewBy = (entries: string[]) => viewOf(entries, hidden, venvs, options.programs);
  const [direct, shimmed] = [viewBy(paths.direct), viewBy(paths.shimmed)];
  const viewFor = (run: Pick<SandboxRun, "env" | "tree">) => (needsShims(run) ? shimmed : direct);
  for (const entry of setup ? [] : direct.withheld) {
    notify?.(`${entry} lies in the project, which the sandbox hides. Install its packages with harness.setup.`);
  }

  const [gateway, ...allowed] = trialRoutes(options);
  const routes = [{ ...(gateway as Route), accept: options.toGateway }, ...allowed];
  const staging = await makeScratch();
  const [etc, supervisor] = await stageEtc(join(staging, "etc"), hostsFile(routes))
    .then(async (mounts) => [mounts, await openSupervisor()] as const)
    .catch(async (error) => {
      await removeScratch(staging);
      throw error;
    });
  const berths = berthsIn(join(staging, "berths"), bwrap, nsenter, routes, supervisor.reaper);
  const withScratch = scratchesIn(staging);

  async function prepare(tree: Tree, signal: AbortSignal): Promise<Supplies> {
    if (!setup) {
      const borrowed = findBorrowed(options, tree);
      return borrowed ? shownSupplies(borrowed, secret, staging) : NO_SUPPLIES;
    }
    const view = viewFor({ tree, env: {} });
    const workshop: Workshop = {
      kind: "bubblewrap",
      rootInside: () => "/",
      path: view.path,
      // A setup has the host's network, and no limit on memory.
      run: (root, { shown, command, env, ...job }) =>
        withEmptyScratch(async (openEtc) => {
          const mounts = [...writable(root, layout.tmp, layout.home), ...(await stageEtc(openEtc)), ...view.mounts];
          mounts.push(...writable(root, layout.tree, layout.deps), ...readOnly(shown));
          const all = ["--dev", "/dev", "--dir", "/proc", ...optionsOf(mounts), "--remount-ro", "/"];
          const starter = openStarter(bwrap, supervisor.reaper);
          const start = starter.startOf(isolated(all, env), command);
          return supervisor.run(start, { ...job, stdin: "" }).finally(starter.close);
        }),
    };
    return installOnHost(setup, tree, workshop, options, signal);
  }

  const start = (run: SandboxRun, all: Supplies) =>
    withScratch(async (scratch) => {
      const [view, supplies] = [viewFor(run), besides(run.tree, all)];
      const env = environmentWith(supplies, run, "/", view.path);
      await writeTree(run.tree, join(scratch, layout.tree));
      const folders = Object.entries(run.folders ?? {}).map(([at, tree]) => ({ source: join(scratch, at), at, tree }));
      for (const { tree, source } of folders) await writeTree(tree, source);
      const hasHome = supplies.copied.some(({ at }) => at.startsWith(layout.home));
      if (hasHome) await makeHomeAndTmp(scratch);
      await copyInto(scratch, supplies.copied);
      const inMemory = hasHome ? [layout.tmp] : [layout.tmp, layout.home];
      const mounts = [
        ...inMemory.map((at): Mount => ({ kind: "tmpfs", at })),
        ...(hasHome ? writable(scratch, layout.home) : []),
        ...[...etc, ...view.mounts, ...writable(scratch, layout.tree), ...readOnly([...folders, ...supplies.shared])],
        ...supplies.links.map((link): Mount => ({ ...link, kind: "symlink" })),
      ];
      const launch = { ...run, memory: { limit: memory, folders: [...inMemory, "/dev/shm"] } };
      const result = await berths.lend(mounts, run.task, (starter, shown) =>
        supervisor.run(starter.startOf(isolated(shown, env), run.command), launch),
      );
      await lendLeftovers(run, result, join(scratch, layout.tree));
      return result;
    });

  const sandbox = sandboxOf("bubblewrap", {
    keyOf: (tree) => keyFor(setup?.command ?? "", tree),
    prepare,
    start,
    async dispose() {
      await berths.close();
      await Promise.all([supervisor.close(), removeScratch(staging)]);
    },
  });
  const empty = { tree: new Map(), command: ":", stdin: "", task: "", env: {}, timeoutMs: 60_000 };
  return { ...sandbox, probe: () => start(empty, NO_SUPPLIES) };
}
