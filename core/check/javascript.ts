import { type ParserPlugin, parse } from "@babel/parser";

/** Parses JavaScript or TypeScript, as the file's name says. Throws Babel's SyntaxError. */
export function parseJavaScript(path: string, text: string): object {
  const plugins: ParserPlugin[] = ["decorators", "decoratorAutoAccessors", "explicitResourceManagement"];
  const isTypeScript = /\.[cm]?tsx?$/i.test(path);
  if (isTypeScript) plugins.push(["typescript", { dts: /\.d\.[cm]?ts$/i.test(path) }]);
  // In a .ts file, <T>x is a cast and no tag.
  if (!isTypeScript || /x$/i.test(path)) plugins.push("jsx");
  const isModule = /\.m[jt]s$/i.test(path);
  return parse(text, {
    sourceType: isModule ? "module" : "unambiguous",
    allowReturnOutsideFunction: !isModule,
    allowUndeclaredExports: isTypeScript,
    attachComment: false,
    plugins,
  }).program;
}
