import { HOUR, MINUTE, SECOND } from "@skapi/protocol/units";
import type { Reassembler } from "@skapi/protocol/wire/parts";
import type { Core } from "./core.ts";
import { pruneRequests } from "./inbound/requests.ts";
import { pruneJobs } from "./outbound/job-store.ts";

function prune(core: Core, parts: Reassembler): void {
  const now = Date.now();
  const { retention } = core.config;
  pruneRequests(core.store, core.config, now);
  pruneJobs(core.store, now - retention.payloads);
  core.audit.prune(retention, now);
  core.peers.pruneMembers(now);
  core.limits.dropFull(now);
  parts.dropIdle(now);
}

/** Ends terms on time and applies the retention, now and from now on. Returns how to stop. */
export function keepHouse(core: Core, parts: Reassembler): () => void {
  core.okrs.settle(Date.now());
  prune(core, parts);
  const timers = [
    setInterval(() => core.okrs.settle(Date.now()), SECOND),
    setInterval(() => prune(core, parts), MINUTE),
    setInterval(() => core.store.shrink(), HOUR),
  ];
  return () => timers.forEach(clearInterval);
}
