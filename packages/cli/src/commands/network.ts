import { text } from "node:stream/consumers";
import { isOnNetwork, readAgent } from "@skapi/host/home/agent-file";
import { SkapiError } from "@skapi/protocol/errors";
import { looksLikeInvite } from "@skapi/protocol/invite";
import { formatLink, readLink } from "@skapi/protocol/network";
import type { Command } from "commander";
import { type Cli, command, subcommandsOf } from "../cli.ts";
import { whileWaiting } from "../terminal.ts";
import { networkLines } from "../views/networks.ts";
import { withBridge } from "../with-bridge.ts";

async function add(cli: Cli, pieces: string[]): Promise<void> {
  // A chat may have broken it into several words.
  const given = pieces.join("") === "-" ? await text(process.stdin) : pieces.join("");
  if (looksLikeInvite(given)) {
    throw new SkapiError(
      "USAGE",
      "That is an invite. This joins its network too: skapi connect <invite>",
    );
  }
  const link = readLink(given);
  const whole = formatLink(link);
  const wasOn = isOnNetwork(cli.home, link.network);
  const joining = withBridge(
    cli.home,
    async (bridge) => {
      await bridge("join", { link: whole });
      return bridge("identity", {});
    },
    readAgent(cli.home) === undefined ? whole : undefined,
  );
  const { networks } = await whileWaiting(`Joining ${link.network}`, joining);
  const isGuest = networks.some(({ network, key }) => network === link.network && key === "guest");
  cli.print({ networks }, () => [
    `You are ${wasOn ? "still" : "now"} on ${link.network}.`,
    ...networkLines(networks, "  "),
    ...(isGuest ? [] : ["Invite a client with: skapi invite --for <name> --skills <skill>"]),
  ]);
}

async function list(cli: Cli): Promise<void> {
  const { networks } =
    readAgent(cli.home) === undefined
      ? { networks: [] }
      : await withBridge(cli.home, (bridge) => bridge("identity", {}));
  cli.print({ networks }, () =>
    networks.length > 0
      ? networkLines(networks)
      : ["You are on no network yet. Join one with: skapi network add <link>"],
  );
}

async function remove(cli: Cli, name: string): Promise<void> {
  if (readAgent(cli.home) === undefined) {
    throw new SkapiError("NOT_FOUND", "You are on no network yet.");
  }
  const { network, networks } = await withBridge(cli.home, async (bridge) => ({
    ...(await bridge("leave", { network: name })),
    ...(await bridge("identity", {})),
  }));
  cli.print({ networks }, () => [
    `You have left ${network}. Clients that were only there keep their access, and need a ` +
      "new invite to reach you.",
    ...networkLines(networks, "  "),
  ]);
}

export function networkCommand(cli: Cli): Command {
  const example = "skapi network add wss://<key>@relay.example.com";
  const group = command(
    "network",
    "Join and leave networks. A home has one identity on all of them.",
    example,
  );
  const subcommand = subcommandsOf(group, "list");

  subcommand(
    "add <link...>",
    "Join a relay by its link, or local, dev, production or a node's URL. With -, read the link from standard input.",
    example,
  )
    .usage("<link>")
    .action((pieces: string[]) => add(cli, pieces));

  subcommand("list", "Show each network's state.", "skapi network list").action(() => list(cli));

  subcommand(
    "remove <network>",
    "Leave a network, and forget this home's keys to it.",
    "skapi network remove production",
  ).action((name: string) => remove(cli, name));

  return group;
}
