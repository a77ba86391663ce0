// A variable that is mapped has no value yet. Compose is given a word in its place, which shows where the value goes.

/** It is one word to a shell, and fits in an image's name. */
const PLACEHOLDER = /xcvm(\d+)variablex/i;

export class Placeholders {
  constructor(readonly names: readonly string[]) {}

  of(name: string): string {
    return `xcvm${this.names.indexOf(name)}variablex`;
  }

  /** For Compose's environment. */
  get values(): Record<string, string> {
    return Object.fromEntries(this.names.map((name) => [name, this.of(name)]));
  }

  /** The plain parts of a text, and between them what `fill` makes of each variable's name. */
  split<T>(text: string, fill: (name: string) => T): (string | T)[] {
    return text.split(PLACEHOLDER).map((piece, index) => (index % 2 === 0 ? piece : fill(this.names[Number(piece)])));
  }

  namesIn(text: string): string[] {
    return this.split(text, String).filter((_piece, index) => index % 2 === 1);
  }

  /** For a message. */
  asWritten(text: string): string {
    return this.split(text, (name) => `\${${name}}`).join("");
  }
}

export function hasPlaceholder(text: string): boolean {
  return PLACEHOLDER.test(text);
}
