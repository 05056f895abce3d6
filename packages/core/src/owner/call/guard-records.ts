import type { GuardRecords, Whose } from "@skapi/guard/records";
import type { Skill } from "@skapi/skill/skill";
import type { Catalog } from "../catalog/catalog.ts";
import { raiseAlert } from "../records/alerts.ts";
import { ALL_PEERS, type Ledgers } from "../records/ledgers.ts";
import { countWithheld } from "../records/withheld.ts";
import type { Store } from "../../shared/store/store.ts";
import type { Peer } from "../../shared/peers/peer.ts";

export interface GuardRecordParts {
  store: Store;
  ledgers: Pick<Ledgers, "read" | "write">;
  catalog: Pick<Catalog, "idOf">;
}

/** What the home remembers for the leak guard, as one peer's calls see it. */
export function guardRecords(parts: GuardRecordParts, peer: Peer): GuardRecords<Skill> {
  const { store, ledgers, catalog } = parts;
  const holder = (whose: Whose): string => (whose === "peer" ? peer.id : ALL_PEERS);
  return {
    ledger: (skill, whose) => ledgers.read(catalog.idOf(skill), holder(whose)),
    saveLedger: (skill, whose, bytes) => ledgers.write(catalog.idOf(skill), holder(whose), bytes),
    withheld: (skill, passage) => countWithheld(store, catalog.idOf(skill), passage),
    alert(skill, kind, evidence) {
      const about = kind === "collusion" ? ALL_PEERS : peer.id;
      raiseAlert(store, { kind, peer: about, skill: catalog.idOf(skill), evidence, detail: {} });
    },
  };
}
