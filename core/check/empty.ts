import { changedPaths } from "../tree.ts";
import type { Rule } from "./rule.ts";

export const changesSomething: Rule = ({ before, after }) =>
  changedPaths(before, after).length === 0
    ? "The patch changes nothing; make a change that the harness does not have yet."
    : undefined;
