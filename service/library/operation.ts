import type { z } from "zod";
import type { Project } from "../../adapters/project.ts";
import type { Observer } from "../observer.ts";

/** A command, as the library offers it. The schemas check a call, and make the declarations. */
export interface Operation<On = Project> {
  summary: string;
  options?: z.ZodRawShape;
  reply: z.ZodType;
  /** The reply when the option `output` names a file. */
  written?: z.ZodType;
  /** It answers when it listens, and goes on until it is stopped. */
  listens?: boolean;
  run(on: On, options: never, observer: Observer, listening: (found: object) => void): Promise<unknown>;
}

type Options<Shape extends z.ZodRawShape> = z.output<z.ZodObject<Shape>>;

/** The compiler holds what `run` gives against `reply`. */
export const operation = <
  Shape extends z.ZodRawShape,
  Reply extends z.ZodType,
  Written extends z.ZodType = z.ZodNever,
  On = Project,
>(
  described: { summary: string; options?: Shape; reply: Reply; written?: Written },
  run: (on: On, options: Options<Shape>, observer: Observer) => Promise<NoInfer<z.output<Reply> | z.output<Written>>>,
): Operation<On> => ({ ...described, run });

export const server = <Shape extends z.ZodRawShape, Reply extends z.ZodObject>(
  described: { summary: string; options: Shape; reply: Reply },
  run: (
    project: Project,
    options: Options<Shape>,
    observer: Observer,
    listening: (found: NoInfer<z.output<Reply>>) => void,
  ) => Promise<void>,
): Operation => ({ ...described, listens: true, run });
