import { execFile } from "node:child_process";

/** Runs a short-lived tool for its output. A failure's message is one line: the end of what the tool said. */
export function execute(file: string, args: string[], timeoutMs = 60_000): Promise<string> {
  return new Promise((resolve, reject) => {
    const options = { timeout: timeoutMs, killSignal: "SIGKILL", maxBuffer: 64 * 2 ** 20 } as const;
    const child = execFile(file, args, options, (error, stdout, stderr) => {
      if (!error) return resolve(stdout);
      const said = error.killed ? "it did not finish in time" : stderr.trim() || stdout.trim() || error.message;
      reject(new Error(said.replace(/\s+/g, " ").trim().slice(-300), { cause: error }));
    });
    child.stdin?.end();
  });
}
