import { existsSync, readFileSync, realpathSync, statSync } from "node:fs";
import { homedir } from "node:os";
import { basename, isAbsolute, join } from "node:path";
import type { HostPort } from "../../../core/config/sandbox.ts";
import type { Tree, TreeFile } from "../../../core/tree.ts";
import { liesIn } from "../../folder/names.ts";
import type { Setup } from "../sandbox.ts";
import type { Placed } from "../supplies.ts";

// Only what says where packages come from. PIP_TARGET, `prefix=` and their like would install into the user's folders.
const TOOL = /^(PIP|UV|NPM|NODE_AUTH|YARN|PNPM|BUN|COREPACK|POETRY|CARGO|BUNDLE|HF|PLAYWRIGHT)_/i;
const SOURCE =
  /index|registr|mirror|endpoint|host|find.links|cert|\bca\b|cafile|ssl|tls|proxy|time.?out|retries|token|auth|username|password|integrity|version.check/i;
const GENERAL =
  /^((https?|all|no)_proxy|SSL_CERT_FILE|\w+_CA_BUNDLE|NODE_EXTRA_CA_CERTS|GIT_SSL_CAINFO|GO(PROXY|PRIVATE|SUMDB|NOSUMDB))$/i;
const CREDENTIAL = /token|auth|password|secret|key/i;

/** The user's package index settings, for a setup that has another home folder and perhaps another machine. */
export interface IndexSettings {
  env: Record<string, string>;
  /** To be written into the folder `at`, which no trial may see. */
  files: Tree;
  /** Folders of packages, to be shown below `at`. */
  folders: Placed[];
  /** Indexes and proxies on this machine's loopback. */
  local: HostPort[];
  secrets: string[];
}

export function indexSettings({ userEnv, pass }: Setup, at: string, secret: string[] = []): IndexSettings {
  const home = userEnv.HOME ?? homedir();
  const config = userEnv.XDG_CONFIG_HOME || join(home, ".config");
  const files = new Map<string, TreeFile>();
  const folders: Placed[] = [];
  function add(name: string, content: string | Buffer): string {
    files.set(name, { content: Buffer.from(content), executable: false });
    return join(at, name);
  }

  /** Brings along the certificates and folders that a value names. */
  const carry = (value: string) =>
    value.replace(/(?<=^|\s|^file:\/\/|\sfile:\/\/)\/\S+/g, (path) => {
      const stats = statSync(path, { throwIfNoEntry: false });
      if (!stats || secret.some((each) => liesIn(each, realpathSync(path)))) return path;
      const name = `${files.size + folders.length}-${basename(path)}`;
      if (stats.isFile()) return add(name, readFileSync(path));
      if (stats.isDirectory()) folders.push({ source: realpathSync(path), at: join(at, name) });
      return join(at, name);
    });

  const pipFiles = [
    "/etc/xdg/pip/pip.conf",
    "/etc/pip.conf",
    join(home, ".pip/pip.conf"),
    join(config, "pip/pip.conf"),
  ];
  pipFiles.push(join(home, "Library/Application Support/pip/pip.conf"), userEnv.PIP_CONFIG_FILE ?? "");
  const fromFiles = userEnv.PIP_CONFIG_FILE === "/dev/null" ? [] : pipFiles.flatMap((file) => pipVariables(read(file)));
  const env: Record<string, string> = {};
  for (const [name, value] of Object.entries({ ...Object.fromEntries(fromFiles), ...userEnv })) {
    if (value === undefined) continue;
    if (GENERAL.test(name) || (TOOL.test(name) && SOURCE.test(name))) env[name] = carry(value);
    else if (pass.includes(name)) env[name] = value;
  }

  const npmrc = read(userEnv.NPM_CONFIG_USERCONFIG ?? userEnv.npm_config_userconfig ?? join(home, ".npmrc"))
    .split("\n")
    .map((line) => /^\s*([^#;=][^=]*?)\s*=\s*(.*?)\s*$/.exec(line) ?? [])
    .flatMap(([, key = "", value = ""]) => (SOURCE.test(key) ? [[key, carry(value)] as const] : []));
  const expanded = (value: string) => value.replace(/\$\{(\w+)\}/g, (whole, name) => userEnv[name] ?? whole);
  env.NPM_CONFIG_USERCONFIG = add("npmrc", npmrc.map(([key, value]) => `${key}=${expanded(value)}\n`).join(""));
  const uvToml = read(userEnv.UV_CONFIG_FILE ?? join(config, "uv/uv.toml")) || read("/etc/uv/uv.toml");
  // There it counts as the system's file, which the project's own settings still override.
  add("uv/uv.toml", uvToml.replace(/^\s*cache-dir\s*=.*$/m, ""));
  env.XDG_CONFIG_DIRS = at;
  const netrc = read(userEnv.NETRC ?? join(home, ".netrc"));
  if (netrc) env.NETRC = add("netrc", netrc);

  const settings = [...Object.entries(env), ...npmrc.map(([key, value]) => [key, expanded(value)] as const)];
  const text = [...settings.map(([, value]) => value), uvToml].join("\n");
  const local = [...text.matchAll(/:\/\/(?:[^\s/@]*@)?(localhost|127(?:\.\d+){3}):(\d+)/g)];
  const secrets = settings.filter(([name]) => CREDENTIAL.test(name)).map(([, value]) => value);
  return { env, files, folders, secrets, local: local.map(([, host = "", port]) => ({ host, port: Number(port) })) };
}

const read = (file: string) =>
  isAbsolute(file) && existsSync(file) && statSync(file).isFile() ? readFileSync(file, "utf8") : "";

/** Each option of a pip.conf that `pip install` heeds, as the variable that means the same. */
function pipVariables(ini: string): [string, string][] {
  const variables: [string, string][] = [];
  let section = "";
  const lines = ini.replace(/^\s*[#;].*$/gm, "").replace(/\r?\n[ \t]+(?=\S)/g, " ");
  for (const line of lines.split("\n")) {
    section = /^\[(.*)\]/.exec(line)?.[1] ?? section;
    const [, key, value = ""] = /^([\w-]+)\s*[=:]\s*(.*?)\s*$/.exec(line) ?? [];
    if (key && /^(global|install)$/.test(section)) {
      variables.push([`PIP_${key.toUpperCase().replaceAll("-", "_")}`, value]);
    }
  }
  return variables;
}

/** Keeps downloads out of what the trials get, and compiles now what they could not cache. */
export const installerEnv = (tmp: string) => ({
  PIP_NO_CACHE_DIR: "1",
  PIP_NO_INPUT: "1",
  PIP_ROOT_USER_ACTION: "ignore",
  UV_CACHE_DIR: join(tmp, "uv"),
  UV_LINK_MODE: "copy",
  UV_COMPILE_BYTECODE: "1",
  NPM_CONFIG_CACHE: join(tmp, "npm"),
  NPM_CONFIG_UPDATE_NOTIFIER: "false",
});
