import { MINUTE } from "@skapi/protocol/units";

const MAX_LENGTH = 400;

const lastLogged = new Map<string, number>();

/** At most one line a minute for each `topic`, so that an outage or a stranger cannot fill the log. */
export function logWarning(topic: string, detail: string): void {
  const now = Date.now();
  if (now - (lastLogged.get(topic) ?? 0) < MINUTE) return;
  lastLogged.set(topic, now);
  const text = detail.slice(0, MAX_LENGTH).replaceAll(/\p{C}+/gu, " ");
  console.error(`${topic}: ${text}`);
}
