import { rmSync, writeFileSync } from "node:fs";
import type { Config } from "@skapi/host/home/config-schema";
import type { Home } from "@skapi/host/home/home";
import type { OwnerLog } from "../records/owner-log.ts";
import type { Tables } from "../store/store.ts";
import type { Invites } from "../trust/invites.ts";
import type { Peers } from "../trust/peers.ts";
import { grantsOf } from "../trust/standing.ts";
import { Catalog } from "./catalog.ts";
import type { EarlyScans } from "./read-ahead.ts";
import { Registry } from "./registry.ts";
import { type OnChange, Sources } from "./sources.ts";

interface CatalogParts {
  config: Config;
  store: Tables;
  ownerLog: Pick<OwnerLog, "record">;
  peers: Pick<Peers, "all" | "renameSkill">;
  invites: Pick<Invites, "renameSkill">;
}

/** The daemon's catalog, and the sources that keep it current. */
export function openCatalog(
  home: Home,
  { config, store, ownerLog, peers, invites }: CatalogParts,
  early?: EarlyScans,
): { catalog: Catalog; sources: Sources } {
  const registry = new Registry(store, config.skills, {
    isGranted: (skill) => peers.all().some(({ standing }) => grantsOf(standing, skill).length > 0),
    renameSkill(from, to) {
      peers.renameSkill(from, to);
      invites.renameSkill(from, to);
    },
  });
  const catalog = new Catalog(home.dir, registry, (skill, reason) =>
    ownerLog.record({ event: "skill", skill, reason }),
  );
  const onChange: OnChange = (offered, handedOver) => {
    catalog.update(offered, handedOver);
    // The command line reads this to decide, without opening the database, whether it may start the daemon.
    if (offered.roots.length > 0 || config.mcp_servers.size > 0)
      writeFileSync(home.serving, "", { mode: 0o600 });
    else rmSync(home.serving, { force: true });
  };
  return { catalog, sources: new Sources(store, config, registry, onChange, early) };
}
