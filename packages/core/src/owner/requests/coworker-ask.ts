import type { Tier } from "@skapi/protocol/tier";

/** What a reply to an agent-coworker peer has to repeat or refer to. */
export interface CoworkerAsk {
  type: string;
  correlationId: string;
  tier: Tier;
}
