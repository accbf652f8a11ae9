import { randomUUID } from "node:crypto";
import { expect, test, vi } from "vitest";
import type { Setup } from "../../../adapters/sandbox/sandbox.ts";
import { dial, greeter, type Kind, open, treeOf } from "./rig.ts";

/** The comment keeps an engine that outlives the tests from having the result already. */
export const setupOf = (command: string, userEnv: NodeJS.ProcessEnv = {}): Setup => ({
  command: `${command} # ${randomUUID()}`,
  timeoutMs: 200_000,
  userEnv: { HOME: "/nonexistent", PIP_CONFIG_FILE: "/dev/null", ...userEnv },
  pass: [],
});

/** What `harness.setup` does in every sandbox. */
export function setupConformance(kind: Kind): void {
  test("runs the setup once for racing sandboxes, again for new dependencies, and keeps trials from altering it", async () => {
    const index = await greeter("fetched");
    const install = `mkdir -p node_modules/lib data; ${dial(kind, "127.0.0.1", index.port)} > node_modules/lib/a
      cat requirements.txt >> node_modules/lib/a; echo data > data/b; echo home > "$HOME/c"`;
    const userEnv = { PIP_INDEX_URL: `http://me:hunter2@127.0.0.1:${index.port}/simple` };
    const notify = vi.fn();
    const options = { setup: setupOf(install, userEnv), notify };
    const [one, two] = [await open(kind, options), await open(kind, options)];
    const read = 'cat node_modules/lib/a data/b "$HOME/c" *.md; env | grep hunter2';
    const first = treeOf({ "requirements.txt": "v1\n", "old.md": "old\n" });
    const spoil = 'echo x >> node_modules/lib/a; rm -rf node_modules/lib; echo x >> data/b && echo x > "$HOME/c"';

    const raced = await Promise.all([one, two].map((run) => run(`${read}; ${spoil}`, { tree: first })));
    const expected = { exitCode: 0, stdout: "fetched\nv1\ndata\nhome\nold\n" };
    expect(raced).toMatchObject([expected, expected]);
    const patched = treeOf({ "requirements.txt": "v1\n", "new.md": "new\n" });
    expect((await one(read, { tree: patched })).stdout).toBe("fetched\nv1\ndata\nhome\nnew\n");
    expect([index.callers, notify.mock.calls.length]).toEqual([1, 1]);

    expect((await one(read, { tree: treeOf({ "requirements.txt": "v2\n" }) })).stdout).toBe(
      "fetched\nv2\ndata\nhome\n",
    );
    expect(index.callers).toBe(2);
  });

  test("invariant 5: rejects a run whose setup fails, with the end of its output and no password", async () => {
    const userEnv = { PIP_INDEX_URL: "https://me:hunter2@index.invalid/simple" };
    const notify = vi.fn();
    const run = await open(kind, {
      setup: setupOf('seq 5000; echo "nothing at $PIP_INDEX_URL"; exit 3', userEnv),
      notify,
    });
    const message =
      /^harness.setup .* exited with code 3\..* 5000 nothing at https:\/\/\[secret\]@index.invalid\/simple$/;
    await expect(run("true")).rejects.toThrow(message);
    await expect(run("true")).rejects.toThrow(message);
    expect(notify).toHaveBeenCalledOnce();
  });

  test("invariant 5: runs a setup again that was killed", async () => {
    const index = await greeter((caller) => (caller === 1 ? "kill -9 $$" : "echo whole > made"));
    const userEnv = { PIP_INDEX_URL: `http://127.0.0.1:${index.port}/simple` };
    const run = await open(kind, { setup: setupOf(`eval "$(${dial(kind, "127.0.0.1", index.port)})"`, userEnv) });
    expect([(await run("cat made")).stdout, index.callers]).toEqual(["whole\n", 2]);
  });
}
