export type KeyPath = readonly PropertyKey[];

/** Something wrong at one key. The loader adds the file and the line. */
export interface Problem {
  path: KeyPath;
  message: string;
}

/** `evals.grade.type`. The line number tells a list's items apart. */
export function dotted(path: KeyPath): string {
  return path.filter((key) => typeof key === "string").join(".");
}

export function isBlock(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}
