import { readFileSync } from "node:fs";
import fc from "fast-check";
import { EnvFile } from "../../src/files/env-file";
import { WAYS_TO_SAVE, fixture, saved } from "../support/saved-files";

let warn: jest.SpyInstance;
beforeEach(() => void (warn = jest.spyOn(process, "emitWarning").mockImplementation()));
afterEach(() => warn.mockRestore());

test.each(WAYS_TO_SAVE)("reads a file saved as %s", (_way, save) => {
  expect(EnvFile.read(saved(".env", save(readFileSync(fixture("app.env"), "utf8"))))).toEqual({
    REGION: "europe-west1",
    PORT: "8080",
    GREETING: 'Grüß dich,\n\t"friend"',
    PRICE: "$5 # not a comment\\n",
    CERTIFICATE: "-----BEGIN-----\nabc=\n-----END-----",
    DATABASE_URL: "postgres://shop@db/shop?sslmode=require#primary",
    EMPTY: "",
  });
});

test.each([
  ["A=two words  ", "two words"],
  ["\t A\t=\tb\t# why", "b"],
  ["A=#fff", "#fff"],
  ["A= # nothing", ""],
  ["A=  ", ""],
  ['A=""', ""],
  ["A=' b ' # it's", " b "],
  ["A=it's", "it's"],
  ['A={"a": "b"}', '{"a": "b"}'],
  ["A=b=c", "b=c"],
  ["A=$(id) costs $5", "$(id) costs $5"],
  ["A='${HOME} $$'", "${HOME} $$"],
  ["A='it\\'s \\'open\\''", "it's 'open'"],
  ["A='C:\\temp\\'", "C:\\temp\\"],
  ["A='C:\\temp\\' # it's not 'closed'", "C:\\temp\\"],
  ['A=`it\'s "b"\n\\n` # why', 'it\'s "b"\n\\n'],
  ["A: b: c=d # why", "b: c=d"],
  ["export A :\t'b'", "b"],
  ["A: =b", "=b"],
  ["A:", ""],
  ["A: # nothing", ""],
  ["A=C:\\new\\", "C:\\new\\"],
  ['A="\\\\n \\d \\r\\\\"', "\\n \\d \r\\"],
  ["A='one\n# two\nB=three'", "one\n# two\nB=three"],
  ["A=first\nA=last", "last"],
  ["\uFEFFA=b\r\n", "b"],
])("reads %j", (text, value) => {
  expect(EnvFile.parse(text)).toEqual({ A: value });
});

test("takes any name that the rules allow", () => {
  const env = EnvFile.parse("export=1\nexported=2\nlog.level-2=3\n__proto__=4\nLog:Level=5\na[0]: 6");
  expect(JSON.stringify(env)).toBe(
    '{"export":"1","exported":"2","log.level-2":"3","__proto__":"4","Log:Level":"5","a[0]":"6"}',
  );
});

test.each(["${HOME}/x", "$HOME", "$$2b$$10", "\\$5"])("%s stays as it is, with a warning", (value) => {
  expect(EnvFile.parse(`A='${value}\n'\nB=${value}\nC="${value}"`)).toEqual({ A: `${value}\n`, B: value, C: value });
  expect(warn.mock.calls.map(([message]) => message)).toEqual([
    expect.stringMatching(/^\.env:3: B keeps its value as written, where Compose .* in single quotes$/),
    expect.stringMatching(/^\.env:4: C keeps/),
  ]);
});

test.each([
  ["hunter2", 'the line has no "="'],
  ["PASSWORD:hunter2", 'the line has no "="'],
  ["export hunter2", 'the line has no "="'],
  ["=hunter2", "the name is not valid"],
  ["DB PASSWORD=hunter2", "the name is not valid"],
  ["PASSWORD=hunter2\u00a0# pasted", "the line has a no-break space"],
  ["PASSWORD=“hunter2”", "the value starts with a curly quote"],
  ['PASSWORD="hunter2', "the value's quote is never closed"],
  ['PASSWORD="hunter2\\"', "the value's quote is never closed"],
  ["PASSWORD='hunter2'more", "the value's quote is never closed, or text follows it"],
  ['PASSWORD="hunter2\nNEXT="value"', "the value's quote is never closed"],
  ["PASSWORD: `hunter2", "the value's quote is never closed"],
])("refuses %j by its line number, and keeps the value to itself", (line, problem) => {
  const parse = () => EnvFile.parse(`A='two\nlines'\n\n${line}\nB=c\n`);
  expect(parse).toThrow(`.env:4: ${problem}`);
  expect(parse).not.toThrow("hunter2");
});

test("any value survives double quotes", () => {
  const character = fc.constantFrom(..."ab \t\n\r\\\"'#$=`nrté👋");
  fc.assert(
    fc.property(fc.string({ unit: character }), (value) => {
      expect(EnvFile.parse(`A=${JSON.stringify(value)} # note\nB=1`)).toEqual({ A: value, B: "1" });
    }),
    { seed: 1, numRuns: 500 },
  );
});

test("copes with the longest lines that fit in a file", () => {
  expect(EnvFile.parse(`A="${"\\n".repeat(500_000)}"`).A).toHaveLength(500_000);
  expect(EnvFile.parse(`A=${"a ".repeat(500_000)}`).A).toHaveLength(999_999);
  expect(() => EnvFile.parse(`A='${"a\\'".repeat(300_000)}a`)).toThrow(".env:1:");
  expect(() => EnvFile.parse(`${" ".repeat(500_000)}A=${" ".repeat(500_000)}'`)).toThrow(".env:1:");
});
