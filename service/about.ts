import { readFileSync } from "node:fs";
import { packageFile } from "../adapters/package.ts";

export const packageVersion = () =>
  (JSON.parse(readFileSync(packageFile("package.json"), "utf8")) as { version: string }).version;
