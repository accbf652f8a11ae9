import { z } from "zod";
import { isEditable } from "../../core/check/editable.ts";
import { applyEdits } from "../../core/patch/edits.ts";
import { known, numberOf } from "../../core/state.ts";
import { changedPaths } from "../../core/tree.ts";
import { ask } from "../ask.ts";
import { harnessSection, sections } from "../brief.ts";
import type { Proposer } from "./proposer.ts";

/** Each patch of a cycle is pointed to another mechanism. One that is about wording has no call to add or remove files. */
const MECHANISMS = [
  { hint: "Make an unclear instruction or description clear, or add a rule that is missing.", wholeFiles: false },
  { hint: "Add a few worked examples of your own invention to the prompt.", wholeFiles: false },
  { hint: "Mend the code that builds the request or reads the reply.", wholeFiles: true },
  { hint: "Constrain the form of the model's output, or check it and ask again.", wholeFiles: false },
];

/** The schema names the files, so a server that enforces it cannot be given one that is not there. */
function replySchema(files: string[], wholeFiles: boolean) {
  const text = z.string();
  const file = files.length && files.length <= 200 ? z.enum(files) : text;
  const append = z.object({ action: z.literal("append"), file, text });
  const replace = z.object({ action: z.literal("replace"), file, find: text, text });
  const create = z.object({ action: z.literal("create"), file: text, text });
  const remove = z.object({ action: z.literal("delete"), file });
  const edit = wholeFiles ? z.union([append, replace, create, remove]) : z.union([append, replace]);
  return z.object({ title: text, edits: z.array(edit).max(6), fixes: text, risks: text });
}

export const modelProposer: Proposer = async (context, { position, tree, evidence }) => {
  const { editable } = context.config.harness;
  const harness = harnessSection(tree, editable);
  // Each cycle pairs the mechanisms with other weaknesses.
  const turn = position + numberOf(context.cycle.id) - 1;
  const { hint, wholeFiles } = known(MECHANISMS[turn % MECHANISMS.length], "a mechanism");

  const answer = await ask(context, "proposer", position, {
    user: sections(harness.text, evidence, `# Your patch\n\nIf it suits the weakness, use this mechanism: ${hint}`),
    schema: replySchema(harness.files, wholeFiles),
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
