// The commits from a call's base to its files, in a form that has no room for a hook or a setting.

import { z } from "zod";
import { KIB, MIB } from "../units.ts";
import { Content } from "./files.ts";

export const HISTORY_LIMITS = {
  /** Those that come with their own message. */
  commits: 100,
  /** With those that stand for what is not sent. */
  nodes: 400,
  /** Of the versions that neither the workspace nor the base has. */
  files: 10_000,
  bytes: 64 * MIB,
  textBytes: 16 * MIB,
  message: 16 * KIB,
  author: 200,
} as const;

/** In a history's list. Every other file there is a version, named by its digest. */
export const HISTORY_TEXT = "history.json";

/** Seconds and a zone, as git writes them. */
export const COMMIT_TIME = /^\d{1,11} [+-](?:(?:0\d|1[0-3])[0-5]\d|1400)$/;

const Position = z.int().min(0);
const Time = z.string().regex(COMMIT_TIME);
/** A path with `null` is deleted. */
const Edits = z.array(
  z.tuple([z.string(), Content.extend({ executable: z.boolean() }).nullable()]),
);

export const History = z.object({
  /** Each after its parents. */
  commits: z
    .array(
      z.object({
        parents: z.array(Position).max(HISTORY_LIMITS.nodes),
        author: z
          .string()
          .max(HISTORY_LIMITS.author)
          .regex(/^[^\p{Cc}<>]*$/u),
        authored: Time,
        committed: Time,
        message: z.string().regex(/^[^\0]*$/),
        /** To the files of its first parent, or with no parent to those of the base. */
        edits: Edits,
      }),
    )
    .max(HISTORY_LIMITS.nodes),
  base: Position,
  head: Position,
  /** To the files of `head`. */
  staged: Edits,
  /** Why some commits since the base are sent as one, if they are. */
  cut: z.enum(["bound", "shallow"]).optional(),
});
export type History = z.infer<typeof History>;
