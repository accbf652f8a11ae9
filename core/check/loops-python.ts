const STRING_OR_COMMENT = /#.*|("""|''')(?:\\[\s\S]|[^\\])*?\1|(["'])(?:\\[\s\S]|[^\\\n])*?\2/g;
const ENDLESS =
  /^(?:while[\s(]+(?:True|[1-9]\d*|not\s+False|1\s*==\s*1)[\s)]*|for\s.+\sin\s+itertools\.(?:count|cycle)\(.*\)\s*):(.*)/;
// input() and next() raise when they run out, which is how such loops are meant to end.
const LEAVES = /\b(return|raise|yield|assert)\b|\b(_?exit|quit|input|next)\s*\(/;

interface Statement {
  line: number;
  indent: number;
  code: string;
}

export function endlessPythonLoops(text: string): number[] {
  const statements = statementsOf(text);
  return statements
    .filter((loop, at) => {
      const inline = ENDLESS.exec(loop.code)?.[1];
      return inline !== undefined && !LEAVES.test(inline) && !/\bbreak\b/.test(inline) && !bodyLeaves(statements, at);
    })
    .map(({ line }) => line);
}

function bodyLeaves(statements: Statement[], at: number): boolean {
  const [loop, ...rest] = statements.slice(at) as [Statement, ...Statement[]];
  // A break belongs to the innermost loop, and a return to the innermost function.
  let enclosing: Statement[] = [];
  for (const statement of rest) {
    if (statement.indent <= loop.indent) break;
    enclosing = [...enclosing.filter(({ indent }) => indent < statement.indent), statement];
    const within = (opener: RegExp) => enclosing.some(({ code }) => opener.test(code));
    if (within(/^(async\s+)?def\b/)) continue;
    if (LEAVES.test(statement.code)) return true;
    if (/\bbreak\b/.test(statement.code) && !within(/^(while|(async\s+)?for)\b/)) return true;
  }
  return false;
}

/** Logical lines, without strings and comments. */
function statementsOf(text: string): Statement[] {
  // A string becomes a pair of brackets, so one that spans lines continues its statement as any bracket does.
  const code = text.replace(STRING_OR_COMMENT, (found) => (found[0] === "#" ? "" : `[${found.replace(/[^\n]/g, "")}]`));
  const statements: Statement[] = [];
  let depth = 0;
  for (const [i, line] of code.split("\n").entries()) {
    const last = statements.at(-1);
    if (last && (depth > 0 || last.code.endsWith("\\"))) last.code += ` ${line.trim()}`;
    else if (line.trim()) statements.push({ line: i + 1, indent: line.search(/\S/), code: line.trim() });
    depth += line.split(/[([{]/).length - line.split(/[)\]}]/).length;
  }
  return statements;
}
