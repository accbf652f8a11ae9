import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { afterAll, describe, expect, onTestFinished, test, vi } from "vitest";
import { endpointsIn } from "../../adapters/sandbox/docker/endpoint.ts";
import { defaultImage } from "../../adapters/sandbox/docker/images.ts";
import { ownerLabels } from "../../adapters/sandbox/docker/owner.ts";
import { resolveSandbox } from "../../adapters/sandbox/open.ts";
import { sha256 } from "../../core/hash.ts";
import { openDependencies } from "../../service/host/dependencies.ts";
import { BUSYBOX, testEngine } from "../support/docker.ts";
import { conformance } from "./sandbox/conformance.ts";
import { isolation } from "./sandbox/isolation.ts";
import { BUILT_OPEN, folderOf, open, optionsOf, runOf, sleeper, started, stubEnv, treeOf } from "./sandbox/rig.ts";
import { setupConformance, setupOf } from "./sandbox/setup.ts";

const { docker, stop, missing } = await testEngine();
if (missing) console.warn(`The Docker sandbox's tests are skipped: ${missing}.`);
afterAll(() => stop?.());

describe.skipIf(missing)("the docker sandbox", () => {
  conformance("docker");
  isolation("docker");
  setupConformance("docker");

  const containersOf = (pid = process.pid) =>
    docker.listContainers({ all: true, filters: { label: [`ratchet.pid=${pid}`] } });

  test("limits CPU and processes, mounts nothing of the host, and takes a stop from outside for no result", async () => {
    const run = await open("docker", { docker: { image: BUSYBOX, cpus: 0.5, processes: 20 } });
    const sleep = sleeper();
    const outcome = run(sleep).catch((error) => error);
    await started(sleep, 1);
    const [box] = (await containersOf()).filter(({ Command }) => Command.startsWith("/bin/sh"));
    const { HostConfig, Mounts } = await docker.getContainer(box.Id).inspect();
    expect([HostConfig.NanoCpus, Mounts]).toEqual([5e8, []]);
    await docker.getContainer(box.Id).kill();
    expect((await outcome).message).toMatch(/stopped from outside/);
    expect((await run(`for n in $(seq 30); do ${sleep} & done`)).stderr).toMatch(/can't fork/);
  });

  test("removes the containers of a killed owner, and never those of a live one", async () => {
    const sleep = sleeper();
    const code = `import { openSandbox } from ${JSON.stringify(BUILT_OPEN)};
      const sandbox = await openSandbox("docker", ${JSON.stringify(optionsOf())});
      await sandbox.run({ ...${JSON.stringify(runOf(sleep))}, tree: new Map() });`;
    const owner = spawn(process.execPath, ["--input-type=module", "-e", code], { stdio: "inherit" });
    onTestFinished(() => void owner.kill("SIGKILL"));
    await started(sleep, 1);
    await resolveSandbox("docker");
    expect(await containersOf(owner.pid)).toMatchObject([{ State: "running" }, { State: "running" }]);
    owner.kill("SIGKILL");
    await once(owner, "exit");
    await resolveSandbox("docker");
    await expect.poll(() => containersOf(owner.pid), { timeout: 60_000 }).toEqual([]);
  });

  test("invariant 7: a host that ends a killed one's cycle without a trial removes its containers", async () => {
    const { pid } = spawnSync("true");
    await docker.createContainer({
      Image: BUSYBOX,
      Cmd: ["true"],
      Labels: { ...ownerLabels(), "ratchet.pid": `${pid}` },
    });
    const { dependencies, close } = openDependencies({
      store: { blobs: { getJson: async () => ({ sandbox: "docker" }) } },
    });
    await dependencies.snapshotOf({ id: "c1" });
    expect(await containersOf(pid)).toHaveLength(1);
    await close();
    expect(await containersOf(pid)).toEqual([]);
  });

  test("builds a Dockerfile once, and runs as its user with its variables", async () => {
    const dockerfile = `FROM ${BUSYBOX}\nCOPY a.txt /a.txt\nENV X=x\nUSER 1000:1000\nENTRYPOINT ["false"]\n# ${sleeper()}`;
    const notify = vi.fn();
    const run = await open("docker", {
      docker: { dockerfile: () => dockerfile },
      setup: setupOf("id -u > made"),
      notify,
    });
    const command = 'cat /a.txt b/c made; echo $X; touch b/d "$HOME/e" /tmp/f';
    for (const text of ["1\n", "2\n"]) {
      const result = await run(command, { tree: treeOf({ "a.txt": "a\n", "b/c": text }) });
      expect(result).toMatchObject({ exitCode: 0, stdout: `a\n${text}1000\nx\n` });
    }
    expect(notify.mock.calls.flat().join()).toMatch(/^Building[^,]*,Running harness.setup[^,]*$/);
  });

  test("says what is wrong with a Dockerfile", async () => {
    const run = await open("docker", { docker: { dockerfile: () => `FROM ${BUSYBOX}\nCOPY absent.txt /` } });
    await expect(run("true")).rejects.toThrow(/^sandbox.dockerfile did not build.*absent.txt/);
  });

  test("is what `auto` picks where bubblewrap does not work", async () => {
    stubEnv("PATH", `${folderOf({ bwrap: "#!/bin/sh\nexit 1" })}:${process.env.PATH}`);
    expect(await resolveSandbox("auto")).toBe("docker");
  });
});

test("finds the engine by DOCKER_HOST, then by the context, then by the sockets of desktop engines", () => {
  const meta = (name: string, Host: string) => ({
    [`.docker/contexts/meta/${sha256(name)}/meta.json`]: JSON.stringify({ Endpoints: { docker: { Host } } }),
  });
  const HOME = folderOf({
    ".docker/config.json": '{"currentContext": "colima"}',
    ...meta("colima", "unix:///colima.sock"),
    ...meta("far", "tcp://far.invalid"),
    [`.docker/contexts/tls/${sha256("far")}/docker/ca.pem`]: "ca",
    ".orbstack/run/docker.sock": "",
  });
  const found = (env = {}) => endpointsIn({ HOME, ...env }).map(({ options }) => options);
  expect(found()).toEqual([{ socketPath: "/colima.sock" }]);
  expect(found({ DOCKER_HOST: "ssh://me@far.invalid" })).toMatchObject([{ protocol: "ssh", username: "me", port: 22 }]);
  expect(found({ DOCKER_CONTEXT: "far" })).toMatchObject([{ protocol: "https", port: 2376, ca: Buffer.from("ca") }]);
  expect(found({ DOCKER_CONTEXT: "default" }).at(-1)).toEqual({ socketPath: join(HOME, ".orbstack/run/docker.sock") });
  expect(() => found({ DOCKER_CONTEXT: "gone" })).toThrow(/context "gone"/);
});

test("picks a default image that has the command's programs", () => {
  const commands = [
    ".venv/bin/python agent.py",
    "npm ci node agent.js",
    "./agent.mjs",
    "uv sync uv run a.py",
    "sh a.sh",
  ];
  expect(commands.map((command) => defaultImage(command).split(":")[0])).toEqual([
    "python",
    "node",
    "node",
    "astral/uv",
    "python",
  ]);
});
