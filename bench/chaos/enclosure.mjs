import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";

const INSIDE = "RATCHET_CHAOS_ENCLOSED";
const UNSHARE = [
  ...["--mount", "--propagation", "private", "--pid", "--fork", "--mount-proc"],
  ...(process.getuid?.() === 0 ? [] : ["--map-root-user"]),
  // Process 1 has to reap orphans, which a shell does while it waits.
  ...["/bin/sh", "-c", '"$@"; exit $?', "sh"],
];

export const isEnclosed = () => Boolean(process.env[INSIDE]);

/** In a user namespace a user only looks like root. */
export const isRealRoot = () => process.getuid() === 0 && process.env[INSIDE] !== "user";

function onInterrupt(listener) {
  for (const name of ["SIGINT", "SIGTERM"]) process.on(name, listener);
}

/**
 * Runs this program again with mounts and process ids of its own, and exits with it. There it can neither see nor
 * signal a process that it did not start, and nothing outlives it. Returns inside, or where there can be no such place,
 * with a signal that says when to stop.
 */
export async function enclose() {
  const stop = new AbortController();
  const interrupt = () => stop.abort(new Error("It was interrupted."));
  if (isEnclosed()) process.stdin.on("end", interrupt).resume().unref();
  else if (spawnSync("unshare", [...UNSHARE, "true"]).status !== 0) onInterrupt(interrupt);
  else {
    const child = spawn("unshare", [...UNSHARE, process.execPath, ...process.argv.slice(1)], {
      env: { ...process.env, [INSIDE]: process.getuid() === 0 ? "root" : "user" },
      detached: true,
      stdio: ["pipe", "inherit", "inherit"],
    });
    onInterrupt(() => child.stdin.destroy());
    const [code] = await once(child, "exit");
    process.exit(code ?? 1);
  }
  return stop.signal;
}
