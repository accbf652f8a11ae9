import { foldersOf, fullDiskBehind } from "../adapters/disk.ts";
import { type Opening, openProject, type Project, placeOf } from "../adapters/project.ts";

export type { Project };

export async function withProject<T>(
  configFile: string,
  use: (project: Project) => Promise<T>,
  opening?: Opening,
): Promise<T> {
  let project: Project | undefined;
  try {
    project = await openProject(configFile, opening);
    return await use(project);
  } catch (error) {
    throw fullDiskBehind(error, foldersOf(placeOf(configFile))) ?? error;
  } finally {
    await project?.close();
  }
}
