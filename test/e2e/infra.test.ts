import { execFile } from "node:child_process";
import { readFileSync } from "node:fs";
import { promisify } from "node:util";
import { globSync } from "tinyglobby";
import { expect, it } from "vitest";
import { parse } from "yaml";
import { packageFile } from "../../adapters/package.ts";

const read = (path: string) => readFileSync(packageFile(path), "utf8");
const compose = parse(read("infra/compose.yaml"), { merge: true });
const services = [compose.services.server, compose.services.worker];
const { steps } = parse(read("infra/github-actions/ratchet.yml")).jobs.cycle;
const units = ["infra/systemd/ratchet.service", "infra/systemd/ratchet-worker.service"];

const captures = (text: string, pattern: RegExp) => [...text.matchAll(pattern)].map((match) => match[1]);
/** The arguments of each `ratchet` that starts a command in some shell text. */
const callsIn = (text: string) =>
  captures(text, /(?:^|&& |=\/usr\/local\/bin\/|exec server |`)ratchet ([^\n#&|`\\]+)/gm).map((rest) =>
    rest.trim().split(/\s+/),
  );

const calls: Record<string, string[][]> = {
  "the Dockerfile": [
    ...callsIn(read("infra/Dockerfile")),
    ...captures(read("infra/Dockerfile"), /^CMD (.*)/gm).map((list) => JSON.parse(list)),
  ],
  "the Compose file": services.map((service) => service.command),
  "the systemd units": units.flatMap((unit) => callsIn(read(unit))),
  "the workflow": steps.flatMap((step) => callsIn(step.run ?? "")),
  "docs/reference/deploying.md": callsIn(read("docs/reference/deploying.md")),
};

const pages = new Map<string, Promise<{ stdout: string }>>();
async function helpOf(command: string[]): Promise<string> {
  const args = [packageFile("bin", "ratchet.js"), ...command, "--help"];
  if (!pages.has(command.join())) pages.set(command.join(), promisify(execFile)(process.execPath, args));
  return (await pages.get(command.join())).stdout;
}

/** The commands and flags of a call that the built command's help does not list. */
async function unknownIn(args: string[]): Promise<string[]> {
  const command: string[] = [];
  for (const word of args) {
    const help = await helpOf(command);
    if (!/^Usage: .*\[command\]$/m.test(help) || word.startsWith("-")) break;
    if (!captures(help, /^ {2}(\S+)/gm).includes(word)) return [word];
    command.push(word);
  }
  const flags = captures(await helpOf(command), /^ {2}((?:-\w, )?--?[\w-]+)/gm).flatMap((names) => names.split(", "));
  return args.filter((word) => word.startsWith("-") && !flags.includes(word));
}

it.each(Object.keys(calls))("finds every command and flag of %s in the built command", async (file) => {
  expect(calls[file].length).toBeGreaterThanOrEqual(2);
  for (const args of calls[file]) expect(await unknownIn(args), `ratchet ${args.join(" ")}`).toEqual([]);
});

it("notices a command or a flag that does not exist", async () => {
  expect(await unknownIn(["server"])).toEqual(["server"]);
  expect(await unknownIn(["run", "--cycle", "2", "--json"])).toEqual(["--cycle"]);
});

it("hands Ratchet only variables that it reads", () => {
  const built = globSync("dist/{adapters,service,cli}/**/*.js", { cwd: packageFile() }).map(read).join("\n");
  const environments = [
    ...services.map((service) => service.environment),
    ...steps.filter((step) => step.run?.startsWith("ratchet ")).map((step) => step.env),
  ];
  const names = new Set(environments.flatMap(Object.keys));
  expect(names).toContain("RATCHET_DATABASE_URL");
  expect([...names].filter((name) => !new RegExp(`\\b${name}\\b`).test(built))).toEqual([]);
});

it("publishes nothing but the API, on loopback", () => {
  const ports = Object.values(compose.services).flatMap((service) => service.ports ?? []);
  expect(ports).toEqual([expect.stringMatching(/^127\.0\.0\.1:.*:7420$/)]);
});
