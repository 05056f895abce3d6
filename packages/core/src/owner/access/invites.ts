import { hash, randomBytes } from "node:crypto";
import type { InviteInfo } from "@skapi/protocol/control/invites";
import type { Money } from "@skapi/protocol/money";
import type { Tables } from "../../shared/store/store.ts";
import type { Gift } from "../../shared/peers/acts.ts";
import type { Peer } from "../../shared/peers/peer.ts";
import type { Peers } from "../../shared/peers/peers.ts";
import { hasEnded } from "../../shared/peers/standing.ts";

/** A key to an account, with the access that its first use adds. */
export interface Invite {
  id: string;
  /** Null if each use makes a peer of its own. */
  account: string | null;
  /** As the owner typed it. An account's name may have changed since. */
  name: string | null;
  /** JSON: ids. Null for the tier KNOWN. */
  skills: string | null;
  access_ms: number | null;
  calls: number | null;
  /** The invite whose access it carries: itself, unless it is only a new secret for a team. */
  carries: string;
  team: number;
  uses: number | null;
  used: number;
  created_at: number;
  expires_at: number;
  revoked: number;
}

/** What the owner had decided about an invited peer at its first use, for each further use. */
interface Preset {
  prices: (Money & { skill: string })[];
  denied: readonly string[];
}

export function newInviteId(): string {
  return randomBytes(6).toString("hex");
}

export function skillsOf({ skills }: Invite): string[] | null {
  return JSON.parse(skills ?? "null") as string[] | null;
}

export function giftOf(invite: Invite, now: number): Gift {
  const until = invite.access_ms === null ? null : now + invite.access_ms;
  return { invite: invite.id, skills: skillsOf(invite), until, calls: invite.calls };
}

export class Invites {
  readonly #tables: Tables;
  readonly #peers: Pick<Peers, "get" | "members">;

  constructor(tables: Tables, peers: Pick<Peers, "get" | "members">) {
    this.#tables = tables;
    this.#peers = peers;
  }

  all(): Invite[] {
    return this.#tables.all("SELECT * FROM invites ORDER BY created_at");
  }

  /** Only a digest is stored, so a copy of the database redeems nothing. */
  bySecret(secret: string): Invite | undefined {
    return this.#tables.get("SELECT * FROM invites WHERE digest = ?", hash("sha256", secret));
  }

  /** The oldest first. */
  keysTo({ id }: Peer): Invite[] {
    return this.#tables.all("SELECT * FROM invites WHERE account = ? ORDER BY created_at", id);
  }

  /** Those by which a new identity can still come to count as the peer. */
  openKeysTo(peer: Peer, now: number): Invite[] {
    return this.keysTo(peer).filter(
      (invite) =>
        ["open", "ended"].includes(this.stateOf(invite, now)) && this.keyedBy(invite) === peer,
    );
  }

  /** The ids of the accounts that have an invite which nobody has used, and anybody can. */
  accountsAwaited(now: number): Set<string> {
    const sql = "SELECT account FROM invites WHERE used = 0 AND NOT revoked AND expires_at > ?";
    return new Set(this.#tables.all<{ account: string }>(sql, now).map(({ account }) => account));
  }

  /** The team invites that have members, and can be used now but not after `before`. */
  expiring(now: number, before: number): Invite[] {
    return this.#tables.all(
      `SELECT * FROM invites WHERE team AND NOT revoked AND expires_at BETWEEN ? AND ?
         AND (uses IS NULL OR used < uses) AND used > 0`,
      now,
      before,
    );
  }

  /** The account that its next use lets into. An ordinary invite is a key only once. */
  keyedBy({ account, team, used }: Invite): Peer | undefined {
    return account !== null && (team || used === 0) ? this.#peers.get(account) : undefined;
  }

  /** A team gets an invite's access once, or each new member would start the term again. */
  hasGiven({ team, account, carries }: Invite): boolean {
    const sql = "SELECT 1 FROM invites WHERE account = ? AND carries = ? AND used > 0";
    return team === 1 && this.#tables.get(sql, account, carries) !== undefined;
  }

  /** A demoted team can still be joined, since its CI must work again once it is promoted. */
  hasRunOut(invite: Invite): boolean {
    const standing = this.keyedBy(invite)?.standing;
    return !!standing && hasEnded(standing) && !standing.suspended && this.hasGiven(invite);
  }

  /** It would give back what a demotion at that time took. */
  isVoid(invite: Invite, demotedAt: number | null): boolean {
    return demotedAt !== null && demotedAt >= invite.created_at && !this.hasGiven(invite);
  }

  stateOf(invite: Invite, now: number): InviteInfo["state"] {
    if (invite.revoked) return "revoked";
    if (invite.uses !== null && invite.used >= invite.uses) return "used";
    if (invite.expires_at <= now) return "expired";
    if (this.isVoid(invite, this.keyedBy(invite)?.standing.demotedAt ?? null)) return "void";
    return this.hasRunOut(invite) ? "ended" : "open";
  }

  /** The identities that have used it, but for the members that it let in to a team. */
  redeemers({ id }: Invite): string[] {
    const sql = "SELECT inbox FROM redemptions WHERE invite = ?";
    return this.#tables.all<{ inbox: string }>(sql, id).map(({ inbox }) => inbox);
  }

  wasUsedBy({ id }: Invite, inbox: string): boolean {
    const sql = "SELECT 1 FROM redemptions WHERE invite = ? AND inbox = ?";
    return this.#peers.members.of(inbox)?.invite === id || !!this.#tables.get(sql, id, inbox);
  }

  /** Gives its secret. */
  add(invite: Invite): string {
    const secret = randomBytes(16).toString("base64url");
    const row = { ...invite, digest: hash("sha256", secret) };
    const columns = Object.keys(row);
    this.#tables.run(
      `INSERT INTO invites (${columns.join()}) VALUES (${columns.map(() => "?").join()})`,
      ...Object.values(row),
    );
    return secret;
  }

  /** For each of the peer's invites that makes several peers. */
  keepPreset({ id }: Peer, preset: Preset): void {
    const sql = "UPDATE invites SET preset = ? WHERE account = ? AND NOT team AND uses > 1";
    this.#tables.run(sql, JSON.stringify(preset), id);
  }

  presetFor({ id }: Invite): Preset | null {
    const sql = "SELECT preset FROM invites WHERE id = ?";
    const row = this.#tables.get<{ preset: string | null }>(sql, id);
    return JSON.parse(row?.preset ?? "null") as Preset | null;
  }

  /** A team's members come and go, so the use of one that has joined by it is only counted. */
  noteUse({ id, team }: Invite, inbox: string): void {
    this.#tables.run("UPDATE invites SET used = used + 1 WHERE id = ?", id);
    if (!team || this.#peers.members.of(inbox)?.invite !== id)
      this.#tables.run("INSERT INTO redemptions VALUES (?, ?)", id, inbox);
  }

  revoke({ id, team }: Invite): void {
    this.#tables.run("UPDATE invites SET revoked = 1 WHERE id = ?", id);
    if (team) this.#peers.members.remove("invite", id);
  }
}
