// The core's own steps from a sender to an admitted call, on a stopped home, with no network between.

import { offlineCatalog } from "@skapi/core/owner/catalog/offline";
import { admit } from "@skapi/core/owner/call/admit";
import { OwnerLog } from "@skapi/core/shared/records/owner-log";
import { Costs } from "@skapi/core/owner/costs/costs";
import { Usage } from "@skapi/core/owner/records/usage";
import { Store } from "@skapi/core/shared/store/store";
import { checkType } from "@skapi/core/shared/peers/access";
import { expire } from "@skapi/core/owner/access/expiry";
import { Okrs } from "@skapi/core/owner/access/okrs";
import { Peers } from "@skapi/core/shared/peers/peers";
import { nextExpiry } from "@skapi/core/shared/peers/standing";
import { loadConfig } from "@skapi/host/home/config";
import type { Home } from "@skapi/host/home/home";

export interface Admission {
  /** Calls from one account after another, each to another skill. */
  admit(count: number): void;
  /** The same, with the clock moved on each time to where one more account's term has ended. */
  admitAtEnds(count: number): void;
  close(): Promise<void>;
}

export async function admissionOf(home: Home): Promise<Admission> {
  const config = loadConfig(home);
  const catalog = await offlineCatalog(home, config);
  const store = new Store(home.coreDatabase, console.error);
  const skillName = (id: string): string => catalog.nameOf(id);
  const peers = new Peers({ store, ownerLog: new OwnerLog(store), skillName, configured: [] });
  const usage = new Usage(store, config);
  const parts = {
    config,
    store,
    catalog,
    peers,
    okrs: new Okrs(store, peers),
    usage,
    costs: new Costs({ config, store, usage, peers, ownerLog: new OwnerLog(store) }),
    sessions: { find: () => undefined },
  };
  const skills = catalog.entries();
  const senders = peers
    .all()
    .map(({ id, standing }) => ({ id, end: nextExpiry(standing) }))
    .filter(({ end }) => end < Infinity)
    .sort((a, b) => a.end - b.end);
  // Each account has called today, which a skill's budget counts.
  for (const [at, { id }] of senders.entries())
    parts.usage.add(
      { peer: id, skill: skills[at % skills.length]?.id ?? "", version: "0" },
      { calls: 1 },
    );
  // A read inside an open transaction takes no lock, and would flatter this home.
  await store.committed();
  let [calls, ended] = [0, 0];

  function admitOne(sender: string, now: number): void {
    const { name, skill } = skills[calls % skills.length] ?? {};
    const header = { skapi: 1, type: "call", id: "", skill: name, hash: skill?.view.hash };
    const request = { sender, header, deadline: 0, bytes: 0, body: '{"request":"hi"}' };
    expire(parts, now);
    const peer = peers.ofSender(sender);
    if (!checkType(peer.standing, "call").pass || !admit(parts, request, peer).ok)
      throw new Error("A call was not admitted.");
    calls++;
  }

  return {
    admit(count) {
      while (count-- > 0) admitOne(senders[calls % senders.length]?.id ?? "", Date.now());
    },
    admitAtEnds(count) {
      while (count-- > 0) admitOne(senders.at(-1)?.id ?? "", senders[ended++]?.end ?? 0);
    },
    close: () => store.close(),
  };
}
