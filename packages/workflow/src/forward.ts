import { isJsonObject, type Json } from "@skapi/protocol/json";

/** What shows as nothing: format and control characters but tab, CR and LF, and stray surrogates. */
const INVISIBLE = /[\p{Cf}\p{Cs}\p{Default_Ignorable_Code_Point}]|[^\P{Cc}\t\r\n]/gu;

/** The tokens with which chat models' templates open and close a turn. None holds a space. */
const CHAT_MARKER = new RegExp(
  [
    String.raw`<[|｜][^\s<>|｜]{1,64}(?:[|｜]>|>)`,
    String.raw`<\w{1,32}\|>`,
    String.raw`<</?SYS>>`,
    String.raw`</?(?:s|bos|eos|think|(?:start|end)_of_turn|tool_call|tool_response)>`,
    String.raw`\[/?(?:INST|SYSTEM_PROMPT|AVAILABLE_TOOLS|TOOL_CALLS|TOOL_RESULTS)\]`,
  ].join("|"),
  "g",
);

export interface Forwarded {
  value: Json;
  /** How many characters and markers were taken out. */
  removed: number;
  /** Whether it was shortened to fit its limit. */
  cut: boolean;
}

function sizeOf(value: Json): number {
  return Buffer.byteLength(JSON.stringify(value));
}

function mapTexts(value: Json, change: (text: string) => string): Json {
  if (typeof value === "string") return change(value);
  if (Array.isArray(value)) return value.map((item) => mapTexts(item, change));
  if (!isJsonObject(value)) return value;
  return Object.fromEntries(
    Object.entries(value).map(([key, item]) => [change(key), mapTexts(item, change)]),
  );
}

function fitText(text: string, bytes: number): string {
  let [length, used] = [0, sizeOf("")];
  for (const character of text) {
    used += /^[ !#-[\]-~]$/.test(character) ? 1 : sizeOf(character) - sizeOf("");
    if (used > bytes) break;
    length += character.length;
  }
  return text.slice(0, length);
}

/** Keeps the first items whole. Only a first item that is too large by itself is shortened. */
function fitList(items: Json[], bytes: number): Json[] {
  let used = "[]".length - ",".length;
  const end = items.findIndex((item) => (used += sizeOf(item) + ",".length) > bytes);
  if (end > 0) return items.slice(0, end);
  const first = fit(items[0] ?? null, bytes - "[]".length);
  return first === undefined ? [] : [first];
}

/** The smallest fields go first, so that one huge field cannot crowd out those beside it. */
function fitFields(fields: [string, Json][], bytes: number): Json {
  const kept = new Map<string, Json>();
  let left = bytes - "{}".length;
  const bySize = fields
    .map(([key, value]) => ({ key, value, size: sizeOf(key) + sizeOf(value) }))
    .toSorted((a, b) => a.size - b.size);
  for (const [index, { key, value }] of bySize.entries()) {
    const overhead = sizeOf(key) + ":,".length;
    const fitted = fit(value, Math.floor(left / (bySize.length - index)) - overhead);
    if (fitted === undefined) continue;
    kept.set(key, fitted);
    left -= overhead + sizeOf(fitted);
  }
  return Object.fromEntries(
    fields.flatMap(([key]) => (kept.has(key) ? [[key, kept.get(key) ?? null]] : [])),
  );
}

/** The value itself if its JSON fits, else a shorter one of its type, else nothing. */
function fit(value: Json, bytes: number): Json | undefined {
  if (sizeOf(value) <= bytes) return value;
  if (bytes < 2) return undefined;
  if (typeof value === "string") return fitText(value, bytes);
  if (Array.isArray(value)) return fitList(value, bytes);
  return isJsonObject(value) ? fitFields(Object.entries(value), bytes) : undefined;
}

/**
 * Makes one peer's output fit to send to another. What is too large is shortened, not refused:
 * else a peer could stop the steps after it by saying too much.
 */
export function forward(output: Json, limitBytes: number): Forwarded {
  let removed = 0;
  const replaceWith = (replacement: string) => (): string => {
    removed++;
    return replacement;
  };
  // Invisible characters go first, since they can split a marker. A marker leaves a space, so that
  // the texts on either side of it cannot join into a new one.
  const clean = mapTexts(output, (text) =>
    text.replaceAll(INVISIBLE, replaceWith("")).replaceAll(CHAT_MARKER, replaceWith(" ")),
  );
  const value = fit(clean, limitBytes) ?? null;
  return { value, removed, cut: value !== clean };
}
