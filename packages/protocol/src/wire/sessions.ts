import { z } from "zod";
import { isJsonObject, type JsonObject } from "../json.ts";

export const MAX_OPTIONS = 26;
/** A question is free, so a job's questions must not be able to hold its answer. */
export const QUESTION_LIMITS = { characters: 1000, aJob: 10 };

/** Safe to print in a command. */
export const SessionId = z.string().regex(/^[a-z0-9]{16,64}$/);

/** In a call's header. */
export const SessionRequest = z.object({
  /** Without it, the call asks to open a session. */
  id: z.string().max(64).optional(),
  /** The caller cannot take a model's question in place of an output with other fields. */
  keepSchema: z.boolean().optional(),
});
export type SessionRequest = z.infer<typeof SessionRequest>;

export const EndSession = z.object({ id: z.string().max(64) });

/** In a result's header, while the session can go on. */
export const SessionReport = z.object({
  id: SessionId,
  turnsLeft: z.int().min(0),
  /** A span and not a time, since the two clocks may differ. */
  idleMs: z.int().min(0),
});
export type SessionReport = z.infer<typeof SessionReport>;

/** The body of a result whose header has `question`. */
export const Question = z.object({
  question: z.string(),
  options: z.array(z.string()).max(MAX_OPTIONS).optional(),
});
export type Question = { question: string; options?: string[] };

export function isTooLong({ question, options = [] }: Question): boolean {
  return [question, ...options].join("").length > QUESTION_LIMITS.characters;
}

/** A later turn may be plain words, whatever the skill's input schema. */
export function wordsIn(input: JsonObject): string | undefined {
  const { request, ...others } = input;
  return typeof request === "string" && Object.keys(others).length === 0 ? request : undefined;
}

/** Whether a schema is one text under `key`, as the default ones are. */
export function isOneText({ properties }: JsonObject, key: string): boolean {
  if (!isJsonObject(properties) || Object.keys(properties).join() !== key) return false;
  const field = properties[key];
  return isJsonObject(field) && field["type"] === "string" && !("enum" in field);
}
