import { chmodSync, closeSync, constants, openSync, readSync, rmSync, writeFileSync } from "node:fs";
import { Socket } from "node:net";
import { join } from "node:path";
import { PassThrough, type Writable } from "node:stream";
import { execute } from "../programs/execute.ts";

type Listener = (chunk: Buffer) => void;

export interface Stdio {
  /** The child's stdin, stdout and stderr. */
  fds: number[];
  /** The same, for a child that another process starts, with an empty pipe for that process's own use. */
  paths: Record<"in" | "out" | "err" | "spare", string>;
  /** The other end of its stdin, when that was left open. */
  stdin?: Writable;
  /** Delivers what is left in the pipes and closes them. It waits for no writer, so none can hold a run open. */
  finish(): void;
}

export type OpenStdio = (stdin: string, onStdout: Listener, onStderr: Listener, leaveOpen: boolean) => Promise<Stdio>;

/**
 * Node's own "pipes" are sockets, on which `cat /dev/stdin` and `echo >/dev/stderr` fail. A harness gets a file and
 * two real pipes. Making a pipe takes a process, so they are reused.
 */
export function stdioIn(folder: string): OpenStdio {
  const free: string[] = [];
  let count = 0;

  async function make(): Promise<string> {
    const base = join(folder, String(count++));
    await makePipes(`${base}.out`, `${base}.err`, `${base}.spare`);
    return base;
  }

  return async (stdin, onStdout, onStderr, leaveOpen) => {
    const base = free.pop() ?? (await make());
    const input: Input = leaveOpen ? await openInput(`${base}.in`, stdin) : fixedInput(`${base}.in`, stdin);
    const pipes = [openPipe(`${base}.out`, onStdout), openPipe(`${base}.err`, onStderr)];
    const fds = [input.fd, ...pipes.map((pipe) => pipe.writer)];
    return {
      fds,
      paths: { in: `${base}.in`, out: `${base}.out`, err: `${base}.err`, spare: `${base}.spare` },
      stdin: input.stream,
      finish() {
        input.close?.();
        rmSync(`${base}.in`, { force: true });
        for (const fd of fds) closeSync(fd);
        // A pipe that still has a writer would leak its output into another run.
        if (pipes.map((pipe) => pipe.drain()).every(Boolean)) free.push(base);
      },
    };
  };
}

const makePipes = (...paths: string[]) =>
  execute("/bin/sh", ["-c", 'command -p mkfifo "$@" || mkfifo "$@"', "sh", ...paths]);

type Input = { fd: number; stream?: Writable; close?: () => void };

function fixedInput(path: string, text: string): Input {
  writeFileSync(path, text);
  return { fd: openSync(path, "r") };
}

async function openInput(path: string, text: string): Promise<Input> {
  await makePipes(path);
  const openWriter = () => openSync(path, constants.O_WRONLY | constants.O_NONBLOCK);
  // Neither end opens until the other is open, and the child's end has to be a blocking one.
  const standIn = openSync(path, constants.O_RDONLY | constants.O_NONBLOCK);
  const socket = new Socket({ fd: openWriter(), readable: false, writable: true });
  const fd = openSync(path, "r");
  closeSync(standIn);

  const stream = new PassThrough().on("error", () => {});
  stream.pipe(socket).on("error", () => {});
  stream.write(text);
  // Opening /dev/stdin waits for a writer, so after the end of the input one has to keep coming by.
  const visits = setInterval(() => {
    try {
      if (socket.destroyed) closeSync(openWriter());
    } catch {
      // The harness has changed the pipe's mode.
    }
  }, 100);
  return {
    fd,
    stream,
    close() {
      clearInterval(visits);
      stream.unpipe().resume();
      socket.destroy();
    },
  };
}

const spare = Buffer.alloc(64 * 1024);

function openPipe(path: string, listener: Listener) {
  // The last harness that held it may have changed its mode.
  chmodSync(path, 0o600);
  const reader = openSync(path, constants.O_RDONLY | constants.O_NONBLOCK);
  const writer = openSync(path, constants.O_WRONLY);
  const socket = new Socket({ fd: reader, readable: true, writable: false });
  socket.on("data", listener).on("error", () => {});

  /** True when the pipe is empty and nobody can write to it. */
  function drain(): boolean {
    if (socket.destroyed) return false;
    try {
      // A pipe holds 1 MB at most. Anything beyond comes from a writer that is still running.
      for (let total = 0; total <= 2 ** 20; ) {
        const size = readSync(reader, spare);
        if (size === 0) return true;
        listener(Buffer.from(spare.subarray(0, size)));
        total += size;
      }
      return false;
    } catch {
      return false;
    } finally {
      socket.destroy();
    }
  }
  return { writer, drain };
}
