import { join } from "node:path";
import type { Program } from "./catalog.ts";
import { execute } from "./execute.ts";
import { isExecutable, onPath } from "./on-path.ts";

const INSTALL_LIMIT_MS = 20 * 60 * 1000;

export function condaClient(): string | undefined {
  // A client that is set up as a shell function is not on PATH, and names its executable in a variable.
  const named = [process.env.MAMBA_EXE, process.env.CONDA_EXE].find((file) => file && isExecutable(file));
  return onPath("micromamba") ?? onPath("mamba") ?? onPath("conda") ?? named;
}

export async function installWithConda(client: string, program: Program, folder: string): Promise<string> {
  // Clients differ on whether a prefix may exist already.
  const prefix = join(folder, "env");
  const channel = ["--override-channels", "--channel", "conda-forge"];
  const args = ["create", "--yes", "--quiet", "--prefix", prefix, ...channel, program.condaPackage];
  await execute(client, args, INSTALL_LIMIT_MS);
  return join(prefix, "bin", program.name);
}
