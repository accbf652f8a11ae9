import { basename } from "node:path";
import { text as readStream } from "node:stream/consumers";
import type { Project } from "../adapters/project.ts";
import { readText } from "../adapters/text/decode.ts";
import { parseDiff } from "../core/patch/unified.ts";
import type { Observer } from "./observer.ts";
import { type RunResult, runCycles } from "./run.ts";

/** Sends a person's unified diff through check, screen and gate. `-` is standard input. */
export async function submit(
  project: Project,
  file: string,
  message: string | undefined,
  observer: Observer,
): Promise<RunResult> {
  const text = file === "-" ? await readStream(process.stdin) : await readText(file);
  const { subject } = parseDiff(text, file === "-" ? "standard input" : file);
  const title = message ?? subject ?? (file === "-" ? "A submitted patch" : basename(file));
  const diff = await project.store.blobs.putText(text);
  return runCycles(project, { request: { kind: "submit", diff, title } }, observer);
}
