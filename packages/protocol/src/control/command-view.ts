import { z } from "zod";

const Paths = z.array(z.object({ path: z.string(), reason: z.string() }));

export const CommandView = z
  .object({
    shown: Paths.describe("What it can read beside the files that are sent. It counts as sent."),
    hidden: Paths.describe("What lies in those, and stays out."),
    suggested: Paths.describe("What it may need, and gets only with --run-with."),
  })
  .describe("What a command that runs on this machine can see.");
export type CommandView = z.infer<typeof CommandView>;
export type ViewEntry = CommandView["shown"][number];
