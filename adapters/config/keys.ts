import { readFileSync } from "node:fs";
import type { z } from "zod";
import { packageFile } from "../package.ts";
import { keyword, nameDistance, nearest } from "../text/nearest.ts";
import { dotted, isBlock, type KeyPath, type Problem } from "./problem.ts";
import { unsupportedValue } from "./unsupported.ts";

/** The types that each dotted key accepts. A list shares its key with its items. */
const TYPES = new Map<string, Set<string>>();
/** Each `key=value` that the schema spells out. */
const CHOICES = new Set<string>();

function collect(schema: z.core.JSONSchema._JSONSchema, path: string[]): void {
  if (typeof schema === "boolean") return;
  const key = dotted(path);
  TYPES.set(key, new Set([...(TYPES.get(key) ?? []), ...[schema.type ?? []].flat()]));
  for (const choice of schema.enum ?? [schema.const]) if (choice !== undefined) CHOICES.add(`${key}=${choice}`);
  for (const part of [schema.anyOf ?? [], schema.oneOf ?? [], schema.items ?? []].flat()) collect(part, path);
  for (const [name, child] of Object.entries(schema.properties ?? {})) collect(child, [...path, name]);
}
// `npm run schema` has worked it out, which would take longer than all the rest of reading a config.
collect(JSON.parse(readFileSync(packageFile("ratchet.schema.json"), "utf8")), []);

const FLAGS = new Map(Object.entries({ true: true, yes: true, on: true, false: false, no: false, off: false }));

const lastPart = (key: string) => key.slice(key.lastIndexOf(".") + 1);

export function keysUnder(parent: string): string[] {
  return [...TYPES.keys()].filter((key) => key && key.split(".").slice(0, -1).join(".") === parent).map(lastPart);
}

/** Checks each key, drops empty ones, and makes numbers and flags of the text where the schema wants them. */
export function readKeys(data: unknown): { value: unknown; problems: Problem[] } {
  const problems: Problem[] = [];

  function read(value: unknown, path: KeyPath): unknown {
    const types = TYPES.get(dotted(path)) ?? new Set();
    if (typeof value === "string" && !types.has("string") && /^[+-]?\.?\d/.test(value.trim())) {
      const number = Number(value.replace(/(?<=\d)_(?=\d)/g, ""));
      if (Number.isFinite(number)) return number;
    }
    if (typeof value === "string" && CHOICES.has(`${dotted(path)}=${keyword(value)}`)) return keyword(value);
    if (typeof value === "string" && types.has("boolean") && !types.has("string"))
      return FLAGS.get(keyword(value)) ?? value;
    if (Array.isArray(value) && typeof path.at(-1) !== "number") {
      return value.map((item, index) => read(item, [...path, index]));
    }
    if (!isBlock(value) || !types.has("object")) return value;
    const block: Record<string, unknown> = {};
    for (const [key, child] of Object.entries(value)) {
      const at = [...path, key];
      const isKnown = key !== "" && !key.includes(".") && TYPES.has(dotted(at));
      const message = isKnown
        ? typeof child === "string" && !CHOICES.has(`${dotted(at)}=${child}`) && unsupportedValue(dotted(at), child)
        : unknownKey(key, dotted(path));
      if (message) problems.push({ path: at, message });
      else if (child !== null) block[key] = read(child, at);
    }
    return block;
  }

  return { value: read(data ?? {}, []), problems };
}

function unknownKey(key: string, parent: string): string {
  const siblings = keysUnder(parent);
  const here = nearest(key, siblings) ?? "";
  const depthApart = (other: string) => (other.startsWith(`${parent}.`) ? 0 : other.split(".").length);
  const everywhere = [...TYPES.keys()].filter(Boolean).sort((a, b) => depthApart(a) - depthApart(b));
  const name = nearest(key, everywhere.map(lastPart)) ?? "";
  const elsewhere = everywhere.find((other) => lastPart(other) === name) ?? "";
  const start = `unknown key "${key.slice(0, 40)}"${parent && ` in ${parent}`}.`;
  if (nameDistance(key, name) <= 2 && nameDistance(key, name) < nameDistance(key, here)) {
    const owner = elsewhere.slice(0, -name.length - 1);
    return `${start} Did you mean ${elsewhere}? It belongs ${owner ? `indented under ${owner}` : "at the top level, not indented"}.`;
  }
  return `${start} The nearest valid key is "${here}"; the keys here are ${siblings.join(", ")}.`;
}
