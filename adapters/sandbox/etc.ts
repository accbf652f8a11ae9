import { existsSync } from "node:fs";
import { cp, mkdir, readdir, readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { layout } from "./layout.ts";
import { type Mount, readOnly } from "./mounts.ts";

export const HOSTNAME = "sandbox";

/** Copied, because one mount is cheaper in every run than many. */
const COPIED = /^(ld\.so\.cache|ld-musl-.*\.path|os-release|mime\.types|services|protocols)$/;
const COPIED_BELOW = ["ssl/openssl.cnf", "ssl/cert.pem", "pki/tls/openssl.cnf"];
const MOUNTED = /^(alternatives|ca-certificates|crypto-policies|fonts|java-.*)$/;
const MOUNTED_BELOW = ["ssl/certs", "pki/ca-trust", "pki/tls/certs"];

const ofHost = (name: string) => readFile(join("/etc", name), "utf8").catch(() => "");

/**
 * Fills a folder with the little of /etc that programs need, and returns the mounts that show it.
 * With no `hosts` file of its own, it finds names as the host does.
 */
export async function stageEtc(folder: string, hosts?: string): Promise<Mount[]> {
  const [uid, gid] = [process.getuid?.(), process.getgid?.()];
  const written = {
    passwd: `harness:x:${uid}:${gid}::${layout.home}:/bin/sh\n`,
    group: `harness:x:${gid}:\n`,
    hosts: hosts ?? `127.0.0.1 localhost ${HOSTNAME}\n${await ofHost("hosts")}`,
    "resolv.conf": hosts ? "" : await ofHost("resolv.conf"),
    "nsswitch.conf": `passwd: files\ngroup: files\nhosts: files${hosts ? "" : " dns"}\n`,
  };
  await mkdir(folder, { recursive: true });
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
  return readOnly([
    { source: folder, at: "/etc" },
    ...mounted.map((name) => ({ source: `/etc/${name}`, at: `/etc/${name}` })),
  ]);
}
