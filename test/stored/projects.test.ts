import { execFileSync } from "node:child_process";
import { expect, onTestFinished, test } from "vitest";
import { takeSnapshot } from "../../activities/snapshot.ts";
import { openProject } from "../../service/library/index.ts";
import { withProject } from "../../service/project.ts";
import { makeProject } from "../support/project.ts";
import { storedAt, storedIn } from "./records.ts";

const stored = storedIn("projects", ".tar.gz");

test.each(stored)(
  "the project of %s opens whole, gives its answers, runs no trial again and rolls back",
  async (name) => {
    const folder = makeProject({ files: { "agent/rules.txt": null } });
    execFileSync("tar", ["-xzf", storedAt("projects", `${name}.tar.gz`)], { cwd: folder.dir });
    const { rows, reads, suite, eval: scored } = JSON.parse(folder.read("answers.json"));
    const config = folder.path("ratchet.yaml");
    const project = await openProject({ config });
    onTestFinished(project.close);

    const count = (table) => folder.query(`select count(*) as n from ${table}`)[0].n;
    for (const [table, before] of Object.entries(rows)) expect(count(table), table).toBeGreaterThanOrEqual(before);
    // An answer may gain fields.
    for (const { command, options, answer } of reads) {
      const now = await command.split(" ").reduce((on, word) => on[word], project)(options);
      expect(JSON.parse(JSON.stringify(now)), `${command} ${JSON.stringify(options)}`).toMatchObject(answer);
    }
    expect(reads[0]).toMatchObject({ command: "verify", answer: { ok: true } });

    // With other keys for its trials, `eval` would call the address that the scripted model had.
    expect((await withProject(config, takeSnapshot)).suite).toBe(suite);
    expect(await folder.json("eval")).toMatchObject({ ...scored, cached: scored.trials, spend: { trials: 0 } });
    expect(await folder.json("rollback", "v1")).toMatchObject({ live: "v1" });
    await project.gc({ keepSize: "1KB" });
    expect(await project.verify()).toMatchObject({ problems: [], trials: rows.trials });
  },
);
