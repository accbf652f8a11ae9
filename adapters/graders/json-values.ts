import { kindOf } from "../../core/config/grader-kind.ts";
import type { GraderConfig } from "../../core/config/graders.ts";
import { readText } from "../text/decode.ts";
import { withoutFence, withUnixLineEndings } from "../text/lines.ts";
import { QUIET, tidyYaml } from "../text/yaml.ts";

const holdsJson = (grader: GraderConfig) => grader.json && !kindOf(grader).includes("contains");

/** The config's reader keeps every scalar as text. In a schema, a JSON answer or a script's config, 1 is not "1". */
export async function withJsonValues(graders: GraderConfig[], configFile: string): Promise<GraderConfig[]> {
  if (!graders.some((grader) => holdsJson(grader) || grader.config)) return graders;
  const text = withoutFence(withUnixLineEndings(await readText(configFile, configFile)));
  const { parse } = await import("yaml");
  const typed = [parse(tidyYaml(text), QUIET).evals.grade].flat();
  return graders.map((grader, index) => ({
    ...grader,
    ...(holdsJson(grader) && { value: JSON.stringify(typed[index].value) }),
    ...(grader.config !== undefined && { config: typed[index].config }),
  }));
}
