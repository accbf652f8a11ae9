import { readdirSync, writeFileSync } from "node:fs";
import { homedir, hostname, tmpdir } from "node:os";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { packageFile } from "../../adapters/package.ts";

// What a release left behind, which every later one has to take. `npm run record` adds to it. Once a release is out,
// its records are never replaced: if a test fails on one, the change is what has to be mended.

export const storedAt = (...path) => packageFile("test", "stored", ...path);
export const storedIn = (folder, ending) =>
  readdirSync(storedAt(folder))
    .filter((name) => name.endsWith(ending))
    .map((name) => name.slice(0, -ending.length));

function expectNothingOfThisMachine(bytes, name) {
  const signs = [join(tmpdir(), "ratchet"), packageFile(), `${homedir()}/`, `@${hostname()}`, `"${hostname()}"`];
  const found = signs.find((sign) => bytes.includes(sign));
  if (found) throw new Error(`${name} would hold ${found}.`);
}

export function keep(bytes, ...path) {
  expectNothingOfThisMachine(bytes, join(...path));
  writeFileSync(storedAt(...path), gzipSync(bytes, { level: 9 }));
}
