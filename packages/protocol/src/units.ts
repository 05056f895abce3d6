export const SECOND = 1000;
export const MINUTE = 60 * SECOND;
export const HOUR = 60 * MINUTE;
export const DAY = 24 * HOUR;

/** Of a term, a deadline or an invite. */
export const LONGEST_DURATION = 3650 * DAY;

export const KIB = 1024;
export const MIB = 1024 * KIB;

const DURATION_UNITS = { ms: 1, s: SECOND, m: MINUTE, h: HOUR, d: DAY, w: 7 * DAY };
const SIZE_UNITS = { b: 1, kib: KIB, mib: MIB, gib: 1024 * MIB };

function parseAmount(text: string, units: Record<string, number>): number | undefined {
  const [, amount, unit = ""] = /^(\d{1,9}(?:\.\d+)?) ?([a-z]+)$/.exec(text.trim()) ?? [];
  const scale = Object.hasOwn(units, unit) ? units[unit] : undefined;
  return scale === undefined ? undefined : Math.round(Number(amount) * scale);
}

/** Milliseconds in `500ms`, `30s`, `5m`, `2h`, `14d`, `2w` or `1h 30m`. A bare number is ambiguous. */
export function parseDuration(text: string): number | undefined {
  const spans = text.trim().split(/(?<=[a-z]) ?(?=\d)/);
  const ms = spans.reduce((sum, span) => sum + (parseAmount(span, DURATION_UNITS) ?? NaN), 0);
  return Number.isNaN(ms) ? undefined : ms;
}

/** Bytes in `512 B`, `16 KiB`, `16 MiB` or `1 GiB`. */
export function parseSize(text: string): number | undefined {
  return parseAmount(text.toLowerCase(), SIZE_UNITS);
}

export function formatSize(bytes: number): string {
  if (bytes < KIB) return `${bytes} B`;
  const [scale, unit] = bytes < MIB ? [KIB, "KiB"] : [MIB, "MiB"];
  return `${Number((bytes / scale).toFixed(1))} ${unit}`;
}

/** An ISO time, for a reader in any time zone: `2027-01-08 14:30 UTC`. */
export function inUtc(time: string): string {
  return `${time.slice(0, 16).replace("T", " ")} UTC`;
}
