const MIB = 1024 * 1024;
const SECONDS: Record<string, number> = { h: 3600, m: 60, s: 1, ms: 1e-3, µs: 1e-6, us: 1e-6, ns: 1e-9 };

/** A duration as Go prints it, such as `1m30s`. */
export function seconds(duration = ""): number {
  const parts = [...duration.matchAll(/([\d.]+)([a-zµ]+)/g)];
  return parts.reduce((sum, [, count, unit]) => sum + Number(count) * SECONDS[unit], 0);
}

/** Bytes, or a size such as `64m`, rounded up. Undefined for what is no size, and for 0 and -1, which mean no limit. */
export function mebibytes(size: string | number = ""): number | undefined {
  const [, count, unit] = /^([\d.]+)([kmg]?)i?b?$/.exec(String(size).toLowerCase()) ?? [];
  return Math.ceil((Number(count) * 1024 ** ["", "k", "m", "g"].indexOf(unit)) / MIB) || undefined;
}
