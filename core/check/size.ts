import { type FileChange, fileChanges } from "../patch/changes.ts";
import type { Rule } from "./rule.ts";

export const MAX_FILES = 10;
const MAX_LINES = 400;
const MAX_ADDED_BYTES = 64 * 1024;

const LIMITS = [
  { max: MAX_LINES, what: "changed lines", of: ({ added, removed }: FileChange) => added.length + removed.length },
  { max: MAX_ADDED_BYTES, what: "added bytes", of: ({ added }: FileChange) => Buffer.byteLength(added.join("")) },
];

export const smallEnough: Rule = ({ before, after }) => {
  const changes = fileChanges(before, after);
  if (changes.length > MAX_FILES) {
    return `The patch changes ${changes.length} files and the limit is ${MAX_FILES}; split it into smaller patches.`;
  }
  const binary = changes.find((change) => change.binary);
  if (binary) return `${binary.path} is a binary file; a patch may change UTF-8 text only, so leave it out.`;
  for (const { max, what, of } of LIMITS) {
    const total = changes.reduce((sum, change) => sum + of(change), 0);
    if (total <= max) continue;
    const largest = changes.reduce((a, b) => (of(b) > of(a) ? b : a));
    return `The patch has ${total} ${what}, most of all in ${largest.path}, and the limit is ${max}; split it into smaller patches.`;
  }
  return undefined;
};
