import { existsSync } from "node:fs";
import { cp, mkdir, readdir, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { layout } from "./layout.ts";

export const HOSTNAME = "sandbox";

/** Copied, because one mount is cheaper in every run than many. */
const COPIED = /^(ld\.so\.cache|ld-musl-.*\.path|os-release|mime\.types|services|protocols)$/;
const COPIED_BELOW = ["ssl/openssl.cnf", "ssl/cert.pem", "ssl/certs/ca-certificates.crt", "pki/tls/openssl.cnf"];
const MOUNTED = /^(alternatives|crypto-policies|fonts|java-.*)$/;
const MOUNTED_BELOW = ["pki/ca-trust", "pki/tls/certs"];

/** Fills a folder with the little of /etc that programs need, and returns the bubblewrap options that show it. */
export async function stageEtc(folder: string): Promise<string[]> {
  const [uid, gid] = [process.getuid?.(), process.getgid?.()];
  const written = {
    passwd: `harness:x:${uid}:${gid}::${layout.home}:/bin/sh\n`,
    group: `harness:x:${gid}:\n`,
    hosts: `127.0.0.1 localhost ${HOSTNAME}\n`,
    "nsswitch.conf": "passwd: files\ngroup: files\nhosts: files\n",
  };
  for (const [name, text] of Object.entries(written)) await writeFile(join(folder, name), text);

  const names = await readdir("/etc");
  const onHost = (pattern: RegExp, below: string[]) =>
    [...names.filter((name) => pattern.test(name)), ...below].filter((name) => existsSync(join("/etc", name)));
  for (const name of onHost(COPIED, COPIED_BELOW)) {
    // What this user cannot read, the harness could not have read either.
    await cp(join("/etc", name), join(folder, name), { dereference: true }).catch(() => {});
  }
  const mounted = onHost(MOUNTED, MOUNTED_BELOW);
  for (const name of mounted) await mkdir(join(folder, name), { recursive: true });
  return ["--ro-bind", folder, "/etc", ...mounted.flatMap((name) => ["--ro-bind", `/etc/${name}`, `/etc/${name}`])];
}
