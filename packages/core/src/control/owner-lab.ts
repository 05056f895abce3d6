// An owner's accounts behind the real control routes, with no network and a clock that a test sets.

import { copyTables } from "@skapi/host/home/database";
import { decodeInvite } from "@skapi/protocol/invite";
import type { Handlers, Routes } from "@skapi/protocol/route";
import { endUnfinishedWork } from "../halt.ts";
import { tablesOf } from "../owner/catalog/offline.ts";
import { MIGRATIONS } from "../shared/store/migrations.ts";
import { access } from "../shared/peers/access.ts";
import { expire } from "../owner/access/expiry.ts";
import { Invites } from "../owner/access/invites.ts";
import { Okrs } from "../owner/access/okrs.ts";
import { Peers } from "../shared/peers/peers.ts";
import { Redemptions } from "../owner/access/redemption.ts";
import { accessIntents } from "./access-changes.ts";
import { inviteIntents } from "./invites.ts";
import { okrHandlers, okrIntents } from "./okrs.ts";
import { changeHandlers } from "./plans.ts";
import { peerReadHandlers, trustHandlers } from "./trust.ts";

export const SKILLS = (["KNOWN", "INTERNAL", "PRIVILEGED", null] as const).map((tier) => {
  const name = tier?.toLowerCase() ?? "hidden";
  return { id: name, name, state: "served", hidden: !tier, minTier: tier ?? "KNOWN" } as const;
});

/** Migrating takes longer than a run of a property, so each lab rolls this one back. */
const DATABASE = copyTables("", MIGRATIONS, []);
const nothing = (): void => {};

function handlersFor(parts: never): Handlers<Routes> {
  const intents = { ...accessIntents(parts), ...okrIntents(parts), ...inviteIntents(parts) };
  return {
    ...changeHandlers(parts, intents as never),
    ...peerReadHandlers(parts),
    ...trustHandlers(parts),
    ...okrHandlers(parts),
  } as never;
}

/** `Date.now` must be the test's clock. */
export class OwnerLab {
  readonly #db = DATABASE.exec("BEGIN");
  readonly #parts = this.#assemble();
  readonly #handlers = handlersFor(this.#parts as never);

  #assemble() {
    const store = tablesOf(this.#db);
    const ownerLog = { record: nothing };
    const peers = new Peers({ store, ownerLog, skillName: String, configured: [] });
    const invites = new Invites(store, peers);
    return {
      agent: { id: "f".repeat(64), name: "owner" },
      config: { invites: {} },
      store,
      ownerLog,
      peers,
      invites,
      okrs: new Okrs(store, peers),
      redemptions: new Redemptions({ store, peers, invites, ownerLog }),
      catalog: {
        entries: () => SKILLS,
        find: (name: string) => SKILLS.find((skill) => skill.name === name),
        nameOf: String,
      },
      cards: { cached: nothing, forget: nothing },
      link: { request: () => Promise.resolve({ network: "local", reach: "machine" }) },
      guestKeys: { revokeEnded: () => [] },
    };
  }

  /** Undefined if the daemon refuses. */
  async ask(route: string, input: object): Promise<unknown> {
    expire(this.#parts, Date.now());
    try {
      return await this.#handlers[route]?.(input, new AbortController().signal);
    } catch (error) {
      if (error instanceof Error && error.name === "SkapiError") return undefined;
      throw error;
    }
  }

  /** The name of the peer that it then counts as. */
  redeem(inbox: string, text: string): string | undefined {
    const { invites, redemptions } = this.#parts;
    const invite = invites.bySecret(decodeInvite(text).secret);
    if (invite === undefined || this.#sender(inbox).standing.blocked) return undefined;
    const redeemed = redemptions.redeem(invite, inbox, "", Date.now());
    return redeemed.ok ? redeemed.value.name : undefined;
  }

  openTo(inbox: string): string[] {
    const { standing } = this.#sender(inbox);
    return SKILLS.filter((skill) => access(standing, skill).open).map(({ name }) => name);
  }

  /** Whether it was let through. */
  call(inbox: string, skill: string): boolean {
    if (!this.openTo(inbox).includes(skill)) return false;
    const peer = this.#sender(inbox);
    this.#parts.peers.narrow(peer, { by: "call", skill }, "");
    this.#parts.peers.narrow(peer, { by: "success" }, "");
    return true;
  }

  fail(inbox: string): void {
    const peer = this.#sender(inbox);
    if (peer !== this.#parts.peers.strangers) this.#parts.peers.narrow(peer, { by: "failure" }, "");
  }

  halt(settled: number): void {
    const parts = { ...this.#parts, jobs: { interruptAll: nothing }, settled: () => settled };
    endUnfinishedWork(parts as never, { problem: "" } as never);
  }

  leaveOkrs(inbox: string): void {
    this.#parts.okrs.leaveAll(this.#sender(inbox));
  }

  [Symbol.dispose](): void {
    this.#db.exec("ROLLBACK");
  }

  #sender(inbox: string) {
    expire(this.#parts, Date.now());
    return this.#parts.peers.ofSender(inbox);
  }
}
