import type Docker from "dockerode";
import { wordsOf } from "../../../core/check/dependency-files.ts";
import { RatchetError } from "../../../core/errors.ts";
import type { Tree } from "../../../core/tree.ts";
import { killedFromOutside } from "../disturbed.ts";
import type { SandboxOptions } from "../sandbox.ts";
import { tailOf } from "../setup/failure.ts";
import { findOrMake, keyFor } from "../setup/once.ts";
import { archiveOf, entriesOf } from "./archive.ts";
import { reasonOf, statusOf } from "./engine.ts";

type Notify = SandboxOptions["notify"];

/** The first whose programs the commands name. */
const DEFAULTS: [programs: RegExp, image: string][] = [
  [/^uvx?$/, "astral/uv:python3.12-bookworm-slim"],
  [/^(python|pip)[\d.]*$/, "python:3.12-slim"],
  [/^bunx?$/, "oven/bun:1"],
  [/^(node|npm|npx|pnpm|yarn|corepack|tsx|ts-node)$|\.[cm]?[jt]s$/, "node:22-slim"],
];

/** Undefined when they name no program that decides it. */
export function imageNamedBy(commands: string): string | undefined {
  const words = wordsOf(commands).map((word) => word.replace(/.*\//, ""));
  return DEFAULTS.find(([programs]) => words.some((word) => programs.test(word)))?.[1];
}

export const defaultImage = (commands: string) => imageNamedBy(commands) ?? "python:3.12-slim";

export function idOf(docker: Docker, name: string): Promise<string | undefined> {
  return docker
    .getImage(name)
    .inspect()
    .then(
      ({ Id }) => Id,
      (error) => (statusOf(error) === 404 ? undefined : Promise.reject(error)),
    );
}

/** The id of an image, which is pulled only if the engine lacks it. */
export async function pulled(
  docker: Docker,
  name: string,
  notify?: Notify,
  signal?: AbortSignal,
  setting = "sandbox.image",
): Promise<string> {
  try {
    const present = await idOf(docker, name);
    if (present) return present;
    notify?.(`Pulling the image ${name}. This happens once.`);
    await follow(docker, await docker.pull(name, { abortSignal: signal }));
    return (await docker.getImage(name).inspect()).Id;
  } catch (error) {
    signal?.throwIfAborted();
    throw new RatchetError(
      `Docker has no image ${name}, and cannot pull it (${reasonOf(error)}). Check the name in ${setting}; ` +
        `if it needs a login, run \`docker pull ${name}\` first.`,
    );
  }
}

/** Builds with the tree as the context, again only when the Dockerfile, a file that it names or a dependency file changes. */
export function built(docker: Docker, dockerfile: string, tree: Tree, notify: Notify, signal: AbortSignal) {
  const key = keyFor(dockerfile, tree);
  const name = `ratchet-build:${key}`;
  async function build(): Promise<string> {
    notify?.("Building sandbox.dockerfile.");
    const context = [
      ...entriesOf(tree, ".").slice(1),
      { path: ".ratchet.Dockerfile", content: Buffer.from(dockerfile) },
    ];
    const options = { t: name, dockerfile: ".ratchet.Dockerfile", forcerm: true, labels: { ratchet: "image" } };
    try {
      await follow(docker, await docker.buildImage(archiveOf(context), { ...options, abortSignal: signal }));
    } catch (error) {
      signal.throwIfAborted();
      if (/non-zero code: 137\s*$/.test(reasonOf(error)))
        throw killedFromOutside("a step of sandbox.dockerfile ended with 137");
      throw new RatchetError(
        "sandbox.dockerfile did not build. Its context is the harness, and it may use nothing that needs BuildKit; " +
          `mend it, or build it yourself and name it in sandbox.image. The build ended with: ${tailOf(reasonOf(error))}`,
      );
    }
    return (await docker.getImage(name).inspect()).Id;
  }
  return findOrMake(key, signal, () => idOf(docker, name), build);
}

/** A pull, an import or a build that fails still ends normally. Only its stream tells. */
export function follow(docker: Docker, progress: NodeJS.ReadableStream): Promise<void> {
  return new Promise((resolve, reject) => {
    docker.modem.followProgress(progress, (error, events: { error?: string; stream?: string }[]) => {
      const said = events.map((event) => event.stream ?? event.error ?? "").join("");
      if (error || events.some((event) => event.error)) reject(error ?? new Error(said));
      else resolve();
    });
  });
}
