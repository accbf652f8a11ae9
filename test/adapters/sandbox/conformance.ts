import { spawn } from "node:child_process";
import { once } from "node:events";
import * as fs from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { openSandbox } from "../../../adapters/sandbox/open.ts";
import type { Sandbox, SandboxRun } from "../../../adapters/sandbox/sandbox.ts";
import {
  BUILT_OPEN,
  daemon,
  gatewayPort,
  gone,
  type Kind,
  open,
  optionsOf,
  privateTmp,
  root,
  runOf,
  sleeper,
  started,
  stubEnv,
  treeOf,
} from "./rig.ts";

/** What every sandbox does. */
export function conformance(kind: Kind): void {
  let sandbox: Sandbox;
  const run = (command: string, rest?: Partial<SandboxRun>) => sandbox.run(runOf(command, rest));

  beforeAll(async () => {
    sandbox = await openSandbox(kind, optionsOf());
  });
  afterAll(() => sandbox.close());

  test("gives a harness its files, input, task and variables", async () => {
    const tree = treeOf({ "bin/go": '#!/bin/sh\ncat "a b/ü.txt" - "$RATCHET_TASK_FILE"; echo "$X"', "a b/ü.txt": "1" });
    const result = await run('bin/go && test ! -x "a b/ü.txt"', { tree, stdin: "2", task: "3", env: { X: "$(4) '" } });
    expect(result).toMatchObject({ ending: "exited", exitCode: 0, stdout: "123$(4) '\n", stderr: "" });
  });

  test("lets a harness open /dev/stdin, /dev/stdout and /dev/stderr", async () => {
    const result = await run("cat /dev/stdin >/dev/stdout; echo a >/dev/stderr; echo b >/dev/stderr", { stdin: "x" });
    expect(result).toMatchObject({ stdout: "x", stderr: "a\nb\n" });
  });

  test.each([
    ["exit 1", 1],
    ["no-such-program", 127],
    ["kill -TERM $$", 143],
    ["kill -KILL $$", 137],
  ])("reports `%s` as exit code %i", async (command, exitCode) => {
    expect(await run(command)).toMatchObject({ ending: "exited", exitCode });
  });

  test.each(["./quit", "exec ./quit", "A=1 command exec ./quit", ". ./quit", "a='; '; eval exec ./quit"])(
    "lets a harness that is started by `%s` signal itself",
    async (command) => {
      const tree = treeOf({ quit: "#!/bin/sh\nkill -TERM $$; echo survived" });
      expect(await run(command, { tree })).toMatchObject({ ending: "exited", exitCode: 143, stdout: "" });
    },
  );

  test.each(["if", "done now", "echo ("])("blames the syntax error in `%s` on the harness", async (command) => {
    expect(await run(command)).toMatchObject({ ending: "exited", exitCode: 2 });
  });

  test("inherits no variable", async () => {
    stubEnv("PARENT_SECRET", "hunter2");
    expect((await run("env")).stdout).not.toContain("hunter2");
  });

  test("reaches the gateway from parallel runs, each with its own files and output", async () => {
    const url = `http://127.0.0.1:${gatewayPort}`;
    const post =
      kind === "docker"
        ? `wget -qO- --post-file body ${url}`
        : `node -e 'fetch("${url}", { method: "POST", body: fs.readFileSync("body") }).then((reply) => reply.text()).then((text) => process.stdout.write(text))'`;
    const bodies = [..."abc"].map((id) => id.repeat(3e5));
    const results = await Promise.all(bodies.map((stdin) => run(`cat >> body; ${post}`, { stdin })));
    expect(results.map((result) => result.stdout)).toEqual(bodies);
  });

  test("kills a harness that fills the memory, and lets a modest one be", async () => {
    const limited = await open(kind, { memory: 16 * 2 ** 20 });
    // The hoard is a child's, so that the whole tree has to be counted.
    const hoard = (bytes: number, then: string) =>
      `(x=$(head -c ${bytes} /dev/zero | tr '\\0' x); ${then}; echo \${#x}); exit $?`;
    const full = await limited(hoard(3e7, sleeper()));
    expect(full).toMatchObject({ ending: "out-of-memory", exitCode: 137, stdout: "" });
    expect(full.stderr).toMatch(/more than 16 MB of memory \(sandbox.memory\)/);
    expect(await limited(hoard(1e5, "sleep 0.3"))).toMatchObject({ ending: "exited", stdout: "100000\n" });
  });

  test("keeps nothing from one run to the next", async () => {
    const command = 'find . "$HOME" "$TMPDIR" -type f; touch a "$HOME/b" "$TMPDIR/c"';
    expect(await run(command)).toMatchObject({ exitCode: 0, stdout: "" });
    expect(await run(command)).toMatchObject({ exitCode: 0, stdout: "" });
  });

  test("talks with a harness line by line, and keeps what it said", async () => {
    const result = await run("while read -r n; do echo $((n * 2)); done; cat /dev/stdin; echo end", {
      stdin: "1\n",
      talk: ({ stdin, stdout }) =>
        createInterface(stdout).on("line", (line) => (Number(line) < 8 ? stdin.write(`${line}\n`) : stdin.end())),
    });
    expect(result).toMatchObject({ ending: "exited", exitCode: 0, stdout: "2\n4\n8\nend\n" });
    expect((await run("yes", { talk: ({ stdin }) => stdin.write("x".repeat(1e6)) })).ending).toBe("flooded");
  });

  test("lends the files that a harness left, with no link that leads out", async () => {
    const command = `mkdir d; echo kept > d/a; ln -s "$PWD/d/a" in; ln -s ${root} out; ln -s .. up; mkfifo fifo; chmod 0 d/a d`;
    const seen: string[] = [];
    await run(command, {
      afterwards: async (dir) => void seen.push(...fs.readdirSync(dir), fs.readFileSync(join(dir, "in"), "utf8")),
    });
    expect(seen).toEqual(["d", "in", "kept\n"]);
  });

  test("does not mind a harness that never reads its input", async () => {
    expect((await run("echo done", { stdin: "x".repeat(5e6) })).stdout).toBe("done\n");
  });

  test("kills the whole process tree on a time-out", async () => {
    const sleep = sleeper();
    const result = await run(`trap '' TERM; ${sleep} & ${daemon(sleep)}; ${sleep}`, { timeoutMs: 500 });
    expect(result).toMatchObject({ ending: "timed-out", exitCode: 137 });
    await gone(sleep);
  });

  test("takes a time limit of months", async () => {
    expect((await run("sleep 0.1", { timeoutMs: 2 ** 33 })).ending).toBe("exited");
  });

  test("kills the whole process tree on an abort, and rejects with its reason", async () => {
    const [sleep, controller, reason] = [sleeper(), new AbortController(), new Error("stop")];
    const outcome = run(`${sleep} & ${daemon(sleep)}; ${sleep}`, { signal: controller.signal }).catch((error) => error);
    await started(sleep, 3);
    controller.abort(reason);
    expect(await outcome).toBe(reason);
    await gone(sleep);
    await expect(run("true", { signal: controller.signal })).rejects.toBe(reason);
  });

  test("leaves no process when aborted at any point of its start", async () => {
    const sleep = sleeper();
    for (let ms = 0; ms < (kind === "docker" ? 400 : 40); ms += kind === "docker" ? 80 : 1) {
      await expect(run(sleep, { signal: AbortSignal.timeout(ms) })).rejects.toMatchObject({ name: "TimeoutError" });
    }
    await gone(sleep);
  });

  test("ends when the harness exits, and kills what it left running", async () => {
    const sleep = sleeper();
    const result = await run(`${sleep} & ${daemon(sleep)}; sleep 0.2; echo answer`);
    expect(result).toMatchObject({ ending: "exited", exitCode: 0, stdout: "answer\n" });
    await gone(sleep);
  });

  test("takes 8 MB of output, and kills a harness that prints more", async () => {
    const limit = 8 * 2 ** 20;
    const [full, flood] = [await run(`yes | head -c ${limit}`), await run("yes")];
    expect([full.ending, full.stdout.length]).toEqual(["exited", limit]);
    expect([flood.ending, flood.stdout.length]).toEqual(["flooded", limit]);
    expect((await run("echo next")).stdout).toBe("next\n");
  });

  test("keeps the last 16 KB of stderr, with the same paths in every run", async () => {
    const { stderr } = await run('yes | head -c 1000000 >&2; echo "$PWD/agent.py $RATCHET_TASK_FILE" >&2');
    expect(stderr).toHaveLength(16 * 1024);
    expect(stderr).toMatch(/y\n\/harness\/agent.py \/task.json\n$/);
  });

  test("rejects a path that leaves the tree, and a variable that cannot be set", async () => {
    await expect(run("true", { tree: treeOf({ "../out": "" }) })).rejects.toThrow(/not a plain relative path/);
    await expect(run("true", { env: { X: "a\0b" } })).rejects.toThrow(/"X" cannot be set/);
  });

  test("leaves no process and no file once closed, not even read-only folders", async () => {
    const [tmp, sleep] = [privateTmp(), sleeper()];
    const own = await openSandbox(kind, optionsOf());
    const outcome = own.run(runOf(`mkdir -p a/b; touch a/b/c; chmod 0 a/b a .; ${sleep}`)).catch((error) => error);
    await started(sleep, 1);
    await own.close();
    expect((await outcome).message).toMatch(/closed/);
    expect(fs.readdirSync(tmp)).toEqual([]);
    await gone(sleep);
    await expect(own.run(runOf("true"))).rejects.toThrow(/closed/);
  });

  test("dies with an owner that is killed, whose scratch folders the next sandbox sweeps", async () => {
    const [tmp, sleep] = [privateTmp(), sleeper()];
    const code = `import { openSandbox } from ${JSON.stringify(BUILT_OPEN)};
      const sandbox = await openSandbox("${kind}", ${JSON.stringify(optionsOf())});
      await sandbox.run({ ...${JSON.stringify(runOf(`${sleep} & ${daemon(sleep)}; ${sleep}`))}, tree: new Map() });`;
    const owner = spawn(process.execPath, ["--input-type=module", "-e", code], { stdio: "inherit" });
    onTestFinished(() => void owner.kill("SIGKILL"));
    await started(sleep, 3);
    const sweep = async () => (await openSandbox(kind, optionsOf())).close();
    const inUse = fs.readdirSync(tmp);
    await sweep();
    expect(fs.readdirSync(tmp)).toEqual(inUse);

    owner.kill("SIGKILL");
    await once(owner, "exit");
    await gone(sleep);
    await sweep();
    expect(fs.readdirSync(tmp)).toEqual([]);
  });
}
