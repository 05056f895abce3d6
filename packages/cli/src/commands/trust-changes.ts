import { grantTexts, openSkills, tierText } from "@skapi/client/words/access";
import type { PeerDetail, SkillAccess } from "@skapi/protocol/control/trust";
import { shellWord } from "@skapi/protocol/shell";
import type { Tier } from "@skapi/protocol/tier";
import type { Command } from "commander";
import { type Cli, command } from "../cli.ts";
import { note, styled } from "../terminal.ts";
import { asCount, asDuration, asTier } from "../values.ts";

function standing(peer: PeerDetail): string {
  return `${peer.name} is ${tierText(peer)}${peer.okr === null ? "" : `, in the OKR ${peer.okr}`}.`;
}

function accessTo(peer: PeerDetail, skill: string): SkillAccess | undefined {
  return peer.access.find((access) => access.skill === skill);
}

function lostGrants(before: SkillAccess | undefined, how: string): string[] {
  return before ? grantTexts(before).map((text) => `${how} its grant: ${text}.`) : [];
}

function promote(cli: Cli): Command {
  return command(
    "promote <peer>",
    "Raise a peer one tier.",
    "skapi trust promote acme --okr q3-audit",
    "skapi trust promote acme --to internal --for 2h",
  )
    .option("--to <tier>", "raise it to this tier", asTier)
    .option("--okr <name>", "add it to this OKR, at whose end it falls a tier")
    .option("--for <duration>", "fall back after this long", asDuration)
    .action(async (peer: string, flags: { to?: Tier; okr?: string; for?: number }) => {
      const control = await cli.control();
      const { to, okr, for: forMs } = flags;
      const after = await control("trust/promote", { peer, to, okr, forMs });
      const lasting = after.until === null && after.okr === null;
      const undo = `This does not expire. Lower it with: skapi trust demote ${shellWord(after.name)}`;
      cli.print(after, () => [standing(after), openSkills(after), ...(lasting ? [undo] : [])]);
    });
}

function demote(cli: Cli): Command {
  return command(
    "demote <peer>",
    "Lower a peer one tier.",
    "skapi trust demote acme --to untrusted",
  )
    .option("--to <tier>", "lower it to this tier", asTier)
    .action(async (peer: string, { to }: { to?: Tier }) => {
      const after = await cli.request("trust/demote", { peer, to });
      cli.print(after, () => [standing(after), openSkills(after)]);
    });
}

function finishedText(okr: string, target: string): string {
  return okr === target
    ? `The OKR ${okr} is done.`
    : `${target} has no more part in the OKR ${okr}.`;
}

function okrDone(cli: Cli): Command {
  return command(
    "okr-done <okr|peer>",
    "Finish an OKR, or one peer's part; the last part finishes it. Each peer above KNOWN falls a tier, and the OKR's grants end.",
    "skapi trust okr-done q3-audit",
    "skapi trust okr-done acme",
  ).action(async (target: string) => {
    const done = await cli.request("trust/okr-done", { target });
    cli.print(done, () => [
      ...(done.okr === null ? [] : [finishedText(done.okr, target)]),
      ...done.peers.flatMap((peer) => [
        peer.from === peer.tier
          ? `${peer.name} stays ${peer.tier}.`
          : `${peer.name} falls from ${peer.from} to ${peer.tier}.`,
        openSkills(peer),
      ]),
    ]);
  });
}

function grant(cli: Cli): Command {
  return command(
    "grant <peer> <skill>",
    "Open one skill, hidden or not, to one peer.",
    "skapi trust grant acme code-review --for 14d --calls 100",
  )
    .option("--for <duration>", "end it after this long", asDuration)
    .option("--calls <n>", "end it after this many calls", asCount)
    .option("--okr <name>", "end it with this OKR")
    .action(
      async (
        peer: string,
        skill: string,
        flags: { for?: number; calls?: number; okr?: string },
      ) => {
        const control = await cli.control();
        const { for: forMs, calls, okr } = flags;
        const before = accessTo(await control("trust/show", { peer }), skill);
        const after = await control("trust/grant", { peer, skill, forMs, calls, okr });
        cli.print(after, () => [
          `Granted ${skill} to ${after.name}.${before?.denied ? " That lifts its denial." : ""}`,
          ...lostGrants(before, "It replaces"),
          openSkills(after),
        ]);
        if (accessTo(after, skill)?.byTier) {
          const fix = "Hide the skill, or demote the peer, for the grant to be a limit.";
          note(
            styled("yellow", `As ${after.tier} it can call ${skill} without the grant too. ${fix}`),
          );
        }
      },
    );
}

function deny(cli: Cli): Command {
  return command(
    "deny <peer> <skill>",
    "Close one skill to one peer, whatever its tier.",
    "skapi trust deny acme payroll",
  ).action(async (peer: string, skill: string) => {
    const before = accessTo(await cli.request("trust/show", { peer }), skill);
    const after = await cli.request("trust/deny", { peer, skill });
    const undo = `skapi trust revoke ${shellWord(after.name)} ${shellWord(skill)}`;
    cli.print(after, () => [
      `Denied. Lift the denial with: ${undo}`,
      ...lostGrants(before, "That also ends"),
      openSkills(after),
    ]);
  });
}

function revoke(cli: Cli): Command {
  return command(
    "revoke <peer> <skill>",
    "Take back a grant or a denial, so that the peer's tier decides.",
    "skapi trust revoke acme code-review",
  ).action(async (peer: string, skill: string) => {
    const after = await cli.request("trust/revoke", { peer, skill });
    cli.print(after, () => [`Revoked. ${standing(after)}`, openSkills(after)]);
  });
}

/** The subcommands of `trust` by which an owner changes a peer's access. */
export function accessChanges(cli: Cli): Command[] {
  return [promote, demote, okrDone, grant, deny, revoke].map((make) => make(cli));
}
