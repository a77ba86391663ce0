const toNumber = (ip: string): number => ip.split(".").reduce((sum, octet) => sum * 256 + Number(octet), 0);

export const toIp = (value: number): string => [24, 16, 8, 0].map((shift) => (value >>> shift) & 255).join(".");

/** The first and last address of a range, or of a single IP. */
export function bounds(range: string): [number, number] {
  const [ip, bits = "32"] = range.split("/");
  const size = 2 ** (32 - Number(bits));
  const first = toNumber(ip) - (toNumber(ip) % size);
  return [first, first + size - 1];
}

export function contains(outer: string, inner: string): boolean {
  const [[outerFirst, outerLast], [innerFirst, innerLast]] = [bounds(outer), bounds(inner)];
  return outerFirst <= innerFirst && innerLast <= outerLast;
}
