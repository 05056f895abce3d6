import { rmSync, writeFileSync } from "node:fs";
import type { Config } from "@skapi/host/home/config-schema";
import type { Home } from "@skapi/host/home/home";
import type { OwnerLog } from "../../shared/records/owner-log.ts";
import type { Tables } from "../../shared/store/store.ts";
import { deny, revoke } from "../../shared/peers/acts.ts";
import type { Peer } from "../../shared/peers/peer.ts";
import type { Peers } from "../../shared/peers/peers.ts";
import { grantsOf } from "../../shared/peers/standing.ts";
import { Catalog } from "./catalog.ts";
import type { NameTies } from "./name-ties.ts";
import type { EarlyScans } from "./read-ahead.ts";
import { Registry } from "./registry.ts";
import { type OnChange, Sources } from "./sources.ts";

interface CatalogParts {
  config: Config;
  store: Tables;
  ownerLog: Pick<OwnerLog, "record">;
  peers: Pick<Peers, "all" | "byOwner" | "lapses">;
  ties: NameTies;
}

/** The daemon's catalog, and the sources that keep it current. */
export function openCatalog(
  home: Home,
  { config, store, ownerLog, peers, ties }: CatalogParts,
  early?: EarlyScans,
): { catalog: Catalog; sources: Sources } {
  const holdersOf = (skill: string): Peer[] =>
    peers.all().filter((peer) => grantsOf(peers.lapses.undone(peer), skill).length > 0);
  const registry = new Registry(store, ties, home.snapshots, {
    isGranted: (skill) => holdersOf(skill).length > 0,
    moveDenials(from, to) {
      for (const peer of peers.all().filter(({ standing }) => standing.denied.includes(from)))
        peers.byOwner(peer, deny(revoke(peer.standing, from), to), "the skill took a denied name");
    },
    retire(skill) {
      for (const peer of holdersOf(skill))
        peers.byOwner(peer, revoke(peer.standing, skill), "another skill took its name");
    },
  });
  const catalog = new Catalog(home.dir, registry, {
    log: (skill, reason) => ownerLog.record({ event: "skill", skill, reason }),
    isReadOnly: false,
  });
  const onChange: OnChange = (offered, handedOver) => {
    catalog.update(offered, handedOver);
    const hasTools = config.mcp_servers.values().some(({ tools }) => Object.keys(tools).length > 0);
    // The command line reads this to decide, without opening the database, whether it may start the daemon.
    if (offered.roots.length > 0 || hasTools) writeFileSync(home.serving, "", { mode: 0o600 });
    else rmSync(home.serving, { force: true });
  };
  return { catalog, sources: new Sources(store, config, registry, onChange, early) };
}
