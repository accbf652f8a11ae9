export { applyDiff } from "./apply-diff.ts";
export { MAX_DIFF_BYTES, type ParsedDiff, parseDiff } from "./read-diff.ts";
export { unifiedDiff } from "./write-diff.ts";
