import { readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { sha256 } from "../../core/hash.ts";
import type { Manifest } from "../../core/tree.ts";
import { MAX_BYTES } from "./limits.ts";

function holds(file: string, blob: string): boolean {
  try {
    const stats = statSync(file);
    return stats.isFile() && stats.size <= MAX_BYTES && sha256(readFileSync(file)) === blob;
  } catch {
    return false;
  }
}

/** The manifest's files that have other content in the folder, or are gone. Finding new ones would take the config. */
export function changedIn(dir: string, manifest: Manifest): string[] {
  return manifest.filter(({ path, blob }) => !holds(join(dir, path), blob)).map(({ path }) => path);
}
