import { Harness, items } from "./harness";

test("guest attributes allow 3 queries a second and 10 a minute", async () => {
  const h = new Harness();
  await h.createVm("web", { metadata: { items: items({ "enable-guest-attributes": "TRUE" }) } });
  const now = jest.spyOn(Date, "now");
  const acceptedAt = async (second: number) => {
    now.mockReturnValue(second * 1000);
    const write = () => h.fromVm("web", "instance/guest-attributes/app/state", { method: "PUT", body: "ready" });
    const replies = await Promise.all(Array.from({ length: 5 }, write));
    return replies.filter(({ status }) => status !== 429).length;
  };
  try {
    const accepted = [];
    for (const second of [0, 1, 2, 3, 59, 60]) accepted.push(await acceptedAt(second));
    expect(accepted).toEqual([3, 3, 3, 1, 0, 3]);
    h.google.resetRateLimits();
    expect(await acceptedAt(60)).toBe(3);
  } finally {
    now.mockRestore();
    await h.close();
  }
});
