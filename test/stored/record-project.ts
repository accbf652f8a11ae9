import { execFileSync } from "node:child_process";
import { expect, test } from "vitest";
import { takeSnapshot } from "../../activities/snapshot.ts";
import { packageVersion } from "../../adapters/package.ts";
import { MIGRATIONS } from "../../adapters/store/migrations.ts";
import { gc } from "../../service/gc.ts";
import { withProject } from "../../service/project.ts";
import { csv, tickets } from "../support/project.ts";
import { appending, makeModelProject } from "../support/scripted-agent.ts";
import { chat, jsonl, otlp } from "../support/trace-import.ts";
import { DAY } from "../support/upkeep-rig.ts";
import { keep } from "./records.ts";

/** The log and Temporal's file name this machine, and hold nothing that lasts. */
const KEPT = [
  "ratchet.yaml",
  "cases.csv",
  "agent",
  "answers.json",
  ...[".gitignore", "store.db", "harness.git", "verified-head"].map((name) => `.ratchet/${name}`),
];

/** One holdout ticket is about a refund, which is too few to prove the last patch, so that stays staged. */
const splitOf = (n) => (n < 24 ? "train" : n > 28 && n % 4 === 3 ? "sealed" : "holdout");

test("records a project with every kind of record, and what the commands say of it", async () => {
  const project = await makeModelProject({
    replies: [appending("Be brief."), appending("Also know invoice and password.")],
    config: { hooks: { onPromote: "true" }, model: { price: { input: 1, output: 2 } } },
    files: {
      "cases.csv": csv(tickets(44).map((row, n) => ({ ...row, split: splitOf(n) }))),
      "chats.jsonl": jsonl(chat(1, { feedback: "thumbs_down" }), chat(2)),
      "spans.jsonl": jsonl(otlp("a1", 0, "Where is it?", "On its way."), otlp("a1", 1, "When?", "Soon.")),
    },
  });
  const { json } = project;
  const prompt = () => project.read("agent/prompt.txt");
  await json("traces", "import", "chats.jsonl", "spans.jsonl");
  expect((await json("run")).live).toBe("v2");
  await json("promote", "p1", "--force", "-m", "Worth a try.");
  await json("rollback", "--patch", "p1", "-m", "It was not.");
  await json("rollback", "v2");
  await json("apply");
  project.write("agent/notes.txt", "Written by hand.\n");
  await json("submit", project.diffFile(".hidden", "", "No patch may add this.\n"));
  await json("submit", project.diffFile("prompt.txt", prompt(), `${prompt()}Also know refund.\n`));
  await json("mine");
  await json("eval");
  await json("schedule", "set", "0 2 * * *");
  await withProject(project.path("ratchet.yaml"), (opened) => gc(opened, { keep: "30d" }, Date.now() + 40 * DAY));
  await json("traces", "import", "spans.jsonl");

  const [patches, versions, traces] = [await json("patches"), await json("versions"), await json("traces", "triage")];
  expect(new Set(patches.map(({ status }) => status)), JSON.stringify(patches)).toEqual(
    new Set(["rolled-back", "promoted", "rejected", "staged"]),
  );
  expect(versions.map(({ origin }) => origin)).toEqual(["initial", "cycle", "forced", "revert", "edit"]);
  const [whole, pruned] = ["not like", "like"].map(
    (is) => project.query(`select trial from traces where trace ${is} '{"pruned"%' limit 1`)[0].trial,
  );
  const ids = ["v2", "p2", patches.at(-1).id, "c1", "w1", whole, pruned, ...traces.map(({ id }) => id)];
  const reads = [];
  for (const [command, options, ...args] of [
    ...["verify", "versions", "patches", "cycles", "weaknesses", "cases list", "traces triage"].map((command) => [
      command,
      {},
    ]),
    ["diff", { from: "v1" }, "v1"],
    ...ids.map((id) => ["show", { id }, id]),
  ])
    reads.push({ command, options, answer: await json(...command.split(" "), ...args) });
  // The rest of these answers depends on the day.
  const [{ live, staged }, { cron, timezone, paused }] = [
    await json("status"),
    (await json("schedule", "show")).schedule,
  ];
  reads.push({ command: "status", options: {}, answer: { live, staged } });
  reads.push({ command: "schedule show", options: {}, answer: { schedule: { cron, timezone, paused } } });

  const { score, trials, cached } = await json("eval");
  const { suite } = await withProject(project.path("ratchet.yaml"), takeSnapshot);
  const tables = project.query("select name from sqlite_master where type = 'table'");
  const rows = Object.fromEntries(
    tables.map(({ name }) => [name, project.query(`select count(*) as n from ${name}`)[0].n]),
  );
  project.write("answers.json", JSON.stringify({ rows, reads, suite, eval: { score, trials, cached } }));

  project.query("pragma wal_checkpoint(truncate)");
  const anonymous = ["--owner=0", "--group=0", "--numeric-owner", "--exclude=*.sample"];
  const archive = execFileSync("tar", ["-c", ...anonymous, ...KEPT], { cwd: project.dir, maxBuffer: 2 ** 26 });
  keep(archive, "projects", `${packageVersion()}-format-${MIGRATIONS.length}.tar.gz`);
});
