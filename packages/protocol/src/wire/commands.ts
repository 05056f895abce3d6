// A run's pause for a command, which its caller's machine answers.

import { z } from "zod";
import { KIB } from "../units.ts";

export const COMMAND_LIMITS = {
  /** Of all those that a caller names, which must fit in a header. */
  namedCharacters: 2000,
  characters: 4000,
  /** Of one run, as it goes back. */
  outputBytes: 32 * KIB,
  /** Of a file that travels with its command, before compression. */
  enclosedBytes: 512 * KIB,
} as const;

/** A note on a result that is no work, and so does not repeat the charge that a command has made. */
export const WAS_CHARGED = "was_charged";

const CommandWords = z.array(z.string().regex(/^[^\0]*$/)).min(1);

function fitsIn(characters: number): (words: unknown) => boolean {
  return (words) => JSON.stringify(words).length <= characters;
}

/** In a call's header. */
export const NamedCommands = z
  .array(CommandWords)
  .min(1)
  .refine(fitsIn(COMMAND_LIMITS.namedCharacters));

/** The body of a `command`. */
export const AskedCommand = z.object({
  words: CommandWords.refine(fitsIn(COMMAND_LIMITS.characters)),
  /** Its list of changes and some of its files, so that a small change needs no transfer. */
  enclosed: z.string().optional(),
  sizes: z.array(z.int().min(0)).max(256).optional(),
});
export type AskedCommand = z.infer<typeof AskedCommand>;

export const CommandRefusal = z.enum(["unnamed", "runs", "output", "failed"]);

/** The body of a `ran`. */
export const CommandAnswer = z.object({
  refused: CommandRefusal.optional().catch("failed"),
  exitCode: z.int().optional(),
  /** The limit that ended it, such as `time` or `memory`. */
  stoppedBy: z
    .string()
    .regex(/^[a-z]{1,16}$/)
    .optional(),
  output: z.string().max(2 * COMMAND_LIMITS.outputBytes),
  runsLeft: z.int().min(0),
});
export type CommandAnswer = z.infer<typeof CommandAnswer>;

/** Whether a command begins with all the words of one that its caller named. */
export function isNamedCommand(named: readonly string[][], words: readonly string[]): boolean {
  return named.some((start) => start.every((word, at) => word === words[at]));
}
