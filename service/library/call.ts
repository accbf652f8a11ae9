import { z } from "zod";
import { RatchetError } from "../../core/errors.ts";
import { checkedFields } from "../checked.ts";
import type { Observer } from "../observer.ts";
import type { Operation } from "./operation.ts";

const callback = z
  .custom<(told: unknown) => void>((given) => typeof given === "function", "Give a function")
  .optional();

/** What every call takes besides its own options. */
export const watching = {
  signal: z.instanceof(AbortSignal).optional(),
  onProgress: callback,
  onMessage: callback,
};

/** What `--json` would print. It is also a copy, so a caller who changes it cannot change the project's state. */
const asJson = (value: unknown) => JSON.parse(JSON.stringify(value));

export interface Call {
  result: Promise<unknown>;
  /** Resolves when nothing of it runs any more, however it ended. */
  over: Promise<unknown>;
  stop(): void;
}

export function startCall<On>(name: string, operation: Operation<On>, on: On, given: unknown = {}): Call {
  const schema = z.strictObject({ ...operation.options, ...watching });
  const { signal, onProgress, onMessage, ...options } = checkedFields(schema, given, `The argument of ${name}()`);
  const stoppedEarly = () => new RatchetError(`${name}() was stopped before it began.`);
  if (signal?.aborted) throw stoppedEarly();

  const stopping = new AbortController();
  const stop = () => stopping.abort();
  signal?.addEventListener("abort", stop);
  const thrown: unknown[] = [];
  // Thrown from inside the work, a callback's error would leave a cycle spending with nobody to follow it.
  const guarded = (tell?: (told: unknown) => void) => (told: unknown) => {
    try {
      if (thrown.length === 0) tell?.(asJson(told));
    } catch (error) {
      thrown.push(error);
      stop();
    }
  };
  const observer: Observer = { signal: stopping.signal, say: guarded(onMessage), progress: guarded(onProgress) };

  let listening: (found: object) => void = () => {};
  const listens = new Promise<object>((resolve) => {
    listening = resolve;
  });
  const ended = operation.run(on, options as never, observer, listening).finally(() => {
    signal?.removeEventListener("abort", stop);
    if (thrown.length > 0) throw thrown[0];
  });
  const over = ended.catch(() => {});
  if (!operation.listens) return { result: ended.then(asJson), over, stop };

  const result = Promise.race([listens, ended.then(() => Promise.reject(stoppedEarly()))]).then((found) => {
    // A promise of its own, so that a server which fails while nobody waits for it does not end in silence.
    const closed = ended.then(() => {});
    function close(): Promise<void> {
      stop();
      return closed;
    }
    return { ...asJson(found), close };
  });
  return { result, over, stop };
}
