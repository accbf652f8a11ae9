import { execFileSync, spawn } from "node:child_process";
import { randomInt } from "node:crypto";
import { once } from "node:events";
import * as fs from "node:fs";
import type { Socket } from "node:net";
import { dirname, join } from "node:path";
import { describe, expect, test, vi } from "vitest";
import { resolveSandbox } from "../../adapters/sandbox/open.ts";
import { withScratch } from "../../adapters/sandbox/scratch.ts";
import { runShell, shellRunner, singleQuoted } from "../../adapters/sandbox/shell.ts";
import { conformance } from "./sandbox/conformance.ts";
import { isolation } from "./sandbox/isolation.ts";
import {
  BUILT_OPEN,
  daemon,
  dial,
  folderOf,
  gatewayPort,
  gone,
  greeter,
  hostKinds,
  linux,
  open,
  privateTmp,
  root,
  runOf,
  sleeper,
  started,
  stubEnv,
  treeOf,
} from "./sandbox/rig.ts";
import { setupConformance } from "./sandbox/setup.ts";

describe.each(hostKinds)("the %s sandbox", (kind) => {
  conformance(kind);
  setupConformance(kind);

  test("runs the user's own Python and Node", async () => {
    const tree = treeOf({
      "agent.py": "import json, ssl, sys, getpass; getpass.getuser(); print(sys.version)",
      "agent.mjs": "console.log(process.version)",
    });
    const run = await open(kind);
    const python = execFileSync("python3", ["-c", "import sys; print(sys.version)"], { encoding: "utf8" });
    expect((await run("python3 agent.py && node agent.mjs", { tree })).stdout).toBe(`${python}${process.version}\n`);
  });

  test("leaves no process when its owner is killed while runs are starting", async () => {
    privateTmp();
    // The port is never called. It tells this test's namespaces from others in the process list.
    const [sleep, module, port] = [sleeper(), BUILT_OPEN, randomInt(20_000, 30_000)];
    for (let ms = 0; ms < 300; ms += 30) {
      const code = `import { openSandbox } from ${JSON.stringify(module)};
        const sandbox = await openSandbox("${kind}", { gatewayPort: ${port}, hidden: [] });
        const again = () => sandbox.run({ ...${JSON.stringify(runOf(sleep, { timeoutMs: 5 }))}, tree: new Map() }).then(again);
        [1, 2, 3, 4].forEach(again);
        setTimeout(() => process.kill(process.pid, "SIGKILL"), ${ms});`;
      const owner = spawn(process.execPath, ["--input-type=module", "-e", code], { stdio: "inherit" });
      expect(await once(owner, "exit")).toEqual([null, "SIGKILL"]);
    }
    await gone(sleep);
    await gone(`"port":${port}`);
  });
});

describe.runIf(linux)("bubblewrap's isolation", () => {
  isolation("bubblewrap");

  test("counts the files in its in-memory folders towards the memory", async () => {
    const run = await open("bubblewrap", { memory: 32 * 2 ** 20 });
    expect((await run(`head -c 50000000 /dev/zero > /tmp/big; ${sleeper()}`)).ending).toBe("out-of-memory");
  });

  /** Makes files under a new folder, which stands in for the home folder. */
  function home(files: Record<string, string>, ...path: string[]): string {
    const folder = folderOf(files);
    stubEnv("HOME", folder);
    stubEnv("PATH", [...path.map((entry) => join(folder, entry)), process.env.PATH].join(":"));
    return folder;
  }
  const printing = (text: string) => `#!/bin/sh\necho ${text}\n`;

  test("shows the interpreters in the home folder and nothing else of it", async () => {
    const files = {
      ".ssh/key": "secret",
      ".local/share/keyring": "secret",
      ".local/bin/notes": "secret",
      ".local/bin/deno": printing("deno"),
      ".cargo/bin/tool": "secret",
      "conda/.condarc": "secret",
      "conda/bin/ruby": printing("ruby"),
      "bin/php": printing("php"),
    };
    const folder = home(files, ".local/bin", ".cargo/bin", "conda/bin", "bin");
    const { stdout } = await (await open("bubblewrap"))(`deno; ruby; php; grep -rl secret ${folder}`);
    expect(stdout).toBe("deno\nruby\nphp\n");
  });

  test("runs a venv's Python with its packages", async () => {
    const folder = home({}, "venv/bin");
    execFileSync("python3", ["-m", "venv", "--without-pip", join(folder, "venv")]);
    const site = execFileSync("python3", ["-c", "import site; print(site.getsitepackages()[0], end='')"]);
    fs.writeFileSync(join(String(site), "installed.py"), "print('imported')");
    expect((await (await open("bubblewrap"))("python3 -c 'import installed'")).stdout).toBe("imported\n");
  });

  test("goes past pyenv's shims, unless the harness picks its own Python", async () => {
    const files = {
      ".pyenv/libexec/pyenv": "",
      ".pyenv/shims/python3": '#!/bin/sh\n[ -n "$1" ] && echo "$HOME/.pyenv/versions/3/bin/python3" || echo shim',
      ".pyenv/versions/3/bin/python3": printing("direct"),
    };
    home(files, ".pyenv/shims");
    const run = await open("bubblewrap");
    expect((await run("python3")).stdout).toBe("direct\n");
    expect((await run("python3", { tree: treeOf({ ".python-version": "3" }) })).stdout).toBe("shim\n");
  });

  test("hides a project wherever it lies, and drops its PATH entries", async () => {
    const files = {
      "tool/bin/ruby": printing("ruby"),
      "tool/share/project/cases.csv": "secret",
      "project/cases.csv": "secret",
      "project/.venv/bin/python3": printing("secret"),
      "project/node_modules/.bin/tool": printing("secret"),
    };
    const folder = home(files, "tool/bin", "project/.venv/bin", "project/node_modules/.bin");
    fs.symlinkSync(join(folder, "tool/share/project"), join(folder, "link"));
    const notify = vi.fn();
    const run = await open("bubblewrap", {
      hidden: [join(folder, "project"), join(folder, "link"), "/usr/share"],
      notify,
    });
    expect((await run(`ruby; grep -rl secret ${folder}; ls -A /usr/share`)).stdout).toBe("ruby\n");
    expect((await run("env")).stdout).not.toContain("project");
    expect(notify).toHaveBeenCalledExactlyOnceWith(expect.stringContaining("project/.venv/bin"));
  });

  test("refuses a project that it cannot hide", async () => {
    await expect(open("auto", { hidden: ["/"] })).rejects.toThrow(/folder of its own/);
  });

  test("has no capabilities, no writable system file and no secret of /etc", async () => {
    const paths = "/ /usr /usr/bin /etc /etc/passwd /dev /task.json /proc/sys/kernel/core_pattern";
    const command = `grep CapEff /proc/self/status; for p in ${paths}; do test -w $p && echo $p; done; ls /etc/shadow`;
    expect((await (await open("bubblewrap"))(command)).stdout).toMatch(/^CapEff:\s+0+\n$/);
  });

  test("shows none of the host's processes, environment or descriptors", async () => {
    stubEnv("PARENT_SECRET", "hunter2");
    const run = await open("bubblewrap");
    expect((await run("cat /proc/*/environ")).stdout).not.toContain("hunter2");
    expect((await run("echo /proc/[0-9]*")).stdout).toBe("/proc/1 /proc/2\n");
    expect((await run("readlink /proc/self/fd/[3-9] /proc/1/fd/[3-9] /proc/1/fd/??* /proc/$$/fd/??*")).stdout).toMatch(
      /^(\/dev\/null\n)*$/,
    );
  });

  test("lets a run leave nothing for the next, in any place that the two share", async () => {
    const run = await open("bubblewrap", { hidden: ["/usr/share"] });
    const places = "/ /dev /dev/shm /dev/pts /etc /home /usr/share /tmp /harness /home/harness";
    const look = `stat -c '%n %a' ${places} /dev/pts/ptmx /task.json; ls -A ${places}; cat /task.json`;
    const before = await run(look);
    await run(`for p in ${places}; do touch $p/left; chmod 500 $p; done; chmod 0 /dev/pts/ptmx /task.json`, {
      task: "a longer task than the next",
    });
    expect(await run(look)).toMatchObject({ exitCode: 0, stdout: before.stdout });
  });

  test("gives a run its owner's id, a terminal and shared memory", async () => {
    const script = "import os, multiprocessing; multiprocessing.Lock(); print(os.getuid(), os.isatty(os.openpty()[1]))";
    const run = await open("bubblewrap");
    expect((await run(`python3 -c '${script}'`)).stdout).toBe(`${process.getuid?.()} True\n`);
  });

  test("invariant 9: hands a command and a variable through as they are, and refuses a NUL", async () => {
    const witness = join(folderOf({}), "ran");
    const text = `'; touch ${witness}; '\n$(touch ${witness}) \\0 %s \u0081ü😀\nended 0\n`;
    const run = await open("bubblewrap");
    const { stdout } = await run(`printf %s "$X" ${singleQuoted(text)}`, { env: { X: text } });
    expect([stdout, fs.existsSync(witness)]).toEqual([text + text, false]);
    await expect(run("echo a\0b")).rejects.toThrow(/NUL/);
  });

  test("hands over variables of any size, also more than a pipe holds", async () => {
    const run = await open("bubblewrap");
    for (const size of [2000, 4096, 100_000, 1])
      expect((await run("printenv X", { env: { X: "x".repeat(size) } })).stdout).toBe(`${"x".repeat(size)}\n`);
  });

  test("shows a folder that was installed anew since the last run", async () => {
    const folder = home({ "tool/bin/ruby": printing("old") }, "tool/bin");
    const harnessDir = join(folderOf({ ".git": "", "agent/main": "", "node_modules/a": "old" }), "agent");
    const run = await open("bubblewrap", { harnessDir });
    expect((await run("ruby; cat /node_modules/a")).stdout).toBe("old\nold");
    for (const [dir, name, text] of [
      [join(folder, "tool/bin"), "ruby", printing("new")],
      [join(harnessDir, "../node_modules"), "a", "new"],
    ] as const) {
      fs.rmSync(dir, { recursive: true });
      fs.mkdirSync(dir);
      fs.writeFileSync(join(dir, name), text, { mode: 0o755 });
    }
    expect((await run("ruby; cat /node_modules/a")).stdout).toBe("new\nnew");
  });

  test.each([
    ["bubblewrap", 3],
    ["the shell that started it", 4],
  ])("invariant 5: rejects when %s is killed from outside, and runs the next", async (_what, generations) => {
    const [run, sleep] = [await open("bubblewrap"), sleeper()];
    const outcome = run(`${sleep}; :`).catch((error) => error);
    await started(sleep, 1);
    let pid = execFileSync("pgrep", ["-xf", sleep], { encoding: "utf8" }).trim();
    for (let n = 0; n < generations; n++) pid = String(execFileSync("ps", ["-o", "ppid=", "-p", pid])).trim();
    process.kill(Number(pid), "SIGKILL");
    expect((await outcome).message).toMatch(/killed from outside/);
    await gone(sleep);
    expect((await run("echo next")).stdout).toBe("next\n");
  });

  test("hands over the gateway's connections and no others, and ends them with the run", async () => {
    const [other, taken] = [await greeter("other"), [] as Socket[]];
    const run = await open("bubblewrap", {
      allowHosts: [{ host: "127.0.0.1", port: other.port }],
      // It neither reads nor ends them, so only the sandbox can.
      toGateway: (socket) => taken.push(socket) && socket.write("gateway\n"),
    });
    const ask = `bash -c 'head -n 1 </dev/tcp/127.0.0.1/${gatewayPort}'`;
    expect((await run(`${ask}; ${dial("bubblewrap", "127.0.0.1", other.port)}`)).stdout).toBe("gateway\nother\n");
    expect(taken.map(({ destroyed }) => destroyed)).toEqual([true]);
  });

  test("frees a port that a run served on for the next run", async () => {
    const tree = treeOf({
      "serve.py": `import socket
server = socket.socket(); server.bind(("127.0.0.1", 8000)); server.listen()
client = socket.create_connection(("127.0.0.1", 8000)); server.accept()[0].close(); client.close()`,
    });
    const run = await open("bubblewrap");
    expect(await run("python3 serve.py", { tree })).toMatchObject({ exitCode: 0, stderr: "" });
    expect(await run("python3 serve.py", { tree })).toMatchObject({ exitCode: 0, stderr: "" });
  });

  test("rejects when the sandbox cannot start, rather than blame the harness", async () => {
    const folder = home({ "tool/bin/ruby": printing("ruby") }, "tool/bin");
    const run = await open("bubblewrap");
    fs.rmSync(join(folder, "tool"), { recursive: true });
    await expect(run("true")).rejects.toThrow(/did not start \(bwrap: /);
  });

  test("is what `auto` picks, and where it does not work `auto` stops and names the choices", async () => {
    expect(await resolveSandbox("auto")).toBe("bubblewrap");
    home({ "bin/bwrap": "#!/bin/sh\necho 'bwrap: No permissions to create a new namespace' >&2; exit 1" }, "bin");
    stubEnv("DOCKER_HOST", `unix://${root}/no-engine.sock`);
    await expect(resolveSandbox("auto")).rejects.toThrow(
      /^[^\n]*No permissions.*No Docker engine answers.*Install.*`sandbox: process`[^\n]*$/,
    );
    expect(await resolveSandbox("process")).toBe("process");
  });
});

describe("a shell command", () => {
  const shell = { env: { PATH: process.env.PATH, X: "x" }, stdin: "in", timeoutMs: 120_000 };

  test("edits a scratch copy, which is then removed with what the command left running", async () => {
    const sleep = sleeper();
    const used = await withScratch(treeOf({ "a/prompt.txt": "old " }), async (cwd) => {
      await runShell({ ...shell, cwd, command: `${sleep} & cat >> a/prompt.txt; echo $X >> a/prompt.txt` });
      expect(fs.readFileSync(join(cwd, "a/prompt.txt"), "utf8")).toBe("old inx\n");
      return cwd;
    });
    expect(fs.existsSync(dirname(used))).toBe(false);
    await gone(sleep);
  });

  test("that shares a runner ends only its own daemons, outlasts the close, and leaves no file", async () => {
    const [tmp, cwd, sleep, runner] = [privateTmp(), folderOf({}), sleeper(), shellRunner()];
    const run = (command: string) => runner.run({ ...shell, cwd, command }).then(({ stdout }) => stdout);
    const slow = run("until [ -e go ]; do sleep 0.02; done; echo slow");
    expect(await run(`${daemon(sleep)}; echo quick`)).toBe("quick\n");
    await gone(sleep);
    const closed = runner.close();
    expect(await run("touch go; echo late")).toBe("late\n");
    await closed;
    expect(await slow).toBe("slow\n");
    expect(await run("echo last")).toBe("last\n");
    expect(fs.readdirSync(tmp)).toEqual([]);
  });

  test("rejects when its folder is missing", async () => {
    await expect(runShell({ ...shell, cwd: join(root, "missing"), command: "true" })).rejects.toThrow(/missing/);
  });
});
