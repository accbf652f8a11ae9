import { randomBytes } from "node:crypto";
import { onTestFinished, vi } from "vitest";
import { auditRig } from "./audit-rig.ts";
import { folderWith } from "./folder-with.ts";
import { suiteOf } from "./gate-rig.ts";
import { diagnose, roleOf } from "./scripted-agent.ts";
import { startScriptedModel } from "./scripted-model.ts";

export const DAY = 86_400_000;
/** Text that PostgreSQL cannot compress. */
export const noise = (bytes) => randomBytes(bytes / 2).toString("hex");

/** Gives this test a cache of its own, which `gc` may clear, and with `url` a store in PostgreSQL. */
export function isolate(url = "") {
  vi.stubEnv("RATCHET_CACHE_DIR", folderWith({}));
  vi.stubEnv("RATCHET_DATABASE_URL", url);
  onTestFinished(() => vi.unstubAllEnvs());
}

/** Cycles in this process whose proposer adds the files named, one a cycle. `good` fixes every case. A trace has 3 KB. */
export async function upkeepRig(files, url = undefined) {
  isolate(url);
  const creating = (file) =>
    JSON.stringify({ title: file, edits: [{ action: "create", file: `${file}.txt`, text: `Mind the ${file}.\n` }] });
  const model = await startScriptedModel((body) =>
    roleOf(body) === "miner" ? diagnose(body) : creating(files.shift()),
  );
  onTestFinished(model.close);
  const rig = await auditRig({
    config: { model: { name: "scripted", baseUrl: model.baseUrl }, proposer: { patches: 1 } },
    cases: suiteOf(12, 10),
    play: (has) => has("good"),
  });
  const { trials } = rig.project.store;
  const { put } = trials;
  const ran = [];
  trials.put = (trial, trace) => {
    ran.push(trial.id);
    return put(trial, { ...trace, stderr: noise(3000) });
  };
  return { ...rig, ran };
}
