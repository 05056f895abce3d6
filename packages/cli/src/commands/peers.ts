import { count } from "@skapi/client/words/format";
import { purgeRuns } from "@skapi/workflow/store";
import { shortId } from "@skapi/protocol/peer-id";
import { shellWord } from "@skapi/protocol/shell";
import type { Command } from "commander";
import { type Cli, command, subcommandsOf } from "../cli.ts";
import { makeChange } from "../make-change.ts";
import { styled } from "../terminal.ts";
import { peerTable } from "../views/access.ts";
import { ownAccessLines } from "../views/own-access.ts";
import { capCommand } from "./peers-cap.ts";

/** Also `trust list`. */
export function listPeers(cli: Cli, example: string): Command {
  return command("list", "List peers, with their tiers and grants.", example).action(async () => {
    const { peers, invited } = await cli.request("peers/list", {});
    cli.print({ peers, invited }, () => [
      ...peerTable([...peers, ...invited]),
      ...ownAccessLines(peers.flatMap((peer) => peer.ownAccess.map((one) => ({ ...one, peer })))),
    ]);
  });
}

function blocking(cli: Cli, verb: "block" | "unblock", description: string): Command {
  const blocked = verb === "block";
  return command(`${verb} <peer>`, description, `skapi peers ${verb} acme`).action(
    async (peer: string) => {
      await makeChange(cli, "peers/block", { peer, blocked }, ({ id, name }) => [
        blocked
          ? `Undo it with: skapi peers unblock ${shellWord(id === "strangers" ? id : name)}`
          : `Unblocked ${name}.`,
      ]);
    },
  );
}

export function peersCommand(cli: Cli): Command {
  const peers = command("peers", "Look after the agents that this one knows.", "skapi peers");
  peers.addCommand(listPeers(cli, "skapi peers list --json"), { isDefault: true });
  const subcommand = subcommandsOf(peers);

  subcommand(
    "rename <peer> <name>",
    "Change what you call a peer.",
    "skapi peers rename laptop acme",
  ).action(async (peer: string, name: string) => {
    const renamed = await cli.request("peers/rename", { peer, name });
    cli.print(renamed, () => [`Renamed to ${renamed.name}.`]);
  });

  peers.addCommand(capCommand(cli));

  subcommand(
    "remove <peer>",
    "End a peer's access, revoke its invites and free its name. Its record, blocks and quarantines " +
      "stay. A member's inbox id takes only that member out of its team.",
    "skapi peers remove acme --purge",
  )
    .option(
      "--purge",
      "delete its stored inputs and outputs too, and the workflow runs that called it",
    )
    .action(async (peer: string, { purge }: { purge?: true }) => {
      const removed = await cli.request("peers/remove", { peer, purge });
      const { id, name } = removed.peer;
      const runs = purge ? purgeRuns(cli.home, id) : 0;
      cli.print(removed, () => [
        `Removed ${name}${purge ? " and its stored payloads" : ""}.`,
        ...(removed.members > 0
          ? [`That also took out ${count(removed.members, "member")} that counted as ${name}.`]
          : []),
        ...removed.revoked.map((invite) => `Its invite ${invite} stops working.`),
        ...(runs > 0 ? [`Deleted ${count(runs, "workflow run")} that called it.`] : []),
        ...(name === id ? [] : [`Its record stays, as in: skapi statement ${shortId(id)}`]),
        ...removed.invites.map((invite) =>
          styled(
            "yellow",
            `${invite.team ? "The team" : "An open invite for"} ${invite.name ?? "anyone"} may still let it in. End that with: skapi invite revoke ${invite.id}`,
          ),
        ),
      ]);
    });

  return peers
    .addCommand(blocking(cli, "block", "Drop a peer's messages, unanswered."))
    .addCommand(blocking(cli, "unblock", "Read a blocked peer's messages again."));
}
