import { existsSync, readFileSync } from "node:fs";
import { relative, resolve } from "node:path";
import { readEnv } from "../../adapters/config/env.ts";
import { ignoredAmong } from "../../adapters/folder/gitignore.ts";
import type { Gateway } from "../../adapters/gateway/grant.ts";
import { packageFile } from "../../adapters/package.ts";
import type { Project } from "../../adapters/project.ts";
import { findBorrowed, fingerprintOf } from "../../adapters/sandbox/borrow/find.ts";
import { openSandbox, resolveSandbox } from "../../adapters/sandbox/open.ts";
import type { SandboxOptions } from "../../adapters/sandbox/sandbox.ts";
import type { CaseRow } from "../../core/case.ts";
import { filesNamedIn } from "../../core/check/dependency-files.ts";
import type { Config, SandboxKind } from "../../core/config.ts";
import { InputError, messageOf, RatchetError } from "../../core/errors.ts";
import { hashOf } from "../../core/hash.ts";
import type { Snapshot } from "../../core/snapshot.ts";
import type { Tree } from "../../core/tree.ts";
import { readHarness } from "../harness-folder.ts";

type Notify = SandboxOptions["notify"];

const BUILDS = /\b(build|tsc|make)(?![\w-])|pip3? install \.(\s|\[|$)/;
const SETUP_LIMIT_MS = 30 * 60_000;
const DOCKER_KEYS = ["image", "dockerfile", "cpus", "processes"] as const;

/** A setting that only Docker can keep decides what `auto` means. */
function wantedKind({ sandbox }: Config): SandboxKind {
  if (sandbox.image && sandbox.dockerfile) {
    throw new InputError("sandbox.image and sandbox.dockerfile are both set, and trials run in one image. Remove one.");
  }
  const key = DOCKER_KEYS.find((each) => sandbox[each] !== undefined);
  if (!key || sandbox.kind === "auto" || sandbox.kind === "docker") return key ? "docker" : sandbox.kind;
  throw new InputError(`sandbox.${key} is for Docker, and sandbox.kind is ${sandbox.kind}. Remove one of the two.`);
}

/** Harbor tasks run in images of their own, which takes Docker. */
async function kindFor(config: Config, rows: CaseRow[], notify: Notify) {
  const wanted = wantedKind(config);
  const task = rows.find((row) => row.task);
  if (!task) return resolveSandbox(wanted, notify);
  const needs = `${task.source} is a Harbor task, which needs Docker`;
  if (wanted !== "auto" && wanted !== "docker")
    throw new InputError(`${needs}, and the config's sandbox is ${wanted}. Set \`sandbox: docker\`, or leave it out.`);
  return resolveSandbox("docker", notify).catch((error: Error) => {
    throw new RatchetError(`${needs}. ${messageOf(error.cause ?? error)}`);
  });
}

async function imageOf({ sandbox, harness }: Config): Promise<string> {
  const { defaultImage } = await import("../../adapters/sandbox/docker/images.ts");
  return sandbox.image ?? defaultImage(`${harness.setup ?? ""} ${harness.command}`);
}

/** A worker has no project folder, and finds the Dockerfile only if it is part of the harness. */
function dockerfileOf(project: Project, config: Config, name: string, tree?: Tree): string {
  const file = resolve(project.dir, name);
  try {
    return readFileSync(file, "utf8");
  } catch {
    const versioned = tree?.get(relative(resolve(project.dir, config.harness.path), file));
    if (versioned) return String(versioned.content);
    throw new InputError(
      `sandbox.dockerfile names ${name}, which cannot be read. Give its path from the config's folder; ` +
        "for workers on other machines, keep it in the harness folder.",
    );
  }
}

async function dockerContext(project: Project, config: Config, notify: Notify): Promise<string> {
  if (config.sandbox.dockerfile) return dockerfileOf(project, config, config.sandbox.dockerfile);
  const { connectEngine } = await import("../../adapters/sandbox/docker/engine.ts");
  const { pulled } = await import("../../adapters/sandbox/docker/images.ts");
  return pulled((await connectEngine()).docker, await imageOf(config), notify);
}

/** The sandbox that trials will run in, and what of it their results depend on. */
export async function chooseSandbox(project: Project, config: Config, rows: CaseRow[], notify?: Notify) {
  const { harness, sandbox } = config;
  const kind = await kindFor(config, rows, notify);
  const harnessDir = resolve(project.dir, harness.path);
  const borrowed = harness.setup ? undefined : findBorrowed({ harnessDir, hidden: [project.dir, harnessDir] });
  if (borrowed && kind === "docker" && !sandbox.image && !sandbox.dockerfile) {
    notify?.(
      "A container cannot use the packages that are installed on this machine. Install them with harness.setup, " +
        "such as `pip install -r requirements.txt` or `npm ci`.",
    );
  }
  for (const path of harness.include || harness.setup
    ? []
    : await ignoredAmong(harnessDir, filesNamedIn(harness.command))) {
    notify?.(
      `harness.command names ${path}, which git ignores, so trials do not get it. ` +
        `To bring it in, set harness.include to ["**", "${path.replace(/\/.*/, "/**")}"].`,
    );
  }
  if (BUILDS.test(harness.setup ?? "")) {
    notify?.(
      "harness.setup seems to build the harness, and runs again only when a dependency file changes, so edits and patches " +
        "to the source would have no effect. Move the build into harness.command, or run the source directly.",
    );
  }

  const { memory, cpus, processes, allowHosts } = sandbox;
  const onlyTasks = rows.every((row) => row.task);
  const base = onlyTasks
    ? undefined
    : kind === "docker"
      ? await dockerContext(project, config, notify)
      : borrowed && fingerprintOf(borrowed);
  const settings = { base, setup: harness.setup, memory, cpus, processes, allowHosts };
  return { kind, context: Object.values(settings).some(Boolean) ? `${kind}:${hashOf(settings)}` : kind };
}

export async function sandboxOptions(
  project: Project,
  snapshot: Snapshot,
  gatewayPort: number,
  notify?: Notify,
): Promise<SandboxOptions> {
  const { config, caseFiles, graderFiles = [] } = snapshot;
  const { harness } = config;
  const { memory, allowHosts, dockerfile, cpus, processes } = config.sandbox;
  const inProject = (path: string) => resolve(project.dir, path);
  const harnessDir = inProject(harness.path);
  const evals = [...caseFiles, ...graderFiles].map(inProject);
  return {
    ...{ gatewayPort, harnessDir, memory, allowHosts, notify },
    // The examples' answers come with Ratchet, which may be installed in a folder that a harness is shown.
    hidden: [project.dir, harnessDir, packageFile("evals"), packageFile("harnesses"), ...evals],
    tasks: { mount: harness.mount, network: config.sandbox.network },
    secret: [project.configFile, project.stateDir, ...evals],
    setup: harness.setup
      ? {
          command: harness.setup,
          timeoutMs: harness.setupTimeout ?? SETUP_LIMIT_MS,
          userEnv: readEnv(project.dir),
          pass: harness.env,
        }
      : undefined,
    docker: {
      ...{ cpus, processes },
      image: snapshot.sandbox === "docker" ? await imageOf(config) : undefined,
      dockerfile: dockerfile ? (tree) => dockerfileOf(project, config, dockerfile, tree) : undefined,
    },
  };
}

/** Opens the sandbox. Where the harness folder is at hand, a setup or a build that fails does so here, before any trial. */
export async function sandboxFor(
  project: Project,
  snapshot: Snapshot,
  gateway: Gateway,
  { notify, signal }: { notify?: Notify; signal?: AbortSignal } = {},
) {
  const { harness } = snapshot.config;
  const options = await sandboxOptions(project, snapshot, gateway.port, notify);
  const sandbox = await openSandbox(snapshot.sandbox, { ...options, toGateway: gateway.accept });
  try {
    const usesOwnImage = snapshot.cases.some((each) => !each.task);
    const hasWork = usesOwnImage && (harness.setup || snapshot.sandbox === "docker") && existsSync(project.configFile);
    // The folder may be in any state in the middle of a cycle, whose trees are in the store.
    const folder = hasWork ? await readHarness(project, snapshot).catch(() => undefined) : undefined;
    if (folder) await sandbox.prepare(folder.tree, signal);
    return sandbox;
  } catch (error) {
    await sandbox.close();
    throw error;
  }
}
