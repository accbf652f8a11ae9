import { execFile } from "node:child_process";
import { interpreterOf } from "../../core/check/language.ts";
import type { Fault } from "./libraries.ts";

const TIMEOUT_MS = 30_000;

const PARSE_PYTHON = `
import ast, sys
try:
    ast.parse(sys.stdin.buffer.read())
except SyntaxError as error:
    sys.exit("fault %d: %s" % (error.lineno or 1, error.msg))
`;

export async function pythonFault(text: string): Promise<Fault | undefined> {
  const stderr = await complaintOf("python3", ["-I", "-S", "-W", "ignore", "-c", PARSE_PYTHON], text);
  return faultFrom(/^fault (\d+): (.*)/m.exec(stderr));
}

export async function shellFault(text: string, path: string): Promise<Fault | undefined> {
  // `languageOf` admits only the known shells, and they are found by name, so a `#!` line cannot pick a program.
  const shell = interpreterOf(text) ?? /\.([zk]sh)$/.exec(path)?.[1] ?? "bash";
  // A script's own `shopt -s extglob` takes no effect when nothing is run.
  const options = shell === "bash" ? ["-O", "extglob"] : shell === "zsh" ? ["-f"] : [];
  const stderr = await complaintOf(shell, [...options, "-n"], text);
  return faultFrom(/(?:line |: ?)(\d+): (?!warning)(.*)/.exec(stderr));
}

function faultFrom(match: RegExpExecArray | null): Fault | undefined {
  return match ? { line: Number(match[1]), message: match[2] ?? "" } : undefined;
}

/** What the program printed if it failed. One that is missing or hangs has no complaint: the smoke trial decides. */
function complaintOf(program: string, args: string[], stdin: string): Promise<string> {
  // No BASH_ENV or the like, which would name code to run, and English messages.
  const env = { PATH: process.env.PATH, HOME: process.env.HOME, LC_ALL: "C" };
  return new Promise((resolve) => {
    const child = execFile(program, args, { env, timeout: TIMEOUT_MS }, (error, _stdout, stderr) =>
      resolve(typeof error?.code === "number" ? stderr : ""),
    );
    // A shell stops reading at the first error.
    child.stdin?.on("error", () => {}).end(stdin);
  });
}
