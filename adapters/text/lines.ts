export function withUnixLineEndings(text: string): string {
  return text.replace(/\r\n?/g, "\n");
}

/** Blanks the Markdown fence around a file that was pasted from a chat. Line numbers stay as they are. */
export function withoutFence(text: string): string {
  const trimmed = text.trimEnd();
  const opening = /^(\s*)```\w* *(?=\n)/;
  return opening.test(trimmed) && trimmed.endsWith("\n```") ? trimmed.slice(0, -3).replace(opening, "$1") : text;
}
