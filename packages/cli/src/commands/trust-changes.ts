import { SkapiError } from "@skapi/protocol/errors";
import { shellWord } from "@skapi/protocol/shell";
import type { Tier } from "@skapi/protocol/tier";
import type { Command } from "commander";
import { type Cli, command, subcommandsOf } from "../cli.ts";
import { makeChange } from "../make-change.ts";
import { asCount, asDuration, asTier } from "../values.ts";

function oneTier(word: Tier | undefined, option: Tier | undefined): Tier | undefined {
  if (word === undefined || option === undefined || word === option) return word ?? option;
  throw new SkapiError("USAGE", `That names both ${word} and ${option}. Give one tier.`);
}

/** `path` is `trust okr-done` or `okr done`. */
export function finishCommand(cli: Cli, path: string): Command {
  return command(
    `${path.split(" ")[1]} <okr|peer>`,
    "Finish an OKR, or one peer's part; the last part finishes it. What was given for it ends. " +
      "A peer's other tiers fall to one below the tier that it had, but not below KNOWN.",
    `skapi ${path} q3-audit`,
    `skapi ${path} acme`,
  )
    .option("--okr <name>", "for a peer that is in several: in which its part ends")
    .action(async (target: string, { okr }: { okr?: string }) => {
      await makeChange(cli, "trust/okr-done", { target, okr });
    });
}

interface GrantFlags {
  for?: number;
  calls?: number;
  okr?: string;
  add?: true;
}

/** The subcommands of `trust` by which an owner changes a peer's access. */
export function addAccessChanges(cli: Cli, trust: Command): void {
  const subcommand = subcommandsOf(trust);

  subcommand(
    "promote <peer>",
    "Raise a peer one tier, or to the one that you name.",
    "skapi trust promote acme --okr q3-audit",
    "skapi trust promote acme internal --for 2h",
  )
    .argument("[tier]", "the same as --to", asTier)
    .option("--to <tier>", "raise it to this tier", asTier)
    .option("--okr <name>", "give the tier only until this OKR ends")
    .option("--for <duration>", "fall back after this long", asDuration)
    .action(
      async (
        peer: string,
        tier: Tier | undefined,
        flags: { to?: Tier; okr?: string; for?: number },
      ) => {
        const request = { peer, to: oneTier(tier, flags.to), okr: flags.okr, forMs: flags.for };
        await makeChange(cli, "trust/promote", request, ({ name, until, okr }) =>
          (until ?? okr) === null ? [`Lower it with: skapi trust demote ${shellWord(name)}`] : [],
        );
      },
    );

  subcommand(
    "demote <peer>",
    "Lower a peer one tier, or to the one that you name. Its grants stay.",
    "skapi trust demote acme untrusted",
  )
    .argument("[tier]", "the same as --to", asTier)
    .option("--to <tier>", "lower it to this tier", asTier)
    .action(async (peer: string, tier: Tier | undefined, { to }: { to?: Tier }) => {
      await makeChange(cli, "trust/demote", { peer, to: oneTier(tier, to) });
    });

  trust.addCommand(finishCommand(cli, "trust okr-done"));

  subcommand(
    "grant <peer> <skill>",
    "Open one skill, hidden or not, to one peer. It replaces the peer's grants for that skill, " +
      "or with --okr only that OKR's.",
    "skapi trust grant acme code-review --for 14d --calls 100",
  )
    .option("--for <duration>", "end it after this long", asDuration)
    .option("--calls <n>", "end it after this many calls", asCount)
    .option("--okr <name>", "end it with this OKR")
    .option("--add", "keep the grants that the peer has")
    .action(async (peer: string, skill: string, { for: forMs, calls, okr, add }: GrantFlags) => {
      await makeChange(cli, "trust/grant", { peer, skill, forMs, calls, okr, replaces: add && [] });
    });

  subcommand(
    "deny <peer> <skill>",
    "Close one skill to one peer, whatever its tier.",
    "skapi trust deny acme payroll",
  ).action(async (peer: string, skill: string) => {
    await makeChange(cli, "trust/deny", { peer, skill }, ({ name }) => [
      `Lift the denial with: skapi trust revoke ${shellWord(name)} ${shellWord(skill)}`,
    ]);
  });

  subcommand(
    "revoke <peer> <skill>",
    "Take back a skill's grants and its denial, so that the peer's tier decides.",
    "skapi trust revoke acme code-review",
  )
    .option("--grant <id>", "only the grant that has this id in `trust show`", asCount)
    .action(async (peer: string, skill: string, flags: { grant?: number }) => {
      await makeChange(cli, "trust/revoke", { peer, skill, grant: flags.grant });
    });
}
