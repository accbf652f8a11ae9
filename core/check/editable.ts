import picomatch from "picomatch";
import { pathProblem, tidyPath } from "../patch/paths.ts";
import { changedPaths } from "../tree.ts";
import type { Rule } from "./rule.ts";

const NEVER = /(^|\/)(\.env[^/]*|\.git|\.ratchet)(\/|$)/i;
const AGENT_FOLDER = /(^|\/)(\.claude\/skills|\.agents)\//;

const isDependencyFile = picomatch(
  [
    "**/{package.json,package-lock.json,npm-shrinkwrap.json,pnpm-lock.yaml,pnpm-workspace.yaml,deno.json,deno.jsonc}",
    "**/{requirements*.txt,*-requirements.txt,requirements*.in,constraints*.txt,requirements/*.{txt,in}}",
    "**/{pyproject.toml,setup.py,setup.cfg,Pipfile,environment.yml,environment.yaml,pixi.toml}",
    "**/{go.mod,go.sum,Cargo.toml,Gemfile,*.gemspec,composer.json,mix.exs,pom.xml,*.gradle,*.gradle.kts,*.csproj}",
    "**/{*.lock,*.lockb,Dockerfile,Dockerfile.*}",
    "**/node_modules/**",
  ],
  { dot: true, nocase: true },
);

/** Whether a patch may touch this path. A `!pattern` wins wherever it stands in the list. */
export function isEditable(path: string, editable: string[] | undefined): boolean {
  if (isOffLimits(path)) return false;
  const allowed = editable?.filter((pattern) => !pattern.startsWith("!")) ?? [];
  const denied = editable?.filter((pattern) => pattern.startsWith("!")) ?? [];
  if (denied.some((pattern) => matches(path, pattern.slice(1)))) return false;
  if (allowed.length > 0 || editable?.length === 0) return allowed.some((pattern) => matches(path, pattern));
  return !isDependencyFile(path) && !/(^|\/)\./.test(path.replace(AGENT_FOLDER, "$1"));
}

function isOffLimits(path: string): boolean {
  return NEVER.test(path) || pathProblem(path) !== undefined;
}

function matches(path: string, written: string): boolean {
  const pattern = tidyPath(written).replace(/^\//, "");
  if (pattern === "" || path === pattern || path.startsWith(`${pattern}/`)) return true;
  // `tools/*` means the files in that folder, not those further down.
  return picomatch.isMatch(path, pattern.endsWith("*") ? pattern : [pattern, `${pattern}/**/*`], { dot: true });
}

export const onlyEditablePaths: Rule = ({ before, after, editable }) => {
  const path = changedPaths(before, after).find((changed) => !isEditable(changed, editable));
  if (path === undefined) return undefined;
  if (isOffLimits(path)) return `${path} is never editable; leave it out of the patch.`;
  const rule = editable
    ? `harness.editable is ${editable.join(", ")}`
    : "by default, dependency files and dotfiles are not";
  return `${path} is not editable (${rule}); leave it out of the patch, or list it in harness.editable.`;
};
