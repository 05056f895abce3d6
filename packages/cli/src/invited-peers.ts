// Whether a command calls from the home, or from a throwaway identity with invites from the environment.

import { existsSync } from "node:fs";
import { inviteVariable } from "@skapi/client/words/invite-variable";
import type { Home } from "@skapi/host/home/home";
import type { Control } from "@skapi/protocol/control-api";
import { SkapiError } from "@skapi/protocol/errors";
import type { Cli } from "./cli.ts";
import type { GuestInvite } from "./throwaway.ts";

/** A peer that is undefined is the inviter in `SKAPI_INVITE`, which then comes first. */
export function invitesFor(
  { home }: Cli,
  peers: (string | undefined)[],
): [GuestInvite, ...GuestInvite[]] | undefined {
  const names = [...new Set(peers)].filter((peer) => peer !== undefined);
  const plain = process.env["SKAPI_INVITE"];
  const unnamed = plain ? [{ invite: plain }] : [];
  const set = names.filter((name) => process.env[inviteVariable(name)] !== undefined);
  if (set.length === 0) {
    const isFromHome = !peers.includes(undefined) && existsSync(home.agent);
    return plain && !isFromHome ? [{ invite: plain }] : undefined;
  }
  const named = names.map((name) => {
    const invite = process.env[inviteVariable(name)];
    if (invite) return { invite, name };
    const state = invite === undefined ? "is not set" : "is empty";
    const message = `${inviteVariable(name)} ${state}, and a throwaway identity needs an invite from each peer.`;
    throw new SkapiError("USAGE", message);
  });
  return [...(peers.includes(undefined) ? unnamed : []), ...named] as [GuestInvite];
}

/** `defaultPeer` is the inviter in `SKAPI_INVITE`, if that is used. */
export async function withPeers(
  cli: Cli,
  peers: (string | undefined)[],
  use: (control: Control, home: Home, defaultPeer?: string) => Promise<void>,
): Promise<void> {
  const invites = invitesFor(cli, peers);
  if (invites === undefined) return use(await cli.control(), cli.home);
  const { asInvitedGuest } = await import("./throwaway.ts");
  await asInvitedGuest(invites, undefined, (control, peer, home) =>
    use(control, home, invites[0].name === undefined ? peer : undefined),
  );
}
