export interface Verdict {
  pass: boolean;
  /** Short enough for a prompt, and worded alike for alike failures. */
  reason: string;
}

export interface Grader<Options = unknown> {
  compare(answer: string, output: string, options: Options): Verdict;
  /** Why no output could be compared with this answer, and the fix. */
  refuse?(answer: string): string | undefined;
}
