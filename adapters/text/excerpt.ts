/** Text for a message: quoted, on one line, without control characters, and cut in the middle when it is long. */
export function excerpt(text: string, limit = 80): string {
  if (text.length <= limit) return JSON.stringify(text);
  return JSON.stringify(`${text.slice(0, limit / 2)}…${text.slice(-limit / 2)}`);
}
