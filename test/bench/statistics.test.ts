import { inTurn, summarize } from "../../scripts/bench/statistics";

test.each([
  [[7], { median: 7, min: 7, max: 7 }],
  [[100, 9, 20], { median: 20, min: 9, max: 100 }],
  [[4, 1000, 1, 2], { median: 3, min: 1, max: 1000 }],
])("%j is summarized by value, not by text", (samples, summary) => {
  expect(summarize(samples)).toEqual(summary);
});

test("no samples are an error, not a figure", () => {
  expect(() => summarize([])).toThrow("no samples");
});

test("contenders take turns at going first, and each keeps its own results", async () => {
  let order = "";
  const results = await inTurn(["a", "b", "c"], 3, async (name) => `${name}${(order += name).length}`);
  expect(order).toBe("abcbcacab");
  expect(results).toEqual([
    ["a1", "a6", "a8"],
    ["b2", "b4", "b9"],
    ["c3", "c5", "c7"],
  ]);
});
