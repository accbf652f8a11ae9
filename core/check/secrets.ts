import { changedPaths, type Tree } from "../tree.ts";
import type { Rule } from "./rule.ts";

// A match rejects a patch, so these are narrower than the shapes in core/traces/redact/secrets.ts. Add a new kind to both.
const SHAPES: [name: string, pattern: RegExp][] = [
  // The unbroken run tells a key from a name such as sk-learn-text-classifier.
  ["an API key", /(?<![\w-])sk-(?=[\w-]{0,200}?[A-Za-z0-9]{16})[\w-]{20,}/g],
  ["an AWS access key", /\b(AKIA|ASIA)[A-Z0-9]{16}\b/g],
  ["a GitHub token", /\b(gh[pousr]_[A-Za-z0-9]{30,}|github_pat_\w{40,})/g],
  ["a GitLab token", /\bglpat-[\w-]{20,}/g],
  ["a Google API key", /\bAIza[\w-]{35}/g],
  ["a Slack token", /\bxox[abeprs]-\d[\w-]{10,}/g],
  ["a Stripe key", /\b[sr]k_live_[A-Za-z0-9]{20,}/g],
  ["an access token", /\b(hf|npm|gsk|xai|pplx|r8)[_-][A-Za-z0-9]{30,}/g],
  ["a signed web token", /(?<![\w-])eyJ[\w-]{10,}\.eyJ[\w-]{10,}\.[\w-]{20,}/g],
  ["a private key", /-----BEGIN [A-Z ]{0,20}PRIVATE KEY( BLOCK)?-----\s*[\w+/=]*/g],
];

/** A shorter value, such as a local server's "none", would match ordinary text. */
const MIN_SECRET_LENGTH = 8;

function telling(secrets: string[]): string[] {
  return secrets.map((secret) => secret.trim()).filter((secret) => secret.length >= MIN_SECRET_LENGTH);
}

export const noSecrets: Rule = ({ before, after, secrets }) => {
  const paths = changedPaths(before, after);
  // A file's name is part of the patch too, and so are the readable parts of a binary file.
  const read = (tree: Tree, path: string) => (tree.has(path) ? `${path}\n${tree.get(path)?.content}` : "");
  const old = paths.map((path) => read(before, path)).join("\n");
  for (const path of paths) {
    const text = read(after, path);
    const name = telling(secrets).some((secret) => text.includes(secret) && !old.includes(secret))
      ? "the value of a secret environment variable"
      : SHAPES.find(([, pattern]) => text.match(pattern)?.some((key) => !old.includes(key)))?.[0];
    if (name) return `${path} adds ${name}; read the secret from a variable that harness.env passes in.`;
  }
  return undefined;
};

export function withoutSecrets(text: string, secrets: string[]): string {
  const patterns = [...telling(secrets), ...SHAPES.map(([, pattern]) => pattern)];
  return patterns.reduce<string>((rest, pattern) => rest.replaceAll(pattern, "[secret]"), text);
}
