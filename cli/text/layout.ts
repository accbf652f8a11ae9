import stringWidth from "string-width";
import { oneLine } from "../../core/format.ts";
import { inert } from "../terminal.ts";

export const REPLAY_NOTE = "A replay: the model's replies came from a recording.";

export function cell(text: string, most = 60): string {
  const letters = [...inert(oneLine(text.slice(0, most * 8)))];
  return letters.length > most ? `${letters.slice(0, most - 1).join("")}…` : letters.join("");
}

/** The library is slow, and most cells have only letters of one column. */
const widthOf = (text: string) => (/^[ -~±×–−…→]*$/.test(text) ? text.length : stringWidth(text));

/** Cells are of one line each. */
export function table(head: string[], rows: string[][]): string {
  if (rows.length === 0) return "";
  const all = [head, ...rows].map((row) => row.map((text) => ({ text, width: widthOf(text) })));
  const widths = head.map((_, column) => all.reduce((most, row) => Math.max(most, row[column]?.width ?? 0), 0));
  const padded = ({ text, width }: { text: string; width: number }, column: number) =>
    text + " ".repeat((widths[column] ?? width) - width + 2);
  return all.map((row) => row.map(padded).join("").trimEnd()).join("\n");
}

type Absent = false | null | undefined | "" | 0;

/** Labelled lines. Those with no value are left out. */
export function fields(entries: [label: string, value: string | Absent][]): string {
  const shown = entries.filter((entry): entry is [string, string] => Boolean(entry[1]));
  const width = Math.max(...shown.map(([label]) => label.length)) + 2;
  return shown
    .map(([label, value]) => label.padEnd(width) + value.replaceAll("\n", `\n${" ".repeat(width)}`))
    .join("\n");
}

export const lines = (...parts: (string | Absent)[]) => parts.filter(Boolean).join("\n");
export const paragraphs = (...parts: (string | Absent)[]) => parts.filter(Boolean).join("\n\n");
export const indent = (text: string) => text.replace(/^(?=.)/gm, "  ");
export const when = (iso: string) => `${iso.slice(0, 16).replace("T", " ")} UTC`;

const IDS_SHOWN = 12;
export const ids = (all: string[] = []) =>
  `${all.slice(0, IDS_SHOWN).join(", ")}${all.length > IDS_SHOWN ? ` and ${all.length - IDS_SHOWN} more` : ""}`;
