import { clip, count, duration, usd } from "../../core/format.ts";
import { prunedNote } from "../../core/pruned.ts";
import type { Message, Trace } from "../../core/trace.ts";
import type { Shown } from "../../service/show.ts";
import { certificateText } from "./certificate.ts";
import { fields, ids, indent, lines, paragraphs, REPLAY_NOTE, when } from "./layout.ts";
import { patchText } from "./patch.ts";
import { cycleText } from "./run.ts";
import { importedText, signalsText } from "./traces.ts";
import { shownWeaknessText, weaknessText } from "./weakness.ts";

/** A CLI agent repeats its whole trace there. `--json` has all of it. */
const STDERR_LINES = 40;
const messageText = ({ role, content, toolCalls = [] }: Message): [string, string] => [
  role,
  lines(clip(content, 4000), ...toolCalls.map((call) => `→ ${call.name} ${clip(call.arguments, 2000)}`)),
];

/** An agent resends its conversation with each call, so only what is new in a call is shown. */
function traceText({ calls, output, stderr }: Trace): string {
  const steps = calls.map(({ messages, reply, error }, index) => {
    const before = calls[index - 1];
    const known = before ? [...before.messages, before.reply] : [];
    const from = messages.findIndex((message, at) => message.content !== known[at]?.content);
    const fresh = [...(from < 0 ? [] : messages.slice(from)), ...(reply ? [reply] : [])];
    return lines(
      `Model call ${index + 1}`,
      indent(fields([...fresh.map(messageText), ["error", error && `${error.status} ${error.message}`]])),
    );
  });
  return paragraphs(
    ...steps,
    fields([
      ["output", output.trimEnd() || "(none)"],
      ["stderr", stderr.trimEnd().split("\n").slice(-STDERR_LINES).join("\n")],
    ]),
  );
}

export function showText(shown: Shown): string {
  switch (shown.type) {
    case "patch":
      return patchText(shown);
    case "weakness":
      return shownWeaknessText(shown);
    case "version":
      return paragraphs(
        `${shown.version}${shown.live ? " (live)" : ""} ${shown.title}`,
        fields([
          ["made", `${when(shown.at)}${shown.parent ? `, from ${shown.parent}` : ""} (${shown.origin})`],
          ["patches", shown.patches.join(", ")],
          ["reverts", shown.reverts.join(", ")],
          ["approved", shown.approved && "by a person"],
          ["message", shown.message],
          ["displaced", shown.displaced.join(", ")],
          ["certificate", shown.certificate ? certificateText(shown.certificate) : "none: a person put it there"],
          ["rolled back to", shown.rollbacks.map(({ at, message }) => `${when(at)} ${message ?? ""}`).join("\n")],
          ["files", ids(shown.files)],
        ]),
        shown.replay && REPLAY_NOTE,
        shown.diff.trimEnd(),
      );
    case "cycle":
      return paragraphs(
        cycleText(shown),
        shown.outcome === "failed" && shown.reason,
        ...shown.notes,
        ...shown.weaknesses.map(weaknessText),
        shown.replay && REPLAY_NOTE,
      );
    case "trial": {
      const { inputTokens, outputTokens, usd: cost } = shown.usage;
      return paragraphs(
        fields([
          ["trial", `${shown.id}: ${shown.status}, ${shown.reason}`],
          ["case", `${shown.caseId} (${shown.split})`],
          [
            "cost",
            `${duration(shown.ms)}, ${count(inputTokens + outputTokens, "token")}${cost ? `, ${usd(cost)}` : ""}`,
          ],
          ["input", shown.trace.input],
        ]),
        shown.pruned ? prunedNote(shown.pruned) : traceText(shown.trace),
        !shown.pruned && signalsText(shown.signals, shown.steps),
      );
    }
    case "trace":
      return importedText(shown);
  }
}
