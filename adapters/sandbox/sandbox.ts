import type { Socket } from "node:net";
import type { Readable, Writable } from "node:stream";
import type { HostPort } from "../../core/config/sandbox.ts";
import type { Tree } from "../../core/tree.ts";
import type { TaskRun } from "./task.ts";

/** Writing to a harness that has ended is no error. `stdout` ends when the run does. */
export type Talk = (io: { stdin: Writable; stdout: Readable }) => void;

export interface SandboxRun {
  /** The harness. Each run gets a writable copy of its own as its working folder. */
  tree: Tree;
  /** Further folders to read, by their absolute paths. `process` has no such paths, and ignores this. */
  folders?: Record<string, Tree>;
  /** A shell command line. */
  command: string;
  stdin: string;
  /** The content of the file at `RATCHET_TASK_FILE`. */
  task: string;
  /** Set beside PATH, HOME, LANG, TMPDIR and RATCHET_TASK_FILE. Nothing else is inherited. */
  env: Record<string, string>;
  timeoutMs: number;
  /** Kills the run, which then rejects with the signal's reason. */
  signal?: AbortSignal;
  /** Leaves stdin open after the text of `stdin`. The result still holds all of stdout, within the same limit. */
  talk?: Talk;
  /**
   * Lends the files that the harness left, on the host, once all that it started is dead, however it ended. The folder
   * holds only files, folders and links that stay inside it. If this rejects, so does the run.
   */
  afterwards?: (workdir: string, result: SandboxResult) => Promise<void>;
}

export interface SandboxResult {
  /** `flooded`: it printed more than the limit, and was killed. `out-of-memory`: the last line of stderr says so too. */
  ending: "exited" | "timed-out" | "flooded" | "out-of-memory";
  /** 128 + n for signal n. */
  exitCode: number;
  stdout: string;
  /** The end of it, with the working folder's path replaced by the same fixed one in every run. */
  stderr: string;
  ms: number;
}

export interface Sandbox {
  readonly kind: "bubblewrap" | "docker" | "process";
  /** Does now what the first run of this tree would have to wait for: the image's build and the setup. */
  prepare(tree: Tree, signal?: AbortSignal): Promise<void>;
  /** Safe to call in parallel. Rejects only when the sandbox itself failed, never for what the harness did. */
  run(run: SandboxRun): Promise<SandboxResult>;
  /** Docker alone has this. It is as safe and rejects as `run` does. */
  runTask?<T>(run: TaskRun<T>): Promise<T>;
  /** Leaves no process and no scratch file. */
  close(): Promise<void>;
}

export interface Setup {
  command: string;
  timeoutMs: number;
  /** The user's environment. Only its package index settings and the names in `pass` reach the command. */
  userEnv: NodeJS.ProcessEnv;
  pass: string[];
}

export const DEFAULT_MEMORY = 4 * 2 ** 30;

export interface SandboxOptions {
  /** The gateway listens on this port of the host's 127.0.0.1. A run reaches it at the same address. */
  gatewayPort: number;
  /** For bubblewrap alone: the gateway is in this process, and takes a run's connections with no relay between. */
  toGateway?: (socket: Socket) => void;
  /** The project's folders. An isolating sandbox shows nothing of them, wherever they lie. */
  hidden: string[];
  /** The user's own harness folder. Interpreters are chosen there, and with no setup its dependencies are borrowed. */
  harnessDir?: string;
  /** The config, the cases and the store, which stay out even of a folder that is borrowed. */
  secret?: string[];
  setup?: Setup;
  /** For bubblewrap alone: programs of this machine to show besides the interpreters, by their absolute paths. */
  programs?: string[];
  allowHosts?: HostPort[];
  /** In bytes. */
  memory?: number;
  /** For Docker alone. A Dockerfile is given as a function of the tree, which may be what holds it. */
  docker?: { image?: string; dockerfile?: (tree: Tree) => string; cpus?: number; processes?: number };
  /** For Harbor tasks: `harness.mount` and `sandbox.network`. */
  tasks?: { mount?: string; network?: "gateway" | "task" };
  /** It is opened only to learn whether it works, so it need not look for interpreters, which takes longer. */
  probeOnly?: boolean;
  /** Told of slow one-time work, such as an install. */
  notify?: (message: string) => void;
}
