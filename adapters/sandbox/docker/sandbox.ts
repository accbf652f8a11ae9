import { join } from "node:path";
import type { Tree } from "../../../core/tree.ts";
import { Disturbed } from "../disturbed.ts";
import { environmentOf, layout } from "../layout.ts";
import { lendLeftovers } from "../leftovers.ts";
import { type Shared, sandboxOf } from "../lifetime.ts";
import { trialRoutes } from "../routes.ts";
import { DEFAULT_MEMORY, type Sandbox, type SandboxOptions, type SandboxResult, type SandboxRun } from "../sandbox.ts";
import { withEmptyScratch } from "../scratch.ts";
import { keyFor } from "../setup/once.ts";
import { USE_AS_INSTALLED } from "../supplies.ts";
import { entriesOf } from "./archive.ts";
import { type Box, withBox } from "./box.ts";
import { stopAfter } from "./ending.ts";
import { connectEngine, reasonOf } from "./engine.ts";
import { type Environment, examine, homeAndTmp, installedOn } from "./environment.ts";
import { built, defaultImage, pulled } from "./images.ts";
import { sweepContainers } from "./owner.ts";
import { networkPool } from "./pool.ts";
import { relayImage } from "./relay-image.ts";
import { runTask } from "./task/run.ts";

type Ready = Environment & { relay: string };

/** Each run has a new container, in the network of a relay that is kept from run to run. */
export async function openDocker(options: SandboxOptions): Promise<Sandbox> {
  const { setup, notify, memory = DEFAULT_MEMORY } = options;
  const { image = defaultImage(setup?.command ?? ""), dockerfile, cpus = 2, processes = 1024 } = options.docker ?? {};
  const engine = await connectEngine();
  await sweepContainers(engine.docker);
  if (!engine.limitsMemory) notify?.("This Docker engine cannot limit memory, so sandbox.memory has no effect.");
  const routes = trialRoutes(options);
  const networks = networkPool(engine);

  async function prepare(tree: Tree, signal: AbortSignal): Promise<Ready> {
    const baseImage = dockerfile
      ? await built(engine.docker, dockerfile(tree), tree, notify, signal)
      : await pulled(engine.docker, image, notify, signal);
    const relay = await relayImage(engine, notify, signal);
    const base = await examine(engine, baseImage, layout.tree, signal);
    if (!setup) return { ...base, relay };
    const installed = await installedOn({ engine, relay, base, at: layout.tree }, setup, tree, options, signal);
    return { ...(await examine(engine, installed, layout.tree, signal)), relay };
  }

  function start(run: SandboxRun, ready: Ready): Promise<SandboxResult> {
    return networks.use(ready.relay, { routes, open: false }, (network, check) => {
      run.signal?.throwIfAborted();
      return withBox(engine, { image: ready.image, network, limits: { memory, cpus, processes } }, async (box) => {
        const result = await runHarness(box, run, ready, memory);
        await check();
        if (run.afterwards) {
          await withEmptyScratch(async (scratch) => {
            const dir = join(scratch, layout.tree);
            await box.get(layout.tree, dir, (path) => ready.installed.includes(path));
            await lendLeftovers(run, result, dir);
          });
        }
        return result;
      });
    });
  }

  /** Turns the client's errors into ours, and leaves alone an abort's reason and what `afterwards` threw. */
  const explained = (error: unknown) => {
    const isClients =
      error instanceof Error && /^\(HTTP code|^connect |socket hang up|ECONNRESET|EPIPE/.test(error.message);
    throw isClients ? new Disturbed(`Docker failed (${reasonOf(error)}). Check that it runs, and has room.`) : error;
  };
  return sandboxOf("docker", {
    keyOf: (tree) => keyFor(`${setup?.command ?? ""}\n${dockerfile?.(tree) ?? ""}`, tree),
    prepare: (tree, signal) => prepare(tree, signal).catch(explained),
    start: (run, ready) => start(run, ready).catch(explained),
    async startTask(run, once, signal) {
      const shared: Shared = (key, make) => once(key, (own) => make(own).catch(explained));
      const relay = await shared("relay", (own) => relayImage(engine, notify, own));
      return runTask({ engine, networks, relay, options, shared, run, signal }, run).catch(explained);
    },
    dispose: networks.close,
  });
}

/** Leaves the box stopped. */
async function runHarness(box: Box, run: SandboxRun, { owner, path, venv }: Environment, memory: number) {
  const own = { ...run.env, ...(venv && { ...USE_AS_INSTALLED, VIRTUAL_ENV: venv }) };
  const env = environmentOf({ env: own }, "/", path);
  const task = { path: layout.task, content: Buffer.from(run.task), mode: 0o444 };
  const folders = Object.entries(run.folders ?? {}).flatMap(([at, tree]) => entriesOf(tree, at));
  await box.put([...homeAndTmp, ...entriesOf(run.tree, layout.tree), ...folders, task], owner);
  return stopAfter(box, await box.exec({ ...run, env, cwd: layout.tree, alone: true }), memory);
}
