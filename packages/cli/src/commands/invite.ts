import { count, formatDuration, fromNow } from "@skapi/client/words/format";
import { invitationLines, type NewInvite } from "@skapi/client/words/invitation";
import type { SkillStatus } from "@skapi/protocol/control/skills";
import type { InviteInfo } from "@skapi/protocol/control/trust";
import { decodeInvite } from "@skapi/protocol/invite";
import { shellWord } from "@skapi/protocol/shell";
import { atLeast } from "@skapi/protocol/tier";
import type { Command } from "commander";
import { type Cli, command } from "../cli.ts";
import { table } from "../table.ts";
import { type Line, note, styled } from "../terminal.ts";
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
  "To reach another machine, put this home on a public relay. It keeps its id and its peers.",
  "  on a server, behind HTTPS:  skapi relay --url wss://relay.example.com --port 8080",
  "                              skapi relay key add me",
  "  here:                       skapi network add <link>, and invite again",
  "docs/networks.md has the steps, also for a tunnel from this machine.",
];

function accessNotes({ skills, accessMs, calls }: NewInvite, served: SkillStatus[]): Line[] {
  const term = accessMs === null ? "" : ` for ${formatDuration(accessMs)}`;
  const lasting = (what: string): Line[] =>
    accessMs === null ? [`${what} does not expire. Add --access 14d for access that ends.`] : [];
  if (skills !== null) {
    const counted = calls === null ? "" : `, with ${count(calls, "call")} each`;
    return [
      `It opens ${skills.join(", ")}${term}${counted}, and nothing else.`,
      ...(calls === null ? lasting("That grant") : []),
    ];
  }
  const open = served.filter(
    ({ state, hidden, minTier }) =>
      state === "served" && !hidden && minTier !== null && atLeast("KNOWN", minTier),
  );
  return [
    `It makes its holder KNOWN${term}${open.length > 0 ? `, which opens ${count(open.length, "skill")}. Name fewer with --skills` : ""}.`,
    ...lasting("KNOWN"),
  ];
}

async function create(cli: Cli, flags: Flags): Promise<void> {
  const control = await cli.control();
  const { for: name, access: accessMs, expires: expiresMs, ...rest } = flags;
  const made = await control("invites/create", { name, accessMs, expiresMs, ...rest });
  const { skills } = await control("skills/list", {});
  if (!cli.json) note(styled("dim", "Paste this into a chat. The invite is not shown again."), "");
  cli.print(made, () => invitationLines(made, decodeInvite(made.invite).name));
  note(
    "",
    ...accessNotes(made, skills),
    `Take it back with: skapi invite revoke ${made.id}`,
    ...made.warnings.map((warning) => styled("yellow", warning)),
    ...(made.network === "local" ? LOCAL_ADVICE : []),
  );
}

function inviteTable(invites: InviteInfo[]): Line[] {
  if (invites.length === 0) return ["No invites. Make one with: skapi invite --for <name>"];
  return table(invites, {
    ID: (invite) => invite.id,
    FOR: (invite) => `${invite.name ?? "anyone"}${invite.team ? " (team)" : ""}`,
    STATE: (invite) => invite.state,
    GIVES: (invite) => invite.skills?.join(",") ?? "KNOWN",
    ACCESS: (invite) => (invite.accessMs === null ? "no end" : formatDuration(invite.accessMs)),
    CALLS: (invite) => invite.calls,
    USED: (invite) => `${invite.used}${invite.uses === null ? "" : ` of ${invite.uses}`}`,
    BY: (invite) => invite.usedBy.map(({ name }) => name).join(","),
    EXPIRES: (invite) => (invite.state === "open" ? fromNow(invite.expiresAt) : null),
  });
}

function revokedText({ id, name, team, used }: InviteInfo): string {
  const revoked = `Revoked ${id}${name === null ? "" : `, for ${name}`}.`;
  if (team) return `${revoked} Its members can no longer call.`;
  if (used === 0) return `${revoked} Nobody had used it.`;
  const remove = `skapi peers remove ${name === null ? "<peer>" : shellWord(name)}`;
  return `${revoked} Whoever used it keeps that access, until: ${remove}`;
}

export function inviteCommand(cli: Cli): Command {
  return command(
    "invite",
    "Make an invite, and print a block to paste into a chat. Its holder becomes KNOWN, or with " +
      "--skills gets only those.",
    "skapi invite --for client",
    "skapi invite --for acme --skills code-review,audit --access 14d",
    "skapi invite --for acme-ci --team --skills code-review --expires 90d",
  )
    .option("--for <name>", "what to call whoever uses it")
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
    .action((flags: Flags) => create(cli, flags))
    .addCommand(
      command("list", "List invites.", "skapi invite list").action(async () => {
        const { invites } = await cli.request("invites/list", {});
        cli.print({ invites }, () => inviteTable(invites));
      }),
    )
    .addCommand(
      command(
        "revoke <id|name|invite>",
        "Revoke an invite. A team's members lose their access with it.",
        "skapi invite revoke acme-ci",
      ).action(async (invite: string) => {
        const { invites, warnings } = await cli.request("invites/revoke", { invite });
        cli.print({ invites }, () => invites.map(revokedText));
        note(...warnings.map((warning) => styled("yellow", warning)));
      }),
    );
}
