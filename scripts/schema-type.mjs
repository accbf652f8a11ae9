// Writes a JSON Schema as a TypeScript type. A form that it does not know is an error, never `any`.

const indented = (lines) => lines.join("\n").replace(/^(?=.)/gm, "  ");

export const block = (members) => `{\n${indented(members)}\n}`;

export const documented = (description, code) =>
  description ? `/** ${description.replaceAll("*/", "*\\/")} */\n${code}` : code;

const union = (types) => [...new Set(types)].join(" | ");
const grouped = (type) => (/^\w+$/.test(type) ? type : `(${type})`);

/** With `given` it is what a caller writes, who may pass undefined for a field that is optional. */
export function membersOf({ properties = {}, required = [] }, given = false) {
  return Object.entries(properties).map(([name, schema]) => {
    const optional = !required.includes(name);
    const type = `${typeOf(schema, given)}${optional && given ? " | undefined" : ""}`;
    return documented(schema.description, `${name}${optional ? "?" : ""}: ${type};`);
  });
}

function arrayOf({ items, minItems, maxItems }, given) {
  const item = typeOf(items, given);
  if (minItems === 2 && maxItems === 2) return `[${item}, ${item}]`;
  if (given) return `readonly ${grouped(item)}[]`;
  return /^\w+$/.test(item) ? `${item}[]` : `Array<${item}>`;
}

export function typeOf(schema, given = false) {
  const { $ref, allOf, type, additionalProperties: values } = schema;
  const inner = (each) => typeOf(each, given);
  const options = schema.anyOf ?? schema.oneOf;
  if ($ref) return $ref.split("/").at(-1);
  if (options) return union(options.map(inner));
  // A description of a named schema comes as a part of its own.
  if (allOf)
    return allOf
      .map(inner)
      .filter((part) => part !== "unknown")
      .join(" & ");
  if (schema.enum) return union(schema.enum.map((value) => JSON.stringify(value)));
  if (Array.isArray(type)) return union(type.map((each) => inner({ ...schema, type: each })));
  if (type === "array") return arrayOf(schema, given);
  if (schema.properties) return block(membersOf(schema, given));
  if (type === "object" && values) return `Record<string, ${inner(values)}>`;
  if (type === "integer") return "number";
  if (["string", "number", "boolean", "null"].includes(type)) return type;
  if (Object.keys(schema).every((key) => key === "description")) return "unknown";
  throw new Error(`No type is known for the schema ${JSON.stringify(schema)}.`);
}
