import { previewChange } from "@skapi/client/previews";
import { fromNow } from "@skapi/client/words/format";
import { givesText, invitationLines } from "@skapi/client/words/invitation";
import { previewSentences } from "@skapi/client/words/preview";
import type { InviteInfo } from "@skapi/protocol/control/invites";
import { decodeInvite } from "@skapi/protocol/invite";
import type { Command } from "commander";
import { type Cli, command, subcommandsOf } from "../cli.ts";
import { makeChange } from "../make-change.ts";
import { table } from "../table.ts";
import { type Line, note, oneLine, styled, warn } from "../terminal.ts";
import { asCount, asDuration, asList } from "../values.ts";

interface Flags {
  for?: string;
  skills?: string[];
  access?: number;
  calls?: number;
  team?: true;
  uses?: number;
  expires?: number;
  network?: string;
}

const LOCAL_ADVICE = [
  "To reach another machine, join a public relay. You keep your skills and your clients.",
  "  on a server, behind HTTPS:  skapi relay --url wss://relay.example.com --port 8080",
  "                              skapi relay key add me",
  "  here:                       skapi network add <link>, and invite again",
  "docs/networks.md has the steps, also for a tunnel from this machine.",
];

async function create(cli: Cli, flags: Flags): Promise<void> {
  const { for: name, access: accessMs, expires: expiresMs, ...rest } = flags;
  const request = { name, accessMs, expiresMs, ...rest };
  const { preview, commit } = await previewChange(await cli.control(), "invites/create", request);
  const made = await commit();
  if (!cli.json) note(styled("dim", "Paste this into a chat. The invite is not shown again."), "");
  cli.print(made, () => invitationLines(made, decodeInvite(made.invite).name));
  const gift = made.skills === null ? "KNOWN" : "That access";
  const isEndless = !made.given && (made.accessMs ?? made.calls) === null;
  note(
    "",
    ...previewSentences(preview).map(oneLine),
    ...(isEndless ? [`${gift} does not expire. Add --access 14d for access that ends.`] : []),
    `Take it back with: skapi invite revoke ${made.id}`,
  );
  warn(made.warnings);
  if (made.network === "local") note(...LOCAL_ADVICE);
}

function inviteTable(invites: InviteInfo[]): Line[] {
  if (invites.length === 0) return ["No invites. Make one with: skapi invite --for <name>"];
  return table(invites, {
    ID: (invite) => invite.id,
    FOR: (invite) =>
      `${invite.name ?? invite.peer?.name ?? "anyone"}${invite.team ? " (team)" : ""}`,
    STATE: (invite) => invite.state,
    USED: (invite) => `${invite.used}${invite.uses === null ? "" : ` of ${invite.uses}`}`,
    BY: (invite) => invite.usedBy.map(({ name }) => name).join(","),
    EXPIRES: (invite) => (invite.state === "open" ? fromNow(invite.expiresAt) : null),
    GIVES: givesText,
  });
}

export function inviteCommand(cli: Cli): Command {
  const group = command(
    "invite",
    "Make an invite, and print a block to paste into a chat. Its holder becomes KNOWN, or with " +
      "--skills gets only those.",
    "skapi invite --for client",
    "skapi invite --for acme --skills code-review,audit --access 14d",
    "skapi invite --for acme-ci --team --skills code-review --expires 90d",
    "skapi invite --for acme-ci --team    # again: a new secret for the same team",
  )
    .option("--for <name>", "the peer or team that it is a key to, which is made if it is new")
    .option("--skills <a,b>", "grant these skills, and no tier", asList)
    .option("--access <duration>", "how long the access lasts (default: no end)", asDuration)
    .option("--calls <n>", "how many calls it gives to each of --skills", asCount)
    .option("--team", "reusable, and all who use it count as one peer")
    .option("--uses <n>", "how often it can be used (default: 1, or no limit for a team)", asCount)
    .option(
      "--expires <duration>",
      "how long it can be used (default: 7d, or a team's longer --access)",
      asDuration,
    )
    .option("--network <network>", "which of this home's (default: one that others can reach)")
    .action((flags: Flags) => create(cli, flags));
  const subcommand = subcommandsOf(group);

  subcommand("list", "List invites.", "skapi invite list").action(async () => {
    const { invites } = await cli.request("invites/list", {});
    cli.print({ invites }, () => inviteTable(invites));
  });

  subcommand(
    "revoke <id|name|invite>",
    "Revoke an invite. A team loses the members that joined by it.",
    "skapi invite revoke acme-ci",
  ).action(async (invite: string) => {
    const { warnings } = await makeChange(cli, "invites/revoke", { invite });
    warn(warnings);
  });

  return group;
}
