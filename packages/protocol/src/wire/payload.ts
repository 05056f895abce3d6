import { isJsonObject, type JsonObject, parseJson } from "../json.ts";
import { endOfString, inexactNumber, QUOTE } from "../json-text.ts";
import type { Result } from "../result.ts";
import { formatSize } from "../units.ts";

export interface PayloadLimits {
  payload: number;
  depth: number;
}

/** `{}` is two bytes of text and some sixty of heap, so size alone does not bound memory. */
export const MAX_CONTAINERS = 1_000_000;

/** Which limit a JSON text is past, found without building its value. */
export function pastLimit(text: string, limits: PayloadLimits): string | undefined {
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
  const excess = pastLimit(text, limits);
  if (excess !== undefined) return { ok: false, error: { code: "TOO_LARGE", reason: excess } };
  const value = parseJson(text);
  const inexact = inexactNumber(text);
  if (isJsonObject(value) && inexact === undefined) return { ok: true, value };
  const reason = isJsonObject(value)
    ? `not exact as JSON, because of the number ${inexact}`
    : "not a JSON object";
  return { ok: false, error: { code: "INVALID_INPUT", reason } };
}

/** The payload's text, or which limit it is past. */
export function formatPayload(value: JsonObject, limits: PayloadLimits): Result<string> {
  try {
    const text = JSON.stringify(value);
    const excess = pastLimit(text, limits);
    return excess === undefined ? { ok: true, value: text } : { ok: false, error: excess };
  } catch {
    return { ok: false, error: `nested more than ${limits.depth} levels deep, or not JSON` };
  }
}
