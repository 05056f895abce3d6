// How much a model can be shown.

import type { Config } from "@skapi/host/home/config-schema";
import { KIB } from "@skapi/protocol/units";
import { clip } from "./clip.ts";
import { modelOf, type ModelUser } from "./model-config.ts";

/** An earlier turn of a session, as text. */
export interface PastTurn {
  user: string;
  assistant: string;
}

const USUAL_CONTEXT_TOKENS = 128_000;
/** Prose has about four, and code and other scripts about three. */
export const BYTES_A_TOKEN = 3;
const MAX_RESULT_LENGTH = 48 * KIB;
const CUT = "\n[A long part is cut here.]\n";

export function contextBytes(config: Config, skill?: ModelUser): number {
  return (modelOf(config, skill)?.context_tokens ?? USUAL_CONTEXT_TOKENS) * BYTES_A_TOKEN;
}

/** The most characters of one tool's result that a model is shown. */
export function resultLength(config: Config, skill?: ModelUser): number {
  return Math.min(MAX_RESULT_LENGTH, Math.floor(contextBytes(config, skill) / 4));
}

/** Keeps the end too, since that is where a program says what went wrong. */
export function cut(text: string, length: number): string {
  if (text.length <= length) return text;
  const kept = Math.max(0, length - CUT.length);
  const [head, tail] = [Math.ceil(kept * 0.7), Math.floor(kept * 0.3)];
  return clip(text, head) + CUT + text.slice(text.length - tail).toWellFormed();
}
