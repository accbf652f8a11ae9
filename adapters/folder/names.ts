// Without regard to case, because `.ENV` is `.env` on macOS.
const PRIVATE = /^(\.env.*|\.git|\.ratchet|ratchet\.ya?ml)$/is;
const GENERATED = /^(node_modules|__pycache__|\.venv|\.DS_Store|.*\.pyc)$/s;
// A diff that waits to be submitted is no edit to the harness.
const PATCH_FILE = /\.(diff|patch|rej)$/;
const EDITOR_FILE = /^(.*\.sw[op]|\..*\.sw[a-p]|.*~|\.#.*|#.*#)$/s;

/** Whether a slash-separated path is, or lies in, something that no harness tree may hold. */
export function leftOut(path: string): boolean {
  return path.split("/").some((name) => PRIVATE.test(name));
}

/** Whether a name is a tool's by-product, left out unless `harness.include` spells it out. */
export function isClutter(name: string): boolean {
  return GENERATED.test(name) || EDITOR_FILE.test(name) || PATCH_FILE.test(name);
}

/** Whether `path` is `folder` or lies in it. Both are normalized, and both absolute or both relative. */
export function liesIn(path: string, folder: string): boolean {
  return path === folder || path.startsWith(folder.endsWith("/") ? folder : `${folder}/`);
}
