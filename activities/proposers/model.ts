import { wordsOf } from "../../core/check/dependency-files.ts";
import { isEditable } from "../../core/check/editable.ts";
import { isGuided } from "../../core/config/proposer.ts";
import type { Config } from "../../core/config.ts";
import { clip, count, duration } from "../../core/format.ts";
import { UNUSABLE } from "../../core/outcome.ts";
import { applyEdits, type Edit } from "../../core/patch/edits.ts";
import { tidyPath } from "../../core/patch/paths.ts";
import { type Desk, deskSection, openDesk, withLooks } from "../../core/proposing/desk.ts";
import type { Harness } from "../../core/proposing/look.ts";
import { mechanismNamed } from "../../core/proposing/mechanisms.ts";
import { replySchema, replyText } from "../../core/proposing/reply.ts";
import { fenced } from "../../core/proposing/text.ts";
import { changedPaths, type Tree } from "../../core/tree.ts";
import { ask } from "../ask.ts";
import { prompt, sections } from "../brief.ts";
import { adviceFor, assignmentSection, menuOf } from "./assignment.ts";
import type { Proposer, Task } from "./proposer.ts";

/** In the last one it has to answer. */
const MOST_TURNS = 8;
const SLOTS = 1000;
const LEAST_DESK = 1000;
const NO_EDITS =
  "The patch has a title and no edits, so it changes nothing. Give its edits, or decline with an empty title.";

/** A task laid out for a model: what stays the same from turn to turn, and the room that this leaves for the harness. */
export function layOut(config: Config, task: Task) {
  const harness: Harness = { tree: task.tree, editable: config.harness.editable };
  const assignment = assignmentSection(config, task);
  const standing = sections(prompt("proposer"), adviceFor(task));
  const left = task.room - standing.length - task.evidence.length - assignment.length - 10;
  const first = [...task.first, ...wordsOf(config.harness.command)];
  const longestNotes = Math.min(3000, Math.floor(task.room / 25));

  const whole = openDesk(harness, first, Math.max(LEAST_DESK, left));
  const room = Math.max(LEAST_DESK, left - prompt("explore").length - longestNotes - 150);
  const system = sections(standing, whole.whole ? "" : prompt("explore"));

  function question(desk: Desk, notes: string, turnsLeft: number) {
    const progress = turnsLeft
      ? `You may look ${count(turnsLeft, "more time")}.`
      : "You may not look again. Give your edits, or decline.";
    const noted = notes && `Your analysis so far:\n${fenced(clip(notes, longestNotes))}`;
    const exploring = desk.whole ? [] : [noted, progress];
    // What changes least comes first, where a prompt cache keeps it.
    const parts = [task.evidence, deskSection(desk, room)];
    return { system, user: sections(...(desk.whole ? parts.reverse() : parts), assignment, ...exploring) };
  }
  return { harness, room, question, desk: whole.whole ? whole : openDesk(harness, first, room) };
}

function patched({ tree, editable }: Harness, edits: Edit[]): { tree: Tree } | { problem: string } {
  const applied = applyEdits(tree, edits);
  if ("problem" in applied) return applied;
  const changed = changedPaths(tree, applied.tree);
  const closed = edits.map(({ file }) => tidyPath(file.trim())).find((path) => !isEditable(path, editable));
  if (closed) return { problem: `${closed} may not be edited; get the same effect from a file that may.` };
  return changed.length ? applied : { problem: "These edits leave every file as it was." };
}

/** Each turn is a question of its own, in plain JSON, so a provider needs no tool calls and the context never grows. */
export const modelProposer: Proposer = async (context, task) => {
  const { harness, room, question, desk: opened } = layOut(context.config, task);
  const { names } = menuOf(task);
  const files = [...task.tree.keys()].filter((path) => isEditable(path, harness.editable));
  const isTaken = (name: string) => !task.slip && mechanismNamed(name) && !task.menu.some((each) => each.name === name);
  const { timeout } = context.config.proposer;
  const deadline = Date.now() + timeout;

  let [desk, notes] = [opened, ""];
  for (let turn = 0; Date.now() < deadline; turn++) {
    const turnsLeft = desk.whole ? 0 : MOST_TURNS - 1 - turn;
    const asked = question(desk, notes, turnsLeft);
    // Each turn needs a position of its own, by which a recording finds it.
    const answer = await ask(context, "proposer", task.slot + turn * SLOTS, {
      ...asked,
      schema: replySchema(files, names, turnsLeft > 0, isGuided(context.config.proposer)),
      temperature: task.slip ? 0.2 : 0.7,
      review({ mechanism, title, edits, look = [] }) {
        if (edits.length === 0) return title.trim() && look.length === 0 ? NO_EDITS : undefined;
        return isTaken(mechanism)
          ? `${mechanism} has had its turn on this weakness. Write a patch with one of: ${names.join(", ")}.`
          : undefined;
      },
    });
    if ("problem" in answer) {
      return {
        none: `${UNUSABLE} ${answer.problem}`,
        tooLong: answer.tooLong,
      };
    }
    const { look = [], edits, ...statement } = answer.value;
    if (edits.length) {
      const applied = patched(harness, edits);
      const mechanism = task.menu.find(({ name }) => name === statement.mechanism) ?? task.menu[0];
      if ("problem" in applied) {
        const slip = { error: applied.problem, attempt: JSON.stringify(edits) };
        return { slip, files: edits.map(({ file }) => tidyPath(file.trim())), mechanism };
      }
      const said = { ...statement, mechanism: mechanism?.name ?? statement.mechanism };
      return { tree: applied.tree, said, brief: { ...asked, reply: replyText(said, edits) } };
    }
    if (look.length === 0) return { none: "declined." };
    [desk, notes] = [withLooks(desk, harness, look, room), statement.analysis || notes];
  }
  return { none: `did not finish in ${duration(timeout)} (proposer.timeout).` };
};
