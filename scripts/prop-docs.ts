// The props' doc comments, from which the modules' variables and READMEs take their words.
import ts from "typescript";
import type { PropDocs } from "../src/modules/field-docs";
import { defaultTag, type Exported, summary } from "./exported";

export function propDocs(exported: Exported): PropDocs {
  const membersOf = (node: ts.Declaration | undefined): (ts.PropertySignature | ts.PropertyDeclaration)[] => {
    if (!node || !(ts.isInterfaceDeclaration(node) || ts.isClassDeclaration(node))) return [];
    const own = [...node.members].filter(
      (member) => ts.isPropertySignature(member) || ts.isPropertyDeclaration(member),
    );
    const bases = node.heritageClauses?.flatMap(({ types }) => types.map((type) => exported.get(type.getText())));
    return [...own, ...(bases ?? []).flatMap(membersOf)];
  };

  return (type, prop) => {
    const isWanted = ({ name }: { name: ts.Node }): boolean => name.getText() === prop;
    const member = membersOf(exported.get(type)).find(isWanted);
    if (!member) return undefined;
    // A class with factories documents a field in the options of the factory that takes it.
    const neighbours = member.getSourceFile().statements.filter(ts.isInterfaceDeclaration).flatMap(membersOf);
    const documented = [member, ...neighbours.filter(isWanted)].find((each) => summary(each) !== "") ?? member;
    const held = member.type
      ?.getText()
      .match(/\w+/g)
      ?.findLast((word) => exported.has(word));
    const node = exported.get(held ?? "");
    const choices = node && ts.isEnumDeclaration(node) ? node.members : [];
    return {
      meaning: summary(documented),
      otherwise: /^- (.*)/.exec(defaultTag(documented))?.[1],
      held,
      choices: Object.fromEntries(
        choices.map((each) => [JSON.parse(each.initializer?.getText() ?? ""), summary(each)]),
      ),
    };
  };
}
