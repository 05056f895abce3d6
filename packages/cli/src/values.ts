import { resolve } from "node:path";
import { JOB_KEY, JOB_KEY_FORM } from "@skapi/protocol/job-key";
import { parseTier, type Tier } from "@skapi/protocol/tier";
import { LONGEST_DURATION, parseDuration } from "@skapi/protocol/units";
import { InvalidArgumentError } from "commander";

// Parsers for commander's `option` and `argument`. What they throw is a usage error.

export function asDuration(text: string): number {
  const ms = parseDuration(text);
  if (ms !== undefined && ms > 0 && ms <= LONGEST_DURATION) return ms;
  throw new InvalidArgumentError("Give a duration such as 30s, 5m, 2h or 14d, up to ten years.");
}

export function asCount(text: string): number {
  if (/^[1-9]\d{0,8}$/.test(text)) return Number(text);
  throw new InvalidArgumentError("Give a whole number, 1 or more.");
}

export function asJobKey(text: string): string {
  if (JOB_KEY.test(text)) return text;
  throw new InvalidArgumentError(`Give ${JOB_KEY_FORM}.`);
}

export function asTier(text: string): Tier {
  const tier = parseTier(text);
  if (tier !== undefined) return tier;
  throw new InvalidArgumentError("The tiers are UNTRUSTED, KNOWN, INTERNAL and PRIVILEGED.");
}

/** `a,b`, and the option may be repeated. */
export function asList(text: string, earlier: string[] = []): string[] {
  const names = text.split(",").map((name) => name.trim());
  if (names.every((name) => name === ""))
    throw new InvalidArgumentError("Give a list such as a,b.");
  return [...new Set([...earlier, ...names.filter(Boolean)])];
}

/** `Date` would read 30 February as a day in March. */
function isDay(text: string): boolean {
  return /^\d{4}-\d\d-\d\d$/.test(text) && new Date(text).toJSON()?.startsWith(text);
}

/** A day in UTC, given as itself or as a duration back from now. */
export function asDay(text: string): string {
  if (isDay(text)) return text;
  if (parseDuration(text) === undefined) {
    throw new InvalidArgumentError("Give a day such as 2027-01-31, or a duration such as 30d.");
  }
  return new Date(Date.now() - asDuration(text)).toISOString().slice(0, 10);
}

/** A duration from now, the end of a day, or a time. Without an offset it is this machine's. */
export function asDeadline(text: string): string {
  if (parseDuration(text) !== undefined) {
    return new Date(Date.now() + asDuration(text)).toISOString();
  }
  const [, day = "", clock = "23:59:59"] =
    /^(\S{10})(?:[T ](\d\d:\d\d[\d:.]*(?:Z|[+-]\d\d:\d\d)?))?$/.exec(text) ?? [];
  const time = isDay(day) ? Date.parse(`${day}T${clock}`) : Number.NaN;
  if (Number.isNaN(time)) {
    throw new InvalidArgumentError("Give 14d, 2027-01-31 or 2027-01-31T17:00, for example.");
  }
  if (time <= Date.now()) throw new InvalidArgumentError("That time has passed.");
  return new Date(time).toISOString();
}

/** An unset variable in a script must not pass for the current folder, or for no choice at all. */
export function asNonEmpty(text: string): string {
  if (text !== "") return text;
  throw new InvalidArgumentError("It is empty. Is a variable not set?");
}

export function asFullPath(text: string): string {
  return resolve(asNonEmpty(text));
}

export function asRepeated(text: string, earlier: string[] = []): string[] {
  return [...earlier, asNonEmpty(text)];
}
