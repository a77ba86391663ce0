// What the package exports, as the compiler reads it.
import ts from "typescript";

/** Each exported declaration by its name. */
export type Exported = ReadonlyMap<string, ts.Declaration>;

export function exportedFrom(entryPoint: string): Exported {
  // Only comments and written types are read, so nothing outside the package needs loading.
  const options = { noLib: true, types: [], module: ts.ModuleKind.Node16 };
  const host = ts.createCompilerHost(options);
  const fileExists = (file: string): boolean => !file.includes("node_modules") && host.fileExists(file);
  const program = ts.createProgram([entryPoint], options, { ...host, fileExists });
  const checker = program.getTypeChecker();
  const entry = checker.getSymbolAtLocation(program.getSourceFile(entryPoint) as ts.SourceFile) as ts.Symbol;
  return new Map(
    checker.getExportsOfModule(entry).map((symbol) => {
      const target = symbol.flags & ts.SymbolFlags.Alias ? checker.getAliasedSymbol(symbol) : symbol;
      return [symbol.name, target.declarations?.[0] as ts.Declaration];
    }),
  );
}

export function plain(comment: ts.JSDoc["comment"]): string {
  return (ts.getTextOfJSDocComment(comment) ?? "").replace(/\s*\n\s*/g, " ");
}

export function summary(node: ts.Node): string {
  const own = ts.getJSDocCommentsAndTags(node).filter(ts.isJSDoc);
  const parameters = ts.getJSDocTags(node).filter(ts.isJSDocParameterTag);
  const notes = parameters.map((tag) => `\`${tag.name.getText()}\`: ${plain(tag.comment).replace(/\.?$/, ".")}`);
  return [...own.map((doc) => plain(doc.comment)), ...notes].join(" ").trim();
}

/** The text of `@default`: a value, or words after "- ". */
export function defaultTag(node: ts.Node): string {
  return plain(ts.getJSDocTags(node).find((tag) => tag.tagName.text === "default")?.comment);
}
