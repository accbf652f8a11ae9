import { HANDSHAKE } from "./launch.ts";

/** The variables that `fillCommand` sets ahead of a command. */
const ASSIGNMENTS = /^(?:\w+=(?:'[^']*'|\\')+; )*/;
/** A program and its arguments, with no syntax of the shell's but quoted variables. */
const PLAIN = /^[\w./](?:[\w./:=@%+, -]|"\$\{\w+\}")*$/;
/** Words that are syntax, or that act on the shell's own process. */
const OF_THE_SHELL = new Set(
  `. builtin case command coproc do done elif else esac eval exec fi for function if in kill select set source then
  time trap until while`.split(/\s+/),
);

function isPlain(command: string): boolean {
  const rest = command.replace(ASSIGNMENTS, "");
  return PLAIN.test(rest) && !rest.split(" ").some((word) => OF_THE_SHELL.has(word));
}

/**
 * Process 1 of a run. It is a shell, so when it ends the kernel kills the rest, and bubblewrap exits only after that.
 * The `exit` keeps it from handing its place to the harness, which would then ignore its own signals. For that reason
 * a command also gets a second shell, which costs a tenth of a short trial. A plain one does without, and so has
 * process 1 for its parent.
 */
export function initOf(command: string): string[] {
  return isPlain(command)
    ? ["/bin/sh", "-c", `${HANDSHAKE}; ${command}; exit $?`]
    : ["/bin/sh", "-c", `${HANDSHAKE}; /bin/sh -c "$0"; exit $?`, command];
}
