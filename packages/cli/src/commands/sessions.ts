import { fromNow } from "@skapi/client/words/format";
import type { Command } from "commander";
import { type Cli, command, subcommandsOf } from "../cli.ts";
import { table } from "../table.ts";

export function sessionsCommand(cli: Cli): Command {
  const group = command(
    "sessions",
    "Look after the conversations that can go on: yours with peers' skills, and theirs with yours.",
    "skapi sessions",
  );
  const subcommand = subcommandsOf(group, "list");

  subcommand(
    "list",
    "List sessions, as a caller and as an owner, the latest first.",
    "skapi sessions list",
  ).action(async () => {
    const { sessions } = await cli.request("sessions/list", {});
    cli.print({ sessions }, () =>
      sessions.length === 0
        ? ["No sessions. Start one with: skapi chat <peer> <skill>"]
        : table(sessions, {
            SESSION: ({ session }) => session,
            PEER: ({ peer }) => peer.name,
            SKILL: ({ skill, role }) => `${skill} (${role === "owner" ? "yours" : "theirs"})`,
            TURNS: ({ turns }) => `${turns}`,
            USED: ({ usedAt }) => fromNow(usedAt),
            ENDS: ({ endsAt }) => fromNow(endsAt),
          }),
    );
  });

  subcommand(
    "end <session>",
    "End a session, and have its history deleted.",
    "skapi sessions end <session>",
  ).action(async (session: string) => {
    const ended = await cli.request("sessions/end", { session });
    cli.print(ended, () => [`Ended the session of ${ended.skill} with ${ended.peer.name}.`]);
  });

  return group;
}
