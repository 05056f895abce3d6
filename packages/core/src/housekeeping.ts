import type { Config } from "@skapi/host/home/config-schema";
import type { SettledTime } from "@skapi/host/home/settled-time";
import { DAY, HOUR, MINUTE, SECOND } from "@skapi/protocol/units";
import type { Reassembler } from "@skapi/protocol/wire/parts";
import type { Workspaces } from "./workspaces.ts";
import type { Costs } from "./owner/costs/costs.ts";
import type { HeldResults } from "./owner/jobs/held-results.ts";
import type { CallQueue } from "./owner/requests/call-queue.ts";
import type { RateLimits } from "./owner/requests/rate-limits.ts";
import type { Journals } from "./owner/jobs/journals.ts";
import { pruneKeys } from "./owner/jobs/job-keys.ts";
import { pruneRequests } from "./owner/requests/requests.ts";
import { pruneJobs } from "./caller/jobs/job-store.ts";
import type { OwnerLog } from "./shared/records/owner-log.ts";
import type { Store } from "./shared/store/store.ts";
import { expire, type ExpiryParts } from "./owner/access/expiry.ts";
import type { GuestKeys } from "./owner/access/guest-keys.ts";
import type { Okrs } from "./owner/access/okrs.ts";
import type { Peers } from "./shared/peers/peers.ts";
import { endDueQuarantines } from "./owner/access/quarantine.ts";
import type { Catalog } from "./owner/catalog/catalog.ts";
import type { OwnSessions } from "./caller/sessions/own.ts";
import type { SessionParts } from "./owner/call/turn.ts";

interface HouseParts extends ExpiryParts, SessionParts {
  ownSessions: Pick<OwnSessions, "prune">;
  journals: Pick<Journals, "prune" | "endSession" | "snapshotsInUse">;
  held: Pick<HeldResults, "prune">;
  costs: Pick<Costs, "prune">;
  config: Config;
  store: Store;
  guestKeys: Pick<GuestKeys, "sweep">;
  ownerLog: Pick<OwnerLog, "prune">;
  peers: ExpiryParts["peers"] & Pick<Peers, "members" | "byOwner" | "get" | "undoLapses">;
  okrs: ExpiryParts["okrs"] & Pick<Okrs, "reopen">;
  clock: Pick<SettledTime, "save">;
  settled: () => number;
  limits: Pick<RateLimits, "dropFull">;
  catalog: Pick<Catalog, "pruneJailStore" | "snapshots">;
  queue: Pick<CallQueue, "active">;
  workspaces: Pick<Workspaces, "prune">;
}

const UNUSED_PACKAGES_KEPT = 14 * DAY;

function prune(parts: HouseParts, bodies: Reassembler): void {
  const [now, settled] = [Date.now(), parts.settled()];
  const { retention } = parts.config;
  pruneRequests(parts.store, parts.config, settled);
  pruneJobs(parts.store, settled - retention.payloads);
  parts.held.prune(settled);
  parts.sessions.prune(settled, parts.turns.inUse());
  parts.journals.prune(settled);
  pruneKeys(parts.store);
  parts.costs.prune(settled);
  parts.ownSessions.prune(settled - retention.payloads);
  parts.workspaces.prune(now, settled);
  parts.catalog.pruneJailStore(settled - UNUSED_PACKAGES_KEPT);
  parts.catalog.snapshots.prune(parts.journals.snapshotsInUse(), parts.queue.active());
  parts.ownerLog.prune(retention, settled);
  parts.peers.members.prune(settled);
  parts.limits.dropFull(now);
  parts.guestKeys.sweep();
  bodies.dropIdle(now);
}

/** Ends terms on time and applies the retention, now and from now on. Returns how to stop. */
export function keepHouse(parts: HouseParts, bodies: Reassembler): () => void {
  function endTerms(): void {
    const [settled, now] = [parts.settled(), Date.now()];
    parts.clock.save();
    for (const { peer, okr } of parts.peers.undoLapses(settled, now)) parts.okrs.reopen(okr, peer);
    expire(parts, now);
    endDueQuarantines(parts, settled);
  }
  endTerms();
  prune(parts, bodies);
  // A page that was freed keeps its text until it is given back.
  parts.store.shrink();
  const timers = [
    setInterval(endTerms, SECOND),
    setInterval(() => prune(parts, bodies), MINUTE),
    setInterval(() => parts.store.shrink(), HOUR),
  ];
  return () => timers.forEach(clearInterval);
}
