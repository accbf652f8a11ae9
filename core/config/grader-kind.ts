import type { GraderConfig, GraderKind } from "./graders.ts";

// Apart from the schema, which a command that only lists the cases need not build.

export const kindOf = ({ type }: GraderConfig) => type.replace(/^not-/, "") as GraderKind;
export const isInverse = ({ type }: GraderConfig) => type.startsWith("not-");
