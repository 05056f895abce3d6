import type { CallRequest } from "@skapi/protocol/control/calls";
import { type Command, Option } from "commander";
import { asNonEmpty } from "./values.ts";

export interface SessionFlags {
  continue?: true;
  session?: string;
}

export function withSessionOptions(command: Command): Command {
  return command
    .addOption(
      new Option("--continue", "follow up your last call to this skill from this folder").conflicts(
        "session",
      ),
    )
    .option(
      "--session <id>",
      "follow up in that session; with new, open one in which any skill may ask",
      asNonEmpty,
    );
}

export function followsUp({ continue: last, session }: SessionFlags): boolean {
  return last ?? (session !== undefined && session !== "new");
}

/** A script that reads a structured output, and knows of no sessions, must not get a question instead. */
export function sessionOf({
  continue: last,
  session,
}: SessionFlags): Pick<CallRequest, "session" | "keepSchema"> {
  if (last) return { session: "last" };
  if (session === undefined) return { session: true, keepSchema: true };
  return { session: session === "new" || session };
}
