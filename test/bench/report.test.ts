import { compared, judge, markdown, type Measure } from "../../scripts/bench/report";

const gap: Measure = {
  name: "Gap",
  unit: "ms",
  ...compared([{ name: "ours" }, { name: "script" }, { name: "konlet" }], [[140, 150, 1200], [200], [100]], Number),
};

test.each([
  ["ratio", 0.75, true],
  ["ratio", 0.74, false],
  ["median", 150, true],
  ["median", 149, false],
  ["max", 1200, true],
  ["max", 1199, false],
] as const)("a %s of at most %d is met: %s", (of, atMost, isMet) => {
  expect(judge({ ...gap, target: { of, atMost } }).isMet).toBe(isMet);
});

test.each([
  ["ratio", 0.75, true],
  ["ratio", 0.76, false],
  ["median", 150, true],
  ["median", 151, false],
] as const)("a %s of at least %d is met: %s", (of, atLeast, isMet) => {
  expect(judge({ ...gap, target: { of, atLeast } }).isMet).toBe(isMet);
});

test.each([[[]], [[{ name: "script", samples: [0] }]], [[{ name: "script", samples: [Infinity] }]]])(
  "a ratio to %j meets no target",
  (baselines) => {
    expect(judge({ ...gap, baselines, target: { of: "ratio", atMost: 1 } }).isMet).toBe(false);
    expect(judge({ ...gap, baselines, target: { of: "ratio", atLeast: 0 } }).isMet).toBe(false);
  },
);

test("the table has medians, spread, ratios and verdicts, and then the setting", () => {
  const measures: Measure[] = [
    { ...gap, target: { of: "ratio", atMost: 0.75 } },
    { name: "Failed", unit: "", samples: [0, 0, 2], target: { of: "max", atMost: 0 } },
    { name: "Crash", unit: "s", samples: [0.456], baselines: [{ name: "script", samples: [Infinity] }] },
    { name: "Rate", unit: "", samples: [900], target: { of: "median", atLeast: 1000 } },
  ];
  expect(markdown(measures.map(judge), { Hardware: "2 cores" }).split("\n")).toEqual([
    "| Measure | Ours                  | Baseline                       | Ratio        | Runs | Target  | Verdict    |",
    "| ------- | --------------------- | ------------------------------ | ------------ | ---- | ------- | ---------- |",
    "| Gap     | 150 ms (140 to 1,200) | script: 200 ms; konlet: 100 ms | 0.75×; 1.50× | 3    | ≤ 0.75× | met        |",
    "| Failed  | 0 (0 to 2)            |                                |              | 3    | 0       | **missed** |",
    "| Crash   | 0.46 s                | script: stays down             |              | 1    |         |            |",
    "| Rate    | 900                   |                                |              | 1    | ≥ 1,000 | **missed** |",
    "",
    "- Hardware: 2 cores",
  ]);
});
