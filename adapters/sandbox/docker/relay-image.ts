import { readFile } from "node:fs/promises";
import { machine } from "node:os";
import { dirname } from "node:path";
import { messageOf, RatchetError } from "../../../core/errors.ts";
import { hashOf } from "../../../core/hash.ts";
import { execute } from "../../programs/execute.ts";
import { isExecutable, onPath } from "../../programs/on-path.ts";
import { despiteDisturbance, killedFromOutside } from "../disturbed.ts";
import type { SandboxOptions } from "../sandbox.ts";
import { findOrMake } from "../setup/once.ts";
import { archiveOf, type Entry } from "./archive.ts";
import type { Engine } from "./engine.ts";
import { follow, idOf, pulled } from "./images.ts";
import { ownerLabels, removeContainer } from "./owner.ts";

const PUBLIC_IMAGE = "node:22-alpine";

/** An image with `node`, for the relay alone. On Linux it is made from this Node, so that no registry is needed. */
export async function relayImage(engine: Engine, notify: SandboxOptions["notify"], signal: AbortSignal) {
  const named = process.env.RATCHET_RELAY_IMAGE;
  const suits = !named && process.platform === "linux" && engine.architecture === machine();
  const own = suits
    ? await despiteDisturbance(() => fromThisNode(engine, signal), signal).catch(() => undefined)
    : undefined;
  if (own) return own;
  return pulled(engine.docker, named || PUBLIC_IMAGE, notify, signal).catch((error: unknown) => {
    signal.throwIfAborted();
    throw new RatchetError(
      `${messageOf(error).replace(/ Check the name.*/, "")} It carries a trial's connections to the gateway. ` +
        "Pull it yourself, or set RATCHET_RELAY_IMAGE to any image that has Node 18 or later.",
    );
  });
}

function fromThisNode({ docker }: Engine, signal: AbortSignal): Promise<string> {
  const ip = onPath("ip") ?? ["/usr/sbin/ip", "/sbin/ip"].find(isExecutable);
  const key = hashOf([process.version, process.execPath, ip ?? null]).slice(0, 16);
  const name = `ratchet-relay:${key}`;

  async function make(): Promise<string> {
    const programs = new Map([["/bin/node", process.execPath], ...(ip ? [["/bin/ip", ip] as const] : [])]);
    const listing = await execute("/bin/sh", [
      "-c",
      'for program; do ldd "$program"; done; :',
      "sh",
      ...programs.values(),
    ]);
    const libraries = [...new Set(listing.match(/\/\S+(?= \(0x)/g))];
    const entries: Entry[] = [];
    for (const [path, source] of [...programs, ...libraries.map((path) => [path, path] as const)]) {
      entries.push({ path, content: await readFile(source), mode: 0o755 });
    }
    const changes = [
      `ENV PATH=/bin LD_LIBRARY_PATH=${[...new Set(libraries.map(dirname))].join(":")}`,
      "LABEL ratchet=image",
    ];
    const draft = `${name}-untried`;
    await follow(docker, await docker.importImage(archiveOf(entries), { repo: draft, changes }));
    try {
      // Some systems' builds of Node read parts of themselves from other files.
      const Cmd = ["node", "-e", "require('http2')"];
      const HostConfig = { NetworkMode: "none" };
      const trial = await docker.createContainer({ Image: draft, Cmd, Labels: ownerLabels(), HostConfig });
      const exit = await trial
        .start()
        .then(() => trial.wait())
        .finally(() => removeContainer(trial));
      if (exit.StatusCode === 137) throw killedFromOutside("it ended with 137");
      if (exit.StatusCode !== 0) throw new Error("This Node does not run on its own.");
      await docker.getImage(draft).tag({ repo: "ratchet-relay", tag: key });
    } finally {
      await docker.getImage(draft).remove();
    }
    return (await docker.getImage(name).inspect()).Id;
  }
  return findOrMake(key, signal, () => idOf(docker, name), make);
}
