import { DAY, HOUR, MINUTE, SECOND } from "@skapi/protocol/units";

const SPANS = [
  [DAY, "d"],
  [HOUR, "h"],
  [MINUTE, "m"],
  [SECOND, "s"],
] as const;

/** The two largest units: `14d`, `2h 5m`, `850ms`. */
export function formatDuration(ms: number): string {
  if (ms < SECOND) return `${Math.round(ms)}ms`;
  const index = SPANS.findIndex(([span]) => ms >= span);
  const [large, small] = SPANS.slice(index);
  const step = (small ?? large)?.[0] ?? SECOND;
  const rounded = Math.round(ms / step) * step;
  return SPANS.map(([span, unit], at) => {
    const amount = Math.floor((rounded % (SPANS[at - 1]?.[0] ?? Infinity)) / span);
    return amount > 0 ? `${amount}${unit}` : "";
  })
    .filter(Boolean)
    .join(" ");
}

/** In this machine's time zone: `2027-01-08 14:30:00`. */
export function formatTime(iso: string): string {
  const time = new Date(iso);
  const local = new Date(time.getTime() - time.getTimezoneOffset() * MINUTE);
  return local.toISOString().slice(0, 19).replace("T", " ");
}

/** `in 2h 5m`, or `3d ago`. */
export function fromNow(iso: string): string {
  const ms = Date.parse(iso) - Date.now();
  const span = formatDuration(Math.max(Math.abs(ms), SECOND));
  return ms > 0 ? `in ${span}` : `${span} ago`;
}

export function formatEnd(iso: string): string {
  return `${formatTime(iso).slice(0, 16)} (${fromNow(iso)})`;
}

export function count(amount: number, noun: string): string {
  return `${amount} ${noun}${amount === 1 ? "" : "s"}`;
}
