import { parseJavaScript } from "./javascript.ts";

/** The few fields of Babel's nodes that are read here. */
interface Node {
  type: string;
  loc: { start: { line: number } };
  test?: Node | null;
  label?: Node | null;
  callee?: Node;
  property?: Node;
  name?: string;
  value?: unknown;
}

const LOOP = /^(While|DoWhile|For)Statement$/;
const TAKES_BREAK = /^(While|DoWhile|For|ForIn|ForOf|Switch)Statement$/;

export function endlessJavaScriptLoops(text: string, path: string): number[] {
  try {
    return loopsUnder(parseJavaScript(path, text) as Node);
  } catch {
    // The syntax check reports a file that does not parse.
    return [];
  }
}

function loopsUnder(node: Node): number[] {
  const inner = childrenOf(node).flatMap(loopsUnder);
  const alwaysTrue = !node.test || (node.test.type.endsWith("Literal") && Boolean(node.test.value));
  const endless = LOOP.test(node.type) && alwaysTrue && !childrenOf(node).some((child) => leaves(child, false, []));
  return endless ? [node.loc.start.line, ...inner] : inner;
}

/** `nested` and `labels` describe what lies between the loop and this node, and so would take a break first. */
function leaves(node: Node, nested: boolean, labels: (string | undefined)[]): boolean {
  if (/Function|Method/.test(node.type)) return false;
  if (/^(ReturnStatement|ThrowStatement|YieldExpression)$/.test(node.type)) return true;
  if (node.callee?.property?.name === "exit") return true;
  if (node.type === "BreakStatement") return node.label ? !labels.includes(node.label.name) : !nested;
  const innerLabels = node.type === "LabeledStatement" ? [...labels, node.label?.name] : labels;
  return childrenOf(node).some((child) => leaves(child, nested || TAKES_BREAK.test(node.type), innerLabels));
}

function childrenOf(node: Node): Node[] {
  return Object.values(node)
    .flat()
    .filter((value): value is Node => typeof value?.type === "string");
}
