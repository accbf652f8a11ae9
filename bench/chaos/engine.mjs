import { packageFile } from "../../dist/adapters/package.js";
import { isRealRoot } from "./enclosure.mjs";

/** The tests' private Docker daemon, and never one that happens to run here. Without one, `missing` says why. */
export async function startEngine() {
  if (!isRealRoot()) return { missing: "only root can start a daemon" };
  // Every container on the engine must be this run's own.
  delete process.env.RATCHET_TEST_DOCKER_HOST;
  const { runnerImport } = await import("vite");
  const { module } = await runnerImport(packageFile("bench", "chaos", "engine-source.ts"), { logLevel: "silent" });
  const { docker, stop, missing } = module.engine;
  if (missing) return { missing };
  return {
    image: module.BUSYBOX,
    variables: { DOCKER_HOST: process.env.DOCKER_HOST },
    containersOf: async (owners) =>
      (await docker.listContainers({ all: true })).filter(({ Labels }) =>
        owners.some(({ pid }) => Labels["ratchet.pid"] === String(pid)),
      ),
    kill: ({ Id }) =>
      docker
        .getContainer(Id)
        .kill()
        .then(
          () => true,
          () => false,
        ),
    stop,
  };
}
