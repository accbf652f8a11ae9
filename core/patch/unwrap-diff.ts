/**
 * A diff's lines without the mail, the Markdown and the Windows endings that it came in.
 * What is dropped becomes a blank line, so line numbers stay true.
 */
export function unwrapDiff(text: string): { lines: string[]; subject: string | undefined } {
  let lines = text.replace(/^\uFEFF/, "").split(text.trimEnd().includes("\n") ? "\n" : "\r");
  // Git ends its own lines with LF also in the diff of a CRLF file, so a CR on a header came from an editor.
  if (lines.find((line) => /^(diff |--- )/.test(line))?.endsWith("\r")) {
    lines = lines.map((line) => line.replace(/\r$/, ""));
  }
  // Blanks after the last hunk would read as more context than it has.
  const last = lines.findLastIndex((line) => /[^ \t]/.test(line));
  lines.fill("", last + 1);
  const start = lines.findIndex((line) => /^(diff |--- )/.test(line));
  return { lines: withoutMarkdown(withoutMail(lines)), subject: subjectOf(lines.slice(0, Math.max(start, 0))) };
}

/** A commit message can hold anything, also lines that look like a diff's. */
function withoutMail(lines: string[]): string[] {
  let inMail = false;
  return lines.map((line, i) => {
    // No line of a hunk starts with a digit, as git's version number does.
    const isSignature = /^-- ?$/.test(line) && /^\d/.test(lines[i + 1] ?? "");
    if (/^From [0-9a-f]{40,64} /.test(line)) inMail = true;
    else if (line.startsWith("diff --git ")) inMail = false;
    return inMail || isSignature ? "" : line;
  });
}

function withoutMarkdown(lines: string[]): string[] {
  const isFence = (line: string) => /^(```|~~~)/.test(line);
  const firstFence = lines.findIndex(isFence);
  if (firstFence < 0 || lines.slice(0, firstFence).some((line) => line.startsWith("@@ "))) return lines;
  let inside = false;
  return lines.map((line) => {
    if (isFence(line)) inside = !inside;
    return inside && !isFence(line) ? line : "";
  });
}

function subjectOf(lines: string[]): string | undefined {
  const folded = /^Subject: (.*(?:\n[ \t].*)*)/m.exec(lines.join("\n"))?.[1];
  const subject = folded
    ?.replace(/\n[ \t]+/g, " ")
    .replace(/\?= =\?UTF-8\?q\?/gi, "")
    .replace(/=\?UTF-8\?q\?(.*?)\?=/gi, (_, encoded: string) => {
      const bytes = encoded
        .replaceAll("_", " ")
        .replace(/=([0-9a-f]{2})/gi, (_, hex: string) => String.fromCharCode(Number.parseInt(hex, 16)));
      return Buffer.from(bytes, "latin1").toString("utf8");
    })
    .replace(/^\[[^\]]*PATCH[^\]]*\]/, "")
    .trim();
  return subject || undefined;
}
