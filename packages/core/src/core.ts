import type { AgentSettings } from "@skapi/host/home/agent-file";
import type { Config } from "@skapi/host/home/config-schema";
import type { Catalog } from "./catalog/catalog.ts";
import type { Sources } from "./catalog/sources.ts";
import type { CallQueue } from "./inbound/call-queue.ts";
import type { RateLimits } from "./inbound/rate-limits.ts";
import type { BridgeLink } from "./link/bridge-link.ts";
import type { Cards } from "./outbound/cards.ts";
import type { Exchanges } from "./outbound/exchanges.ts";
import type { Jobs } from "./outbound/jobs.ts";
import type { Audit } from "./records/audit.ts";
import type { Usage } from "./records/usage.ts";
import type { Store } from "./store/store.ts";
import type { Invites } from "./trust/invites.ts";
import type { Okrs } from "./trust/okrs.ts";
import type { Peers } from "./trust/peers.ts";

/** The parts of one running core. `start.ts` puts them together. */
export interface Core {
  agent: AgentSettings & { id: string; address: string };
  config: Config;
  store: Store;
  link: BridgeLink;
  audit: Audit;
  usage: Usage;
  peers: Peers;
  okrs: Okrs;
  invites: Invites;
  catalog: Catalog;
  sources: Sources;
  limits: RateLimits;
  queue: CallQueue;
  exchanges: Exchanges;
  cards: Cards;
  jobs: Jobs;
}
