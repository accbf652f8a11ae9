import { realpathSync } from "node:fs";
import { join, posix } from "node:path";
import { onTestFinished } from "vitest";
import { readSources } from "../../activities/suite.ts";
import { openProject } from "../../adapters/project.ts";
import { RULE } from "../../core/evidence.ts";
import { changeLines } from "../../core/patch/changes.ts";
import { deliveredOf } from "../../core/state.ts";
import { apply } from "../../service/deliver.ts";
import { openPullRequest } from "../../service/pr/open.ts";
import { syncAndTell } from "../../service/sync.ts";
import { folderWith } from "./folder-with.ts";
import { isolate, makeTeam } from "./team.ts";
import { treeOf } from "./text-trees.ts";

export const PROMPT = "You route tickets.\n\nAnswer with one word.\n\nBe brief.\n\nNever guess.\n";
export const HELD_OUT = { id: "hx-71", input: "where did my blue parcel go", split: "holdout", hash: "h" };
const score = (value) => ({ split: "holdout", score: value, cases: 20, interval: [value - 0.2, value + 0.1] });

/**
 * A project in a team's repository, used through the service. `promote` writes the decisions of a winning cycle
 * straight into the ledger, which saves the ten seconds of running one; test/e2e/pr.test.ts runs a real one.
 */
export async function makeRig({ at = ".", path = "agent", files = {}, gitConfig = {} } = {}) {
  isolate();
  const inRepository = (name) => posix.join(at, path, name);
  const harness = Object.entries({ "prompt.md": PROMPT, "run.sh": "cat prompt.md\n", ...files });
  const config = `harness: {path: "${path}", command: sh run.sh}\nevals: {cases: cases.csv}\n`;
  const dir = folderWith({
    [join(at, "ratchet.yaml")]: config,
    [join(at, "cases.csv")]: "input,expected\nhello,other\n",
    ...Object.fromEntries(harness.map(([name, text]) => [inRepository(name), text])),
  });
  const team = await makeTeam(realpathSync(dir), gitConfig);
  const setEnv = (changes = {}) => {
    const lines = Object.entries({ ...team.github.env, ...changes }).map(([name, value]) => `${name}=${value}\n`);
    team.write({ [join(at, ".env")]: lines.join("") });
  };
  setEnv();
  const project = await openProject(join(team.dir, at, "ratchet.yaml"));
  onTestFinished(() => project.close());
  const { ledger, blobs } = project.store;
  const said = [];
  const say = (line) => said.push(line);
  const record = async (...events) => ledger.decide(`test:${(await ledger.state()).revision}`, () => events);

  async function sync() {
    const state = await syncAndTell(project, await readSources(project), say);
    return { live: state.live.name, delivered: deliveredOf(state)?.name, versions: state.versions.size };
  }

  /** Each patch is `{title, files}`, where null removes a file. */
  async function promote(patches, { replay = false, weakness, version = {} } = {}) {
    const state = await ledger.state();
    const cycle = `c${state.cycles.size + 1}`;
    const snapshot = await blobs.putJson({ cases: [HELD_OUT] });
    const found = { id: "w1", cycle, component: "context", blame: "harness", evidence: [], ...weakness };
    const events = [{ type: "cycle-started", cycle: { id: cycle, request: { kind: "run" }, snapshot, replay } }];
    if (weakness) events.push({ type: "weaknesses-found", cycle, weaknesses: [found], shown: [] });
    const ids = patches.map((_, index) => `p${state.patches.size + index + 1}`);
    let tree = state.live.tree;
    for (const [index, { files, ...rest }] of patches.entries()) {
      const [base, before] = [tree, await blobs.getTree(tree)];
      const after = new Map([...new Map([...before, ...treeOf(files)])].filter(([, file]) => file));
      tree = await blobs.putTree(after);
      const origin = { id: ids[index], cycle, source: "model", weakness: weakness && "w1", shown: [] };
      events.push({
        type: "patch-proposed",
        patch: { ...origin, ...rest, base, tree, lines: changeLines(before, after) },
      });
    }
    const number = state.tests.length + 1;
    const parent = state.live.name;
    const test = { number, rule: RULE, alpha: 0.05, alphaSpent: 0.05, seed: "gate:1", cycle, live: parent };
    const verdict = { passed: true, evidence: 24.5, differences: [1, 1], before: score(0.4), after: score(0.8) };
    const made = { name: `v${state.versions.size + 1}`, tree, origin: "cycle", parent, patches: ids, test: number };
    const spend = { usd: 1.25, trials: 120, inputTokens: 900, outputTokens: 100, ms: 60_000 };
    await record(
      ...events,
      { type: "test-opened", test: { ...test, patches: ids, replay } },
      { type: "test-closed", cycle, test: number, verdict },
      { type: "version-made", version: { ...made, ...version } },
      { type: "cycle-ended", cycle, end: { outcome: "promoted", reason: "", spend } },
    );
  }

  await sync();
  return {
    ...team,
    project,
    config,
    said,
    setEnv,
    record,
    sync,
    promote,
    inRepository,
    rollback: (to, message) => record({ type: "rolled-back", to, message }),
    pr: (options = {}) => openPullRequest(project, options, say),
    apply: (options) => apply(project, say, options),
    liveText: async (name) => `${(await blobs.getTree((await ledger.state()).live.tree)).get(name)?.content}`,
  };
}

export const ONE = PROMPT.replace("with one word", "with the name of exactly one queue");
export const TWO = ONE.replace("Never guess.", "When no queue fits, say other.");
export const P1 = { title: "Ask for a queue", files: { "prompt.md": ONE } };
export const P2 = { title: "Give a way out", files: { "prompt.md": TWO } };
