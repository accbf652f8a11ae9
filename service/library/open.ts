import { z } from "zod";
import { foldersOf, fullDiskBehind } from "../../adapters/disk.ts";
import { openProject, type Project } from "../../adapters/project.ts";
import { RatchetError } from "../../core/errors.ts";
import { checkedFields } from "../checked.ts";
import { type Call, startCall, watching } from "./call.ts";
import { ALONE, ON_PROJECT } from "./operations.ts";
import { config } from "./path.ts";

export const callAlone = (name: keyof typeof ALONE, options: unknown) =>
  startCall(name, ALONE[name], undefined, options).result;

const Opening = z.strictObject({ config, onMessage: watching.onMessage });

/** An object with a method for each command: `traces import` is `traces.import`. */
export async function open(given: unknown = {}): Promise<object> {
  const { config: file, onMessage: say = () => {} } = checkedFields(Opening, given, "The argument of openProject()");
  let project: Project | undefined = await openProject(file, { say });
  const { configFile } = project;
  const folders = foldersOf(project);
  const running = new Set<Call>();
  let closing: Promise<void> | undefined;

  async function close(): Promise<void> {
    const closed = project;
    // The caller may keep this object, and SQLite's files stay open for as long as the store can be reached.
    project = undefined;
    for (const call of running) call.stop();
    await Promise.all([...running].map(({ over }) => over));
    await closed?.close();
  }

  const methods: Record<string, unknown> = { config: configFile, close: () => (closing ??= close()) };
  for (const [command, operation] of Object.entries(ON_PROJECT)) {
    const name = command.replace(" ", ".");
    async function method(options?: unknown): Promise<unknown> {
      if (!project) throw new RatchetError(`${name}() was called after close(). Open ${configFile} again.`);
      const call = startCall(name, operation, project, options);
      running.add(call);
      void call.over.then(() => running.delete(call));
      return call.result.catch((error: unknown) => {
        throw fullDiskBehind(error, folders) ?? error;
      });
    }
    const [word = command, inner] = command.split(" ");
    methods[word] = inner ? { ...(methods[word] as object), [inner]: method } : method;
  }
  return methods;
}
