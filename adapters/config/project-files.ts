import { glob } from "tinyglobby";
import { compareText } from "../../core/hash.ts";

const NOT_THE_USERS = ["node_modules", "venv", "env", "site-packages", "__pycache__", "dist", "build", "vendor"];

/** The project's own files with these extensions, the shallowest first. */
export async function projectFiles(projectDir: string, extensions: string[]): Promise<string[]> {
  const files = await glob(
    extensions.map((extension) => `**/*.${extension}`),
    { cwd: projectDir, deep: 4, followSymbolicLinks: false, ignore: NOT_THE_USERS.map((name) => `**/${name}/**`) },
  );
  return files.sort((a, b) => a.split("/").length - b.split("/").length || compareText(a, b));
}
