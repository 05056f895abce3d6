import { hash, randomBytes } from "node:crypto";
import type { InviteInfo } from "@skapi/protocol/control/trust";
import { DAY } from "@skapi/protocol/units";
import { iso } from "../iso.ts";
import type { Store } from "../store/store.ts";
import { nameKey, suggestedName } from "./names.ts";
import { type Peer, type Peers, TEAM_PREFIX } from "./peers.ts";
import { dismiss, mayJoinTeam, mayRedeem, redeem } from "./standing.ts";

const DEFAULT_LIFE_MS = 7 * DAY;

export interface Invite {
  id: string;
  name: string | null;
  /** JSON. */
  skills: string | null;
  access_ms: number | null;
  calls: number | null;
  team: number;
  uses: number | null;
  used: number;
  created_at: number;
  expires_at: number;
  revoked: number;
}

export interface InvitePlan {
  name?: string | undefined;
  skills?: string[] | undefined;
  accessMs?: number | undefined;
  calls?: number | undefined;
  team?: boolean | undefined;
  uses?: number | undefined;
  expiresMs?: number | undefined;
}

export function newInviteId(): string {
  return randomBytes(6).toString("hex");
}

function stateOf(invite: Invite, now: number): InviteInfo["state"] {
  if (invite.revoked) return "revoked";
  if (invite.uses !== null && invite.used >= invite.uses) return "used";
  return invite.expires_at <= now ? "expired" : "open";
}

function skillsOf({ skills }: Invite): string[] | null {
  return JSON.parse(skills ?? "null") as string[] | null;
}

/** `acme-ci` and `Acme 2` are for acme, and `acmeist` is not. */
function isNamedFor({ name }: Invite, peer: Peer): boolean {
  const [whole, start] = [nameKey(name ?? ""), nameKey(peer.name)];
  return whole.startsWith(start) && !/^[\p{L}\p{N}]/u.test(whole.slice(start.length));
}

export class Invites {
  readonly #store: Store;
  readonly #peers: Peers;

  constructor(store: Store, peers: Peers) {
    this.#store = store;
    this.#peers = peers;
  }

  all(): Invite[] {
    return this.#store.all("SELECT * FROM invites ORDER BY created_at");
  }

  describe(invite: Invite): InviteInfo {
    const team = invite.team && invite.used > 0 ? [TEAM_PREFIX + invite.id] : [];
    const inboxes = this.#store
      .all<{ inbox: string }>("SELECT inbox FROM redemptions WHERE invite = ?", invite.id)
      .map(({ inbox }) => inbox);
    return {
      id: invite.id,
      name: invite.name,
      skills: skillsOf(invite),
      accessMs: invite.access_ms,
      calls: invite.calls,
      team: invite.team === 1,
      uses: invite.uses,
      used: invite.used,
      usedBy: [...team, ...inboxes].map((id) => ({ id, name: this.#peers.get(id).name })),
      createdAt: iso(invite.created_at),
      expiresAt: iso(invite.expires_at),
      state: stateOf(invite, Date.now()),
    };
  }

  /** The open invites and the teams that the peer has used, or that are named for it. */
  stillOpenTo(peer: Peer, now: number): Invite[] {
    return this.all().filter((invite) => {
      const live =
        stateOf(invite, now) === "open" || this.#peers.get(TEAM_PREFIX + invite.id).listed;
      return live && (isNamedFor(invite, peer) || this.#hasRedeemed(invite, peer.id));
    });
  }

  /** Only a digest is stored, so a copy of the database redeems nothing. */
  bySecret(secret: string): Invite | undefined {
    return this.#store.get("SELECT * FROM invites WHERE digest = ?", hash("sha256", secret));
  }

  create(
    plan: InvitePlan,
    now: number,
    id: string = newInviteId(),
  ): { invite: Invite; secret: string } {
    const secret = randomBytes(16).toString("base64url");
    // A team's CI redeems on every run, so its invite has to last as long as its access.
    const lastsWithAccess = plan.team === true && plan.expiresMs === undefined;
    const life = Math.max(DEFAULT_LIFE_MS, lastsWithAccess ? (plan.accessMs ?? 0) : 0);
    this.#store.run(
      "INSERT INTO invites VALUES (?, ?, ?, ?, ?, ?, ?, 0, ?, ?, ?, 0, ?)",
      id,
      hash("sha256", secret),
      plan.name ?? null,
      plan.skills ? JSON.stringify([...new Set(plan.skills)]) : null,
      plan.accessMs ?? null,
      Number(plan.team ?? false),
      plan.uses ?? (plan.team ? null : 1),
      now,
      now + (plan.expiresMs ?? life),
      Number(lastsWithAccess),
      plan.calls ?? null,
    );
    return { invite: this.bySecret(secret) as Invite, secret };
  }

  /** Whether `redeem` would give this inbox anything. */
  admits(invite: Invite, inbox: string, now: number): boolean {
    const { standing } = this.#peers.get(inbox);
    if (stateOf(invite, now) !== "open" || !mayRedeem(standing, invite.created_at)) return false;
    // A demoted team may still be joined: that gives nothing back, and its CI joins on every run.
    return (
      !invite.team ||
      (mayJoinTeam(standing) && !this.#peers.get(TEAM_PREFIX + invite.id).standing.blocked)
    );
  }

  /** The peer that the inbox now counts as. Redeeming twice gives nothing more, and is no error. */
  redeem(invite: Invite, inbox: string, suggestion: string, now: number): Peer | undefined {
    const id = invite.team ? TEAM_PREFIX + invite.id : inbox;
    if (this.#hasRedeemed(invite, inbox)) {
      const peer = this.#peers.ofSender(inbox);
      const stillGood =
        peer.listed && (invite.team === 1 || mayRedeem(peer.standing, invite.created_at));
      return stillGood && !invite.revoked ? peer : undefined;
    }
    if (!this.admits(invite, inbox, now)) return undefined;

    this.#store.run("UPDATE invites SET used = used + 1 WHERE id = ?", invite.id);
    const fallback = invite.team
      ? `team-${invite.id.slice(0, 6)}`
      : suggestedName(suggestion, inbox);
    const peer = this.#peers.list(id, invite.name ?? fallback, { suggested: invite.name === null });
    if (invite.team) {
      this.#peers.join(peer, inbox, now);
    } else {
      this.#peers.leaveTeam(inbox);
      this.#store.run("INSERT INTO redemptions VALUES (?, ?)", invite.id, inbox);
    }
    // A team gets its access once, or each new member would start the term again.
    if (!invite.team || invite.used === 0) {
      const skills = skillsOf(invite);
      const until = invite.access_ms === null ? null : now + invite.access_ms;
      this.#store.run(
        "UPDATE invites SET expires_at = max(expires_at, ?) WHERE id = ? AND lasts_with_access",
        until ?? 0,
        invite.id,
      );
      const offer = { skills, until, calls: invite.calls };
      this.#peers.byOwner(peer, (standing) => redeem(standing, offer), `invite ${invite.id}`);
    }
    return peer;
  }

  revoke(id: string): void {
    this.#store.run("UPDATE invites SET revoked = 1 WHERE id = ?", id);
    const team = this.#peers.get(TEAM_PREFIX + id);
    if (!team.listed) return;
    this.#peers.byOwner(team, dismiss, `invite ${id} revoked`);
    this.#peers.unlist(team);
  }

  /** A removed team's invite would otherwise let its members straight back in. */
  revokeFor({ id }: Peer): void {
    if (id.startsWith(TEAM_PREFIX)) this.revoke(id.slice(TEAM_PREFIX.length));
  }

  /** For a rename that the owner has approved. An invite for the new name meant another skill. */
  renameSkill(from: string, to: string): void {
    for (const invite of this.all()) {
      const [id, skills] = [invite.id, skillsOf(invite)];
      if (from === to || !skills?.some((name) => name === from || name === to)) continue;
      const moved = skills.filter((name) => name !== to).map((name) => (name === from ? to : name));
      this.#store.run("UPDATE invites SET skills = ? WHERE id = ?", JSON.stringify(moved), id);
    }
  }

  #hasRedeemed(invite: Invite, inbox: string): boolean {
    if (invite.team) return this.#peers.teamOf(inbox)?.id === TEAM_PREFIX + invite.id;
    const sql = "SELECT 1 FROM redemptions WHERE invite = ? AND inbox = ?";
    return this.#store.get(sql, invite.id, inbox) !== undefined;
  }
}
