// Writes the config's JSON Schema for editors. Build first: it reads the compiled schema.
import { writeFileSync } from "node:fs";
import { configJsonSchema } from "../dist/core/config.js";

writeFileSync(new URL("../ratchet.schema.json", import.meta.url), `${JSON.stringify(configJsonSchema(), null, 2)}\n`);
