import { csv } from "@skapi/client/words/csv";
import { formatTime } from "@skapi/client/words/format";
import type { AccessChange } from "@skapi/protocol/control/trust";
import { shellWord } from "@skapi/protocol/shell";
import type { Tier } from "@skapi/protocol/tier";
import type { Command } from "commander";
import { type Cli, command, subcommandsOf } from "../cli.ts";
import { table } from "../table.ts";
import type { Line } from "../terminal.ts";
import { asDuration, asTier } from "../values.ts";
import { peerLines } from "../views/access.ts";
import { listPeers } from "./peers.ts";
import { addAccessChanges } from "./trust-changes.ts";

function historyCsv(changes: AccessChange[]): string {
  return csv(changes, {
    time: (row) => row.time,
    peer: (row) => row.peer,
    peer_id: (row) => row.peerId,
    change: (row) => row.change,
    skill: (row) => row.skill,
    tier: (row) => row.tier,
    until: (row) => row.until,
    cause: (row) => row.cause,
  });
}

function historyTable(changes: AccessChange[]): Line[] {
  if (changes.length === 0) return ["No access has been given yet."];
  return table(changes, {
    TIME: (row) => formatTime(row.time),
    PEER: (row) => row.peer,
    CHANGE: (row) => row.change,
    SKILL: (row) => row.skill,
    UNTIL: (row) => row.until && formatTime(row.until),
    CAUSE: (row) => row.cause,
  });
}

export function trustCommand(cli: Cli): Command {
  const trust = command(
    "trust",
    "Set what each peer may call. The tiers are UNTRUSTED, KNOWN, INTERNAL and PRIVILEGED.",
    "skapi trust promote acme --for 2h",
    "skapi trust grant acme code-review --calls 5",
  ).addCommand(listPeers(cli, "skapi trust list"), { isDefault: true });
  const subcommand = subcommandsOf(trust);

  subcommand(
    "show <peer>",
    "Say why each skill is open or closed to a peer, and until when.",
    "skapi trust show acme",
  ).action(async (peer: string) => {
    const detail = await cli.request("trust/show", { peer });
    cli.print(detail, () => peerLines(detail));
  });

  subcommand(
    "history [peer]",
    "List who had what, when and why. It is never pruned.",
    "skapi trust history acme --csv > acme.csv",
  )
    .option("--csv", "print CSV")
    .action(async (peer: string | undefined, flags: { csv?: true }) => {
      const { changes } = await cli.request("trust/history", { peer });
      cli.print({ changes }, () => (flags.csv ? [historyCsv(changes)] : historyTable(changes)));
    });

  addAccessChanges(cli, trust);

  subcommand(
    "request <peer>",
    "Ask a peer to trust you. Its owner decides.",
    'skapi trust request acme --tier internal --reason "Q3 audit"',
  )
    .option("--tier <tier>", "the tier to ask for", asTier)
    .option("--reason <text>", "what its owner will read")
    .option("--timeout <duration>", "how long to wait for the answer", asDuration)
    .action(async (peer: string, flags: { tier?: Tier; reason?: string; timeout?: number }) => {
      const { tier, reason, timeout: timeoutMs } = flags;
      const answer = await cli.ask("trust/request", { peer, tier, reason, timeoutMs });
      const { name } = answer.peer;
      cli.print(answer, () => [
        `You are ${answer.tier} at ${name}.${answer.pending ? " The request waits for its owner." : ""}`,
        `See what is open to you with: skapi discover ${shellWord(name)}`,
      ]);
    });

  subcommand(
    "decline <peer>",
    "Dismiss a peer's trust request. To agree to one, promote the peer.",
    "skapi trust decline acme",
  ).action(async (peer: string) => {
    await cli.request("trust/decline", { peer });
    cli.print({ declined: true }, () => [
      `Dismissed. To hear no more from it: skapi peers block ${shellWord(peer)}`,
    ]);
  });

  return trust;
}
