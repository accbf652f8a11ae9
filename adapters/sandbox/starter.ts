import { initOf } from "./init.ts";
import { keepShell } from "./kept-shell.ts";
import { type Exit, notStarted, type Start } from "./launch.ts";
import { kill, type Reaper } from "./reaper.ts";
import { singleQuoted } from "./shell.ts";
import type { Stdio } from "./stdio.ts";

/** Shells export these by themselves. */
const UNSET = ["_", "SHLVL", "OLDPWD"].flatMap((name) => ["--unsetenv", name]);
const LEAST_PIPE_BYTES = 4096;

/** Starts bubblewrap for one run at a time. */
export interface Starter {
  startOf(options: string[], command: string): Start;
  close(): Promise<void>;
}

function words(...texts: string[]): string {
  if (texts.some((text) => text.includes("\0"))) throw notStarted("its command line holds a NUL character");
  return texts.map(singleQuoted).join(" ");
}

/** The options hold the trial's token, so they go through a pipe and not where `ps` shows them. */
function scriptOf(bwrap: string, options: string[], command: string, paths: Stdio["paths"]): string {
  const sandbox = words(bwrap, "--args", "4", "--json-status-fd", "5", ...initOf(command));
  const files = `2>${words(paths.err)} >${words(paths.out)} 5>&3 <${words(paths.in)}`;
  const print = `printf '%s\\000' ${words(...UNSET, ...options)}`;
  const pipe = words(paths.spare);
  // Options that surely fit into the pipe need no second process to write them.
  const run =
    Buffer.byteLength(print) <= LEAST_PIPE_BYTES
      ? `exec 6<>${pipe} 4<${pipe}; ${print} >&6; exec 6>&-; ${sandbox} ${files}`
      : `${print} | ${sandbox} 4<&0 ${files}`;
  return `${run}; echo "ended $?" >&3; exec 4<&-\n`;
}

/**
 * A fork of this large process costs as much as a whole sandbox, and holds up every call at the gateway. So a small
 * shell is kept to do the forking. It lies outside every run, where `prefix` puts it.
 */
export function openStarter(bwrap: string, reaper: Reaper, prefix: string[] = []): Starter {
  let kept: ReturnType<typeof keepShell> | undefined;

  const startOf: Starter["startOf"] = (options, command) => (stdio, onGo) => {
    const script = scriptOf(bwrap, options, command, stdio.paths);
    if (!kept?.isOpen()) kept = keepShell([...prefix, "/bin/sh"], reaper);
    const shell = kept;
    const told: { init?: number; exitCode?: number; status?: string } = {};
    let stopped = false;

    async function end(): Promise<Exit> {
      await shell.run(script, (line) => {
        const [, field, value] = /^(?:\{ *"(child-pid|exit-code)":|ended) *(\d+)/.exec(line) ?? [];
        if (field === "child-pid") told.init = Number(value);
        else if (field === "exit-code") told.exitCode = Number(value);
        else if (value) told.status = value;
        else if (line === "" && told.init && !stopped) {
          shell.answer();
          onGo(told.init);
        }
        return told.status !== undefined;
      });
      const { exitCode, status } = told;
      // A run that was killed may have left its answer unread, and the next must not find that.
      if (stopped || exitCode === undefined || exitCode > 128) await shell.close();
      if (exitCode !== undefined) return { exitCode };
      return { exitCode: 137, lost: status ? `it ended with ${status}` : await shell.ended };
    }

    return {
      ended: end(),
      stop() {
        stopped = true;
        if (told.exitCode !== undefined || told.status) return;
        // Process 1 is the one to kill. Before it is known, a start that the kill misses fails its handshake.
        if (told.init) kill(told.init);
        else void shell.close();
      },
    };
  };
  return { startOf, close: async () => kept?.close() };
}
