type Replaced = { text: string } | "missing" | "ambiguous";

/** Replaces the one place where `find` occurs: as written or, failing that, spaced in any way. */
export function replaceOnce(content: string, find: string, text: string): Replaced {
  const at = onlyIndex(content, find);
  if (at === "missing") return replaceLoosely(content, find, text);
  return at === "ambiguous" ? at : { text: content.slice(0, at) + text + content.slice(at + find.length) };
}

function onlyIndex(content: string, find: string): number | "missing" | "ambiguous" {
  const at = content.indexOf(find);
  if (at < 0) return "missing";
  return content.includes(find, at + 1) ? "ambiguous" : at;
}

function replaceLoosely(content: string, find: string, text: string): Replaced {
  const wanted = find.replace(/\s/g, "");
  const at = onlyIndex(content.replace(/\s/g, ""), wanted);
  if (typeof at === "string") return at;
  const offsets = Array.from(content.matchAll(/\S/g), (match) => match.index);
  const [start, end] = [offsets[at] ?? 0, (offsets[at + wanted.length - 1] ?? 0) + 1];

  // The file keeps its own white space around the match, so the replacement gives up as much as `find` had.
  let body = /^\s/.test(find) ? text.trimStart() : text;
  if (/\s$/.test(find)) body = body.trimEnd();
  // A model that misjudged the indentation in `find` misjudged it in `text` too.
  const [written, real] = [lastIndent(find.trimEnd()), lastIndent(content.slice(0, end))];
  if (written !== "" || find.trim().includes("\n")) body = reindent(body, written, real);
  return { text: content.slice(0, start) + body + content.slice(end) };
}

function lastIndent(text: string): string {
  return /^[ \t]*/.exec(text.slice(text.lastIndexOf("\n") + 1))?.[0] ?? "";
}

/** Shifts every line but the first, which goes on where the match began. */
function reindent(text: string, written: string, real: string): string {
  return text.replace(/\n([ \t]*)(?=\S)/g, (_, indent: string) => {
    if (real.endsWith(written)) return `\n${real.slice(0, real.length - written.length)}${indent}`;
    if (written.endsWith(real)) return `\n${indent.slice(written.length - real.length)}`;
    return `\n${indent.replaceAll(written, real)}`;
  });
}
