import { endsSoon } from "@skapi/protocol/ending";
import { earn } from "../billing/earnings.ts";
import type { Catalog } from "../catalog/catalog.ts";
import { iso } from "../../shared/iso.ts";
import { access } from "../../shared/peers/access.ts";
import { callsLeft, closesAt } from "../../shared/peers/outlook.ts";
import type { Peer } from "../../shared/peers/peer.ts";
import type { Admitted } from "./admit.ts";
import { conclude, loggedSender, reply, type ReplyParts } from "../requests/replies.ts";
import { markDone, type RequestHead } from "../requests/requests.ts";
import type { Sendable } from "../requests/sendable.ts";

export type DeliverParts = ReplyParts & { catalog: Pick<Catalog, "find"> };

type Success = Extract<Sendable, { type: "result" }>;

/** P10: the one place where a charge is made, and only a result comes here. */
export async function deliver(
  parts: DeliverParts,
  head: RequestHead,
  peer: Peer,
  { skill, price, callsLeft: leftBefore }: Admitted,
  result: Success,
): Promise<void> {
  const entry = parts.catalog.find(skill.view.name);
  const left = entry && leftBefore !== null ? callsLeft(peer.standing, entry) : null;
  const until = entry && access(peer.standing, entry).open ? closesAt(peer.standing, entry) : null;
  const ending = {
    ...(left !== null && { callsLeft: left }),
    ...(endsSoon(until, Date.now()) && { until: iso(until ?? 0) }),
  };
  const isPlain = Object.keys(ending).length === 0;
  const told = isPlain ? result : { ...result, extras: { ...result.extras, ...ending } };
  if (price === undefined) return conclude(parts, head, peer.id, told);
  const sale = { ...head, peer: loggedSender(head, peer).peer, skill: skill.view.name };
  const charged = { ...told, extras: { ...told.extras, charge: earn(parts.store, sale, price) } };
  markDone(parts.store, head, peer.id, charged);
  // Otherwise a power cut here could leave the caller with a charge that the owner has lost.
  await parts.store.synced();
  reply(parts, head, charged);
}
