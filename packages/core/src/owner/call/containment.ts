import type { Stop } from "@skapi/guard/stop";
import type { Effect } from "@skapi/protocol/authority";
import { DAY } from "@skapi/protocol/units";
import type { Culprit, Skill } from "@skapi/skill/skill";
import type { Catalog } from "../catalog/catalog.ts";
import { raiseAlert } from "../records/alerts.ts";
import type { Store } from "../../shared/store/store.ts";
import type { Peer } from "../../shared/peers/peer.ts";
import type { PeerGate } from "../../shared/peers/peers.ts";
import { addStrike, quarantine, STRIKES_TO_QUARANTINE } from "../access/quarantine.ts";

export interface ContainmentParts {
  store: Store;
  peers: Pick<PeerGate, "narrow">;
  catalog: Pick<Catalog, "idOf">;
}

/** A caller can lead a model outside its authority by accident, so that is forgiven twice a day. */
export function recordViolation(
  parts: ContainmentParts,
  peer: Peer,
  called: Skill,
  { reason: evidence, by }: { reason: string; by: Culprit },
  trace: Effect[],
): void {
  if (by === "edit") return;
  const skill = parts.catalog.idOf(called);
  const isForgiven =
    by === "model" &&
    addStrike(parts.store, peer, skill, "authority", Date.now()) < STRIKES_TO_QUARANTINE;
  if (!isForgiven) quarantine(parts, peer, skill, { evidence, trace });
}

/** A recital counts against the skill that was called, since that is the one a quarantine closes. */
export function recordStop(parts: ContainmentParts, peer: Peer, called: Skill, stop: Stop): void {
  if (!stop.recital) return;
  const skill = parts.catalog.idOf(called);
  const now = Date.now();
  const hits = addStrike(parts.store, peer, skill, "recital", now);
  const evidence = `leak guard hit ${hits} of ${STRIKES_TO_QUARANTINE}: ${stop.evidence}`;
  raiseAlert(parts.store, { kind: "leak", peer: peer.id, skill, evidence, detail: {} });
  if (hits < STRIKES_TO_QUARANTINE) return;
  quarantine(parts, peer, skill, {
    evidence: `${hits} leak guard hits in a day; it ends by itself after a day`,
    trace: [],
    until: now + DAY,
  });
}
