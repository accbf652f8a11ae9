import { closeSync, ftruncateSync, mkdirSync, openSync, rmSync, statSync, writeSync } from "node:fs";
import { availableParallelism } from "node:os";
import { join } from "node:path";
import pLimit from "p-limit";
import { liesIn } from "../folder/names.ts";
import { layout } from "./layout.ts";
import { identityOf, type Mount, optionsOf } from "./mounts.ts";
import { openNetwork } from "./network.ts";
import type { Reaper } from "./reaper.ts";
import type { Route } from "./routes.ts";
import { openStarter, type Starter } from "./starter.ts";

// Most of bubblewrap's start goes to its mounts, for it reads the whole mount table after each. So what no run can
// change is mounted once, read-only, in a berth that serves one run at a time. A run mounts that in two steps, and
// then all that it can write to, anew. Its processes, IPC and user namespace are new too.

const WRITABLE = [layout.tree, layout.home, layout.tmp];
const isOwn = ({ at }: Mount) => [...WRITABLE, "/dev"].some((place) => liesIn(at, place));
const POINTS = [...WRITABLE, "/proc", "/dev"].map((at): Mount => ({ kind: "dir", at }));

/** Terminals do not open on a mount that bubblewrap has made read-only, so a run can change these two entries. */
function stampOf(terminals: string): string {
  try {
    return [terminals, join(terminals, "ptmx")].map((path) => statSync(path).ctimeMs).join();
  } catch {
    return "";
  }
}

export interface Berths {
  /** Lends a starter in a berth, and the options with which a run there gets these mounts and this task file. */
  lend<T>(mounts: Mount[], task: string, use: (starter: Starter, options: string[]) => Promise<T>): Promise<T>;
  /** Call it when none is lent. */
  close(): Promise<void>;
}

/** `folder` is new, and private to this process. */
export function berthsIn(folder: string, bwrap: string, nsenter: string, routes: Route[], reaper: Reaper): Berths {
  const [root, dev] = [join(folder, "root"), join(folder, "dev")];
  for (const each of [root, dev]) mkdirSync(each, { recursive: true });
  const entrance = [
    ...["--uid", `${process.getuid?.()}`, "--gid", `${process.getgid?.()}`],
    ...["--ro-bind", root, "/", "--dev-bind", dev, "/dev", "--tmpfs", "/dev/shm"],
  ];
  const idle: Awaited<ReturnType<typeof open>>[] = [];
  let count = 0;
  // Opening one starts Node. All at once, they would all be ready late, and their runs would then collide at every step.
  const inTurn = pLimit(availableParallelism());

  async function open(fixed: Mount[], identity: string) {
    const taskFile = join(folder, `task-${count++}.json`);
    const file = openSync(taskFile, "wx", 0o644);
    const removeTask = () => {
      closeSync(file);
      rmSync(taskFile, { force: true });
    };
    const mounts = optionsOf([...POINTS, ...fixed, { kind: "ro-bind", source: taskFile, at: layout.task }], root);
    const sealed = [root, dev].flatMap((at) => ["--remount-ro", at]);
    const network = await openNetwork(bwrap, routes, ["--tmpfs", root, ...mounts, "--dev", dev, ...sealed]).catch(
      (error: unknown) => {
        removeTask();
        throw error;
      },
    );
    const starter = openStarter(bwrap, reaper, [nsenter, ...network.enter, "--"]);
    const terminals = join(network.root, dev, "pts");
    const asFound = stampOf(terminals);
    return {
      identity,
      isUntouched: () => stampOf(terminals) === asFound,
      network,
      starter,
      /** In place, since it is the file that is mounted, and not its name. */
      setTask(task: string): void {
        const bytes = Buffer.from(task);
        for (let at = 0; at < bytes.length; ) at += writeSync(file, bytes, at, bytes.length - at, at);
        ftruncateSync(file, bytes.length);
      },
      async close(): Promise<void> {
        await starter.close();
        network.close();
        removeTask();
      },
    };
  }

  async function take(fixed: Mount[]) {
    const identity = identityOf(fixed);
    const at = idle.findLastIndex((berth) => berth.identity === identity);
    const [fitting] = at < 0 ? [] : idle.splice(at, 1);
    // One that does not fit makes room, so there are never more berths than there have been runs at once.
    if (!fitting) await idle.shift()?.close();
    return fitting ?? inTurn(open, fixed, identity);
  }

  return {
    async lend(mounts, task, use) {
      const berth = await take(mounts.filter((mount) => !isOwn(mount)));
      try {
        berth.setTask(task);
        return await use(berth.starter, [...entrance, ...optionsOf(mounts.filter(isOwn))]);
      } finally {
        berth.network.reset();
        if (berth.isUntouched()) idle.push(berth);
        else await berth.close();
      }
    },
    close: async () => void (await Promise.all(idle.splice(0).map((berth) => berth.close()))),
  };
}
