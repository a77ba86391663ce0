import fc from "fast-check";
import { REVISION, runVm, SEE_MORE } from "./harness";

const failWith = (fields: object, shell?: string) =>
  runVm({ shell, report: () => ({ state: "failed", failure: "final", ...fields }) });
const HIDDEN = /(?!\n)[\p{Cc}\p{Bidi_Control}\p{Zl}\p{Zp}]/u;

test.each(["sh", "bash"])("under %s, shell syntax is printed and never run", async (shell) => {
  const text = "$(echo ran >~/a) `echo ran >~/b`; * %s%n \\c \\\" 'x' ${PATH}";
  const number = "now[$(echo ran >~/c)]";
  const printed = await failWith(
    { message: text, logs: text, warnings: `-f${text}`, running: text, [text]: text },
    shell,
  );
  expect(printed.lines).toEqual([
    `Warning: web: -f${text}`,
    "Last log lines on web:",
    `  | ${text}`,
    `web: revision 4f2a9c1b07de failed: ${text}`,
    ...SEE_MORE,
  ]);

  const reports = [{ time: number }, { state: "failed", failure: "missing", attemptTime: number }, { time: "08" }, {}];
  const counted = await runVm({ shell, report: ({ poll }) => reports[poll] });
  expect(counted).toMatchObject({ code: 0, polls: 3 });
  expect([...printed.litter, ...counted.litter]).toEqual([]);
});

test("control characters are replaced, other text is kept, and a message cannot start a line", async () => {
  const run = await failWith({ message: "a\x1b[2Jb\x9bc\u202ed\0e\x7f\ud800 größe 日本 🙂\r\nweb: is running" });
  expect(run.lines).toEqual([
    "web: revision 4f2a9c1b07de failed: a?[2Jb?c?d?e?? größe 日本 🙂 web: is running",
    ...SEE_MORE,
  ]);
});

test("escaped text reads the same as raw text", async () => {
  const report = ({ now }: any) =>
    `{"format":1,"instanceId":"42","time":${now}.5,"agent":"","message":"\\u00e9\\u65e5\\ud83d\\ude42\\/\\u009b\\\\n"}`;
  expect((await runVm({ report })).lines).toEqual(["web: the agent could not start: é日🙂/?\\n", ...SEE_MORE]);
});

test("a field cannot be forged from inside another", async () => {
  const forged = `x\nrunning ${REVISION}\n","state":"running`;
  const run = await failWith({ message: forged, nested: { state: "running" }, "state running": "", "": "" });
  expect(run).toMatchObject({ code: 1, output: expect.stringContaining("failed: x running") });
});

test("the largest report still leaves its reason in what Terraform repeats", async () => {
  const logs = `${"日".repeat(400)}\n`.repeat(100) + "last words";
  const run = await failWith({ logs, message: `the reason ${"\\".repeat(40_000)}` });
  expect(Buffer.byteLength(run.output)).toBeLessThan(8000);
  expect(run.output).toContain("  | last words\nweb: revision 4f2a9c1b07de failed: the reason");
});

test("warnings and a job's lines are capped, and none of them can pass for a line of ours", async () => {
  const flood = Array.from({ length: 99 }, (_, index) => `web: ${index}\x1b[2J${"x".repeat(index ? 0 : 9000)}`).join(
    "\n",
  );
  const { lines } = await runVm({ report: () => ({ state: "completed", warnings: flood, logs: flood }) });
  expect(lines.filter((line) => !/^(Warning: web:| {2}\|) web: \d+\?\[2Jx{0,1500}$/.test(line))).toEqual([
    "Last log lines on web:",
    "web: revision 4f2a9c1b07de is completed",
  ]);
  expect(lines).toHaveLength(102);
});

test("no text brings a control character to the terminal", async () => {
  const character = fc.oneof(fc.nat(0xff), fc.integer({ min: 0x2000, max: 0x206f }), fc.nat(0x10ffff));
  const text = fc.array(character, { minLength: 100, maxLength: 100 }).map((codes) => String.fromCodePoint(...codes));
  const property = fc.asyncProperty(text, text, async (message, logs) => {
    const run = await failWith({ message, logs, warnings: logs });
    expect(run.output).toContain("4f2a9c1b07de failed");
    expect(run.output).not.toMatch(HIDDEN);
  });
  await fc.assert(property, { seed: 1, numRuns: 8 });
});
