import { type Command, InvalidArgumentError } from "commander";
import type { Observer } from "../service/observer.ts";
import { type Project, withProject } from "../service/project.ts";
import { printLine, watchOnTerminal } from "./terminal.ts";

interface Shared {
  config: string;
  json?: boolean;
}

export const sharedOptions = (command: Command) => command.optsWithGlobals<Shared>();

export const inProject = <T>(command: Command, use: (project: Project) => Promise<T>) =>
  withProject(sharedOptions(command).config, use);

export async function watched<T>(work: (observer: Observer) => Promise<T>): Promise<T> {
  const observer = await watchOnTerminal();
  try {
    return await work(observer);
  } finally {
    observer.close();
  }
}

/** Tells of progress, on stderr. */
export const say = (line: string) => printLine(process.stderr, line);

const ITEMS_A_WRITE = 200;

/** A long list is written in parts, so that its text is never in memory all at once. */
export function printJson(value: unknown): void {
  const write = (text: string) => void process.stdout.write(text);
  const items = Array.isArray(value) ? value : [];
  for (let from = 0; from < items.length; from += ITEMS_A_WRITE)
    write((from ? "," : "[") + JSON.stringify(items.slice(from, from + ITEMS_A_WRITE), null, 2).slice(1, -2));
  write(items.length ? "\n]\n" : `${JSON.stringify(value, null, 2)}\n`);
}

/** Prints a result as one JSON document, or as text. */
export function print<T>(command: Command, result: T, text: (result: T) => string): void {
  if (sharedOptions(command).json) printJson(result);
  else printLine(process.stdout, text(result));
}

export const wholeNumber = (most: number) => (text: string) => {
  if (!/^\d+$/.test(text) || Number(text) < 1 || Number(text) > most)
    throw new InvalidArgumentError(`Give a whole number from 1 to ${most}.`);
  return Number(text);
};
