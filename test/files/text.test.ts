import { MAX_BYTES, cleanText, readTextFile } from "../../src/files/text";
import { WAYS_TO_SAVE, newFolder, saved } from "../support/saved-files";

const TEXT = "greeting: grüß dich 👋\nsecond: line\n";

test.each(WAYS_TO_SAVE)("reads a file saved as %s", (_way, save) => {
  expect(readTextFile(saved("a.txt", save(TEXT)))).toBe(TEXT);
});

test("reads an empty file", () => {
  expect(readTextFile(saved("a.txt", ""))).toBe("");
});

test("names the line of a byte from a legacy code page, and guesses nothing", () => {
  const file = saved("a.txt", Buffer.from("one\r\ntwo\r\ncafé\r\n", "latin1"));
  expect(() => readTextFile(file)).toThrow(`${file}:3: this is not valid UTF-8; save the file as UTF-8`);
});

test("refuses UTF-16 that was cut short", () => {
  expect(() => readTextFile(saved("a.txt", Buffer.from(TEXT, "utf16le").subarray(0, 5)))).toThrow("not valid UTF-16LE");
});

test("refuses UTF-16 that the caller has read as UTF-8", () => {
  expect(() => cleanText(Buffer.from("a: b", "utf16le").toString(), "text")).toThrow("text: holds NUL characters");
});

test("takes 1 MB and not a byte more", () => {
  expect(readTextFile(saved("a.txt", "x".repeat(MAX_BYTES)))).toHaveLength(MAX_BYTES);
  expect(() => readTextFile(saved("a.txt", "x".repeat(MAX_BYTES + 1)))).toThrow("larger than the limit of 1 MB");
  expect(() => cleanText("é".repeat(MAX_BYTES / 2 + 1), "text")).toThrow("larger than the limit of 1 MB");
});

test("says why a path cannot be read", () => {
  const folder = newFolder();
  expect(() => readTextFile(folder)).toThrow(`${folder}: this is a folder`);
  expect(() => readTextFile(`${folder}/gone`)).toThrow(`${folder}/gone: there is no such file`);
});
