import { z } from "zod";
import { age, size } from "./values.ts";

export const Gc = z.strictObject({
  keep: age.optional().describe("Traces older than this, such as 90d, are pruned if nothing needs them."),
  keepSize: size().optional().describe("Of the traces that nothing needs, the newest so much stay, such as 5GB."),
});
export type GcConfig = z.output<typeof Gc>;
