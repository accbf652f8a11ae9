import type { Document, Table } from "../table.ts";
import { isBlock, textOf } from "../value.ts";

export const EXPECTED = /^__expected\d*$/i;
const CONFIG_KEYS = ["prompts", "providers", "defaultTest", "scenarios"];

export function isPromptfoo(content: Table | Document): boolean {
  const isOwn = (key: string) => key === "assert" || EXPECTED.test(key);
  if ("columns" in content) return content.columns.some(isOwn);
  const { head = {}, items } = content;
  return (
    CONFIG_KEYS.some((key) => key in head) ||
    (items.length === 0 && "tests" in head) ||
    items.some(({ value }) => (isBlock(value) ? Object.keys(value).some(isOwn) : /^file:/.test(textOf(value))))
  );
}
