// The limits on cost as they apply to one peer, and the owner's words for each.

import type { Config } from "@skapi/host/home/config-schema";
import { usdOf } from "@skapi/protocol/cost";
import { type Peer, STRANGERS } from "../../shared/peers/peer.ts";
import { settingsOf } from "../records/usage.ts";
import type { CostLimits } from "./room.ts";

export interface PeerLimits extends CostLimits {
  unpaidJobs: number;
}

export function limitsOf(config: Config, peer: Peer): PeerLimits {
  const { job_cost: job, unpaid_cost: unpaid, unpaid_jobs: jobs } = config.limits;
  const parts = peer.id === STRANGERS ? 10 : 1;
  return {
    job: job / parts,
    unpaid: settingsOf(config, peer)?.unpaid_cost ?? unpaid / parts,
    unpaidJobs: Math.ceil(jobs / parts),
  };
}

export function limitWords(limits: PeerLimits, reached: keyof PeerLimits): string {
  switch (reached) {
    case "job":
      return `the job has too little left of its ${usdOf(limits.job)} USD (limits.job_cost)`;
    case "unpaid":
      return `the client's unpaid cost has reached ${usdOf(limits.unpaid)} USD today (limits.unpaid_cost)`;
    case "unpaidJobs":
      return `the client has left ${limits.unpaidJobs} priced jobs unpaid today, at a question or as not received (limits.unpaid_jobs)`;
  }
}
