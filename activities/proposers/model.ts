import { z } from "zod";
import { isEditable } from "../../core/check/editable.ts";
import { applyEdits } from "../../core/patch/edits.ts";
import { numberOf } from "../../core/state.ts";
import { changedPaths } from "../../core/tree.ts";
import { ask } from "../ask.ts";
import { harnessSection, prompt, sections } from "../brief.ts";
import type { Proposer } from "./proposer.ts";

/** The schema names the files, so a server that enforces it cannot be given one that is not there. */
function replySchema(files: string[]) {
  const [file, text] = [files.length && files.length <= 200 ? z.enum(files) : z.string(), z.string()];
  const edit = z.union([
    z.object({ action: z.literal("append"), file, text }),
    z.object({ action: z.literal("replace"), file, find: text, text }),
    z.object({ action: z.literal("create"), file: text, text }),
    z.object({ action: z.literal("delete"), file }),
  ]);
  return z.object({ edits: z.array(edit).max(6), title: text, fixes: text, risks: text });
}

export const modelProposer: Proposer = async (context, { position, tree, evidence }) => {
  const { editable } = context.config.harness;
  const harness = harnessSection(tree, editable);
  // Each patch of a cycle is pointed to another mechanism, and each cycle pairs them with other weaknesses.
  const mechanisms = prompt("mechanisms").split("\n");
  const mechanism = mechanisms[(position + numberOf(context.cycle.id) - 1) % mechanisms.length];

  const answer = await ask(context, "proposer", position, {
    user: sections(
      harness.text,
      evidence,
      `# Your patch\n\nIf it suits the weakness, use this mechanism: ${mechanism}`,
    ),
    schema: replySchema(harness.files),
    temperature: 0.7,
    review: ({ edits }) => {
      const closed = edits.find(({ file }) => !isEditable(file, editable));
      if (closed) return `${closed.file} may not be edited. Edit one of: ${harness.files.join(", ")}.`;
      const applied = applyEdits(tree, edits);
      if ("problem" in applied) return edits.length ? applied.problem : undefined;
      return edits.length && !changedPaths(tree, applied.tree).length
        ? "These edits leave every file as it was."
        : undefined;
    },
  });
  if ("problem" in answer) return { none: `gave no usable reply. ${answer.problem}` };
  const { edits, title, fixes, risks } = answer.value;
  const applied = applyEdits(tree, edits);
  return edits.length && "tree" in applied
    ? { title, prediction: { fixes, risks }, tree: applied.tree }
    : { none: "declined." };
};
