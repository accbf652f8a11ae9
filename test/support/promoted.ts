import { onTestFinished } from "vitest";
import { readSources } from "../../activities/suite.ts";
import { openProject } from "../../adapters/project.ts";
import { changeLines } from "../../core/patch/changes.ts";
import { syncAndTell } from "../../service/sync.ts";
import { treeOf } from "./text-trees.ts";

/** Opens a test project in this process, with one version for each of `patches`, written straight into the ledger. */
export async function withPromoted(folder, patches = []) {
  const project = await openProject(folder.path("ratchet.yaml"));
  onTestFinished(() => project.close());
  const { ledger, blobs } = project.store;
  const said = [];
  const observer = { say: (line) => said.push(line), progress() {}, signal: new AbortController().signal };
  const record = async (...events) => ledger.decide(`test:${(await ledger.state()).revision}`, () => events);

  /** A patch is the files that it writes. */
  async function promote(files) {
    const state = await ledger.state();
    const [id, cycle, base] = [`p${state.patches.size + 1}`, `c${state.cycles.size + 1}`, state.live.tree];
    const before = await blobs.getTree(base);
    const after = new Map([...before, ...treeOf(files)]);
    const tree = await blobs.putTree(after);
    const title = `Change ${Object.keys(files).join(", ")}`;
    const patch = { id, cycle, title, source: "submit", base, tree, lines: changeLines(before, after), shown: [] };
    const version = { name: `v${state.versions.size + 1}`, tree, origin: "forced", parent: state.live.name };
    const spend = { usd: 1.25, trials: 120, inputTokens: 900, outputTokens: 100, ms: 60_000 };
    await record(
      { type: "cycle-started", cycle: { id: cycle, request: { kind: "run" }, snapshot: "", replay: false } },
      { type: "patch-proposed", patch },
      { type: "version-made", version: { ...version, patches: [id] } },
      { type: "cycle-ended", cycle, end: { outcome: "promoted", reason: "", spend } },
    );
  }

  await syncAndTell(project, await readSources(project), observer.say);
  for (const files of patches) await promote(files);
  return {
    project,
    said,
    record,
    promote,
    state: () => ledger.state(),
    /** Calls a service, such as `evaluate`. */
    call: (service, options = {}, watcher = {}) => service(project, options, { ...observer, ...watcher }),
  };
}
