import { z } from "zod";
import { route } from "../route.ts";
import { CommandRefusal } from "../wire/commands.ts";

export const CommandRun = z.object({
  command: z.string().describe("Its arguments are the skill's."),
  ms: z.int().optional().describe("How long it took. Unset while it runs."),
  exitCode: z.int().optional(),
  stoppedBy: z
    .string()
    .optional()
    .describe("The limit that ended it, or `skill` if its answer was no longer wanted."),
  refused: CommandRefusal.optional().describe("Why it did not run."),
});
export type CommandRun = z.infer<typeof CommandRun>;

export const COMMAND_ROUTES = {
  "jobs/log": route(
    "List the commands that a call has run on this machine, with all that one of them printed.",
    z.strictObject({
      job: z.string(),
      run: z.int().min(1).optional().describe("Which one, from 1. The default is the last."),
    }),
    z.object({ commands: z.array(CommandRun), run: z.int(), log: z.string() }),
  ),
};
