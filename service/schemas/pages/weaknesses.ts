import { z } from "@hono/zod-openapi";
import { instant, maybeText } from "../fields.ts";
import { Sighting, Weakness, weaknessFields } from "../weakness.ts";
import { Frame, Paging } from "./parts.ts";
import { PatchRow } from "./patches.ts";

const { evidence: _evidence, contrast: _contrast, counted: _counted, files: _files, ...rowFields } = weaknessFields;

export const WeaknessesPage = z
  .object({
    frame: Frame,
    minings: z.array(z.object({ id: z.string(), cycle: maybeText, at: instant })).describe("The latest, oldest first."),
    weaknesses: z
      .array(
        z.object({
          ...rowFields,
          counts: z.array(z.int().nullable()).describe("One for each of `minings`; null where it was not counted."),
          patches: z.int(),
          promoted: z.int(),
        }),
      )
      .describe("The largest first, and so those that are gone last."),
    paging: Paging,
  })
  .openapi("WeaknessesPage");

export const WeaknessPage = z
  .object({
    frame: Frame,
    weakness: Weakness,
    history: z.array(Sighting).describe("The latest, oldest first."),
    sightings: z.int(),
    patches: z.array(PatchRow).describe("The newest. The page of patches has all, by its filter `weakness`."),
    patchCount: z.int(),
  })
  .openapi("WeaknessPage");
