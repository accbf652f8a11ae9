import { openProject, type Project } from "../adapters/project.ts";

export type { Project };

export async function withProject<T>(configFile: string, use: (project: Project) => Promise<T>): Promise<T> {
  const project = await openProject(configFile);
  try {
    return await use(project);
  } finally {
    await project.close();
  }
}
