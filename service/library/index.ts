// The package's entry. Its declarations are written by scripts/declarations.mjs, from the operations' own schemas.
// All else is loaded at the first call, so that an import costs next to nothing.
export { ConflictError, InputError, NotFoundError, RatchetError } from "../../core/errors.ts";

const load = () => import("./open.ts");

export const openProject = async (options?: unknown) => (await load()).open(options);
export const init = async (options?: unknown) => (await load()).callAlone("init", options);
export const demo = async (options?: unknown) => (await load()).callAlone("demo", options);
export const restore = async (options?: unknown) => (await load()).callAlone("restore", options);
