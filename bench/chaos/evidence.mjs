import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { argsOf, isAlive } from "./family.mjs";
import { PATIENCE_MS, within } from "./waiting.mjs";

async function jsonOf(project, command) {
  const { stdout, stderr } = await project.run(command, "--json");
  return stdout.trim() ? JSON.parse(stdout) : { error: { message: stderr.trim() } };
}

/** Those of the processes and containers that do not end by themselves. */
export async function leftoversOf(processes, containers = async () => [], patienceMs = PATIENCE_MS) {
  const left = async () => [
    ...processes()
      .filter(isAlive)
      .map((member) => `process ${member.pid}, ${argsOf(member).join(" ").slice(0, 200)}`),
    ...(await containers()).map(({ Id, State }) => `container ${Id.slice(0, 12)}, ${State}`),
  ];
  return (await within(patienceMs, async () => (await left()).length === 0)) ? [] : left();
}

/** What the checks need to know of a round, which may still be running. */
export async function gather({ project, store, model }) {
  const hadVersion = store.position().entries >= 2;
  const [verify, versions] = await Promise.all([jsonOf(project, "verify"), jsonOf(project, "versions")]);
  // In this order: a call is charged before the model hears of it.
  const calls = model.log.map((call) => ({ ...call }));
  return {
    verify,
    versions,
    hadVersion,
    calls,
    chargedUsd: store.chargedUsd(),
    trials: store.trials(),
    ledger: store.ledger(),
  };
}

function filesIn(dir) {
  const names = existsSync(dir) ? readdirSync(dir) : [];
  return Object.fromEntries(names.map((name) => [name, readFileSync(join(dir, name), "utf8")]));
}

/** The harness folder, and what it should hold. */
export async function gatherFiles(project, versions) {
  const target = join(project.dir, "checkout");
  await project.run("checkout", `v${versions.length}`, target);
  return { folder: filesIn(join(project.dir, "agent")), checkout: filesIn(target) };
}
