import { isJsonObject, type JsonObject, parseJson } from "../json.ts";
import type { Result } from "../result.ts";
import { formatSize } from "../units.ts";

export interface PayloadLimits {
  payload: number;
  depth: number;
}

/** `{}` is two bytes of text and some sixty of heap, so size alone does not bound memory. */
export const MAX_CONTAINERS = 1_000_000;

const [QUOTE, BACKSLASH] = [0x22, 0x5c];

function endOfString(text: string, opening: number): number {
  for (let quote = text.indexOf('"', opening + 1); quote !== -1;) {
    let backslashes = 0;
    while (text.charCodeAt(quote - backslashes - 1) === BACKSLASH) backslashes++;
    if (backslashes % 2 === 0) return quote;
    quote = text.indexOf('"', quote + 1);
  }
  return text.length;
}

/** Which limit a JSON text is past, found without building its value. */
export function excessOf(text: string, limits: PayloadLimits): string | undefined {
  if (Buffer.byteLength(text) > limits.payload) return `larger than ${formatSize(limits.payload)}`;
  let depth = 0;
  let containers = 0;
  for (let at = 0; at < text.length; at++) {
    const char = text.charCodeAt(at);
    if (char === QUOTE) {
      at = endOfString(text, at);
    } else if (char === 0x5b || char === 0x7b) {
      if (++depth > limits.depth) return `nested more than ${limits.depth} levels deep`;
      if (++containers > MAX_CONTAINERS) return `made of over ${MAX_CONTAINERS} objects and lists`;
    } else if (char === 0x5d || char === 0x7d) {
      depth--;
    }
  }
  return undefined;
}

export interface PayloadFault {
  code: "TOO_LARGE" | "INVALID_INPUT";
  reason: string;
}

export function parsePayload(
  text: string,
  limits: PayloadLimits,
): Result<JsonObject, PayloadFault> {
  const excess = excessOf(text, limits);
  if (excess !== undefined) return { ok: false, error: { code: "TOO_LARGE", reason: excess } };
  const value = parseJson(text);
  return isJsonObject(value)
    ? { ok: true, value }
    : { ok: false, error: { code: "INVALID_INPUT", reason: "not a JSON object" } };
}

/** The payload's text, or which limit it is past. */
export function formatPayload(value: JsonObject, limits: PayloadLimits): Result<string> {
  try {
    const text = JSON.stringify(value);
    const excess = excessOf(text, limits);
    return excess === undefined ? { ok: true, value: text } : { ok: false, error: excess };
  } catch {
    return { ok: false, error: `nested more than ${limits.depth} levels deep, or not JSON` };
  }
}
