import { parsePatch, type StructuredPatch } from "diff";
import { InputError, messageOf } from "../errors.ts";
import { unwrapDiff } from "./unwrap-diff.ts";

export const MAX_DIFF_BYTES = 5 * 1024 * 1024;

/** Plain JSON. File names are as the diff wrote them: which file they mean depends on the tree. */
export interface ParsedDiff {
  files: StructuredPatch[];
  /** The first commit's subject, from `git format-patch`. */
  subject?: string;
  /** Set for `git diff --no-prefix`, where a leading `a/` is a real folder. */
  noPrefix: boolean;
  /** Why no tree can take this diff, though it is well formed. */
  unsupported?: string;
}

const REMAKE = "Make it again with `git diff` or `diff -ruN`.";

export function parseDiff(text: string, label: string): ParsedDiff {
  if (Buffer.byteLength(text) > MAX_DIFF_BYTES) {
    throw new InputError(`${label} is larger than 5 MB. Leave generated and data files out of the diff.`);
  }
  const refuse = (why: string, fix = REMAKE) => new InputError(`${label} is not a unified diff: ${why}. ${fix}`);
  if (text.includes("\0"))
    throw refuse("it is binary or UTF-16", "Save it as UTF-8, as `git diff --output=FILE` does.");
  const { lines, subject } = unwrapDiff(text);
  const lineOf = (pattern: RegExp) => lines.findIndex((line) => pattern.test(line)) + 1;

  const badHeader = lineOf(/^@@(?! -\d+(,\d+)? \+\d+(,\d+)? @@)/);
  if (badHeader) throw refuse(`line ${badHeader} is no hunk header of the form "@@ -1,3 +1,4 @@"`);
  const onlyIn = lineOf(/^Only in .+: /);
  if (onlyIn) throw refuse(`line ${onlyIn} names a new or deleted file and leaves its content out`);

  let files: StructuredPatch[];
  try {
    // Editors trim blank context lines off the end. Spare blank lines are skipped.
    files = parsePatch(`${lines.map(withUsualPrefixes).join("\n")}\n\n\n\n`).filter(
      (file) => file.isGit || file.hunks.length > 0,
    );
  } catch (error) {
    const why = messageOf(error).replace(/(invalid line).*/s, "an $1");
    throw refuse(why.charAt(0).toLowerCase() + why.slice(1));
  }
  const unsupported = unsupportedIn(lines);
  if (files.length === 0 && !unsupported) {
    if (text.includes("\x1b[")) throw refuse("it holds colour codes", "Make it again with `git diff --no-color`.");
    throw refuse(text.trim() ? 'no line starts a change ("diff --git", or "---", "+++" and "@@")' : "it is empty");
  }
  if (files.some((file) => !file.oldFileName || !file.newFileName)) {
    throw refuse(`a change at or after line ${lineOf(/^(@@|diff) /)} has no "---" and "+++" lines to name its file`);
  }
  const stray = strayLine(lines, files);
  if (stray) throw refuse(`line ${stray} is a change that the line counts of its "@@" header leave out`);
  return { files, subject, noPrefix: lineOf(/^diff --git (.+) \1$/) > 0, unsupported };
}

/** A change of mode or an empty file is named on this line alone, and the parser reads it only with a/ and b/. */
function withUsualPrefixes(line: string): string {
  return line.replace(/^diff --git ("?)(?:(.+) \1\2|[ciow]\/(.+) \1[ciow]\/\3)$/, "diff --git $1a/$2$3 $1b/$2$3");
}

function unsupportedIn(lines: string[]): string | undefined {
  let header = "";
  for (const line of lines) {
    if (line.startsWith("diff --git ")) header = line.replace(/^.* "?b\/|^diff --git /, "");
    const binary = /^Binary files .+ and (.+) differ$/.exec(line);
    if (binary || line === "GIT binary patch") {
      return `${header || binary?.[1]} is a binary file; leave it out of the diff and change it in the harness folder.`;
    }
    if (/^(index \S+|(new|old|deleted)( file)? mode) 1[26]0000$/.test(line)) {
      return `${header} is a symbolic link or a submodule; a harness holds regular files only, so leave it out.`;
    }
  }
  return undefined;
}

/** The parser skips what follows a hunk, which would apply half of a diff whose counts are too low. */
function strayLine(lines: string[], files: StructuredPatch[]): number | undefined {
  const hunks = files.flatMap((file) => file.hunks);
  let seen = 0;
  for (let i = 0; i < lines.length; i++) {
    const line = lines[i] ?? "";
    if (line.startsWith("@@")) i += hunks[seen++]?.lines.length ?? 0;
    else if (seen > 0 && /^[+-]/.test(line) && !/^(--- |\+\+\+ |-- $)/.test(line)) return i + 1;
  }
  return undefined;
}
