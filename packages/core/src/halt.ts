// What a home ends when it finds that it is not current. All of it may have gone on in the gap.

import type { Halt } from "@skapi/protocol/control/recovery";
import { SkapiError } from "@skapi/protocol/errors";
import type { Jobs } from "./caller/jobs/jobs.ts";
import type { Invites } from "./owner/access/invites.ts";
import { type InboundParts, interrupt } from "./owner/inbound.ts";
import { unfinished } from "./owner/requests/requests.ts";

type HaltParts = InboundParts & {
  invites: Pick<Invites, "all" | "stateOf" | "revoke">;
  jobs: Pick<Jobs, "interruptAll">;
  settled: () => number;
};

export function interruptRequests(parts: InboundParts): void {
  const { store, queue } = parts;
  const reason = "a later state of this home may have run it";
  for (const { head, peer } of unfinished(store)) {
    const running = queue.find(head);
    running?.stop.abort("INTERRUPTED");
    // A run that is stored would only wait for the next start.
    if (running === undefined || running.willResume)
      interrupt(parts, head, parts.peers.get(peer), reason);
  }
  store.run("DELETE FROM pauses WHERE kind != 'hold'");
}

export function endUnfinishedWork(parts: HaltParts, { problem }: Halt): void {
  const { store, invites } = parts;
  interruptRequests(parts);
  // A session may lack turns that its caller has had.
  store.run("DELETE FROM sessions");
  // The owner may have discarded it since, so it is the owner's to release again.
  store.run("UPDATE held_results SET state = 'held' WHERE state = 'released'");

  // One that only a wrong clock has ended would be open again.
  const now = parts.settled();
  for (const invite of invites.all()) {
    if (["revoked", "used", "expired"].includes(invites.stateOf(invite, now))) continue;
    invites.revoke(invite);
    parts.ownerLog.record({ event: "invite", reason: `revoked ${invite.id}, at the halt` });
  }
  parts.jobs.interruptAll(new SkapiError("INTERRUPTED", `The call was given up. ${problem}`));
}
