import { MAX_REVOCATIONS } from "@skapi/protocol/door";
import { errorInfo } from "@skapi/protocol/errors";
import type { BridgeLink } from "../../shared/link/bridge-link.ts";
import type { Store } from "../../shared/store/store.ts";
import type { Invite, Invites } from "./invites.ts";
import type { Peers } from "../../shared/peers/peers.ts";

interface GuestKeyParts {
  store: Store;
  link: Pick<BridgeLink, "request" | "isOpen">;
  invites: Pick<Invites, "stateOf" | "redeemers">;
  peers: Pick<Peers, "accountOf" | "members">;
  settled: () => number;
}

/** An invite's key to a relay lasts while the invite is open, or one who used it is still a peer. */
export class GuestKeys {
  readonly #parts: GuestKeyParts;
  #isSweeping = false;
  #owesReminder = false;

  constructor(parts: GuestKeyParts) {
    this.#parts = parts;
  }

  add(invite: string, network: string): void {
    this.#parts.store.run("INSERT INTO guest_keys VALUES (?, ?, 0)", invite, network);
  }

  #ended(): (Invite & { network: string })[] {
    const { store, invites, peers } = this.#parts;
    const sql = `SELECT invites.*, network FROM guest_keys JOIN invites ON invites.id = invite
      WHERE NOT is_told`;
    return store.all<Invite & { network: string }>(sql).filter((invite) => {
      if (["open", "ended"].includes(invites.stateOf(invite, this.#parts.settled()))) return false;
      const users = [...invites.redeemers(invite), ...peers.members.inboxes("invite", invite.id)];
      const isInUse = users.some((inbox) => peers.accountOf(inbox).state === "listed");
      return !isInUse || (invite.team === 1 && invite.revoked === 1);
    });
  }

  async #revoke(network: string, guests: string[]): Promise<string[]> {
    const { store, link } = this.#parts;
    // A later state of this home may have let someone in by that key.
    if (!link.isOpen) return ["Its key will be revoked once this home is connected."];
    try {
      // A crash must not bring back a peer whose key has gone.
      await store.synced();
      await link.request("guests/revoke", { network, guests });
    } catch (error) {
      const { code, message } = errorInfo(error);
      // The home has left that relay, and with it the key that could revoke these.
      if (code !== "NOT_FOUND")
        return [`Its key will be revoked once the relay answers. ${message}`];
    }
    for (const guest of guests)
      store.run("UPDATE guest_keys SET is_told = 1 WHERE invite = ?", guest);
    return [];
  }

  /** Revokes again all that was revoked, since a relay may have been restored from a backup. */
  remind(): void {
    const { store, link } = this.#parts;
    const sql = "SELECT invite, network FROM guest_keys WHERE is_told";
    const told = store.all<{ invite: string; network: string }>(sql);
    const tell = async (network: string, guests: string[]): Promise<void> => {
      while (guests.length > 0)
        await link.request("guests/revoke", { network, guests: guests.splice(0, MAX_REVOCATIONS) });
    };
    this.#owesReminder = false;
    for (const [network, keys] of Map.groupBy(told, (key) => key.network)) {
      const guests = keys.map(({ invite }) => invite);
      tell(network, guests).catch((error: unknown) => {
        this.#owesReminder ||= errorInfo(error).code !== "NOT_FOUND";
      });
    }
  }

  /** Revokes the keys that have ended. Resolves to a warning for each relay that was not told. */
  async revokeEnded(): Promise<string[]> {
    const byNetwork = Map.groupBy(this.#ended(), ({ network }) => network);
    const told = [...byNetwork].map(([network, ended]) =>
      this.#revoke(
        network,
        ended.slice(0, MAX_REVOCATIONS).map(({ id }) => id),
      ),
    );
    return (await Promise.all(told)).flat();
  }

  /** The same, for nobody who waits. What fails is tried at the next sweep. */
  sweep(): void {
    if (this.#isSweeping) return;
    this.#isSweeping = true;
    if (this.#owesReminder) this.remind();
    void this.revokeEnded().finally(() => (this.#isSweeping = false));
  }
}
