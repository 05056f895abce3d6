import { judge, pool } from "@skapi/guard/ledger";
import { scanReply } from "@skapi/guard/scan";
import type { Limits } from "@skapi/host/home/config-schema";
import type { Effect } from "@skapi/protocol/authority";
import type { JsonObject } from "@skapi/protocol/json";
import type { Result } from "@skapi/protocol/result";
import { formatPayload } from "@skapi/protocol/wire/payload";
import type { Skill } from "@skapi/skills/skill";
import type { Catalog } from "../catalog/catalog.ts";
import { raiseAlert } from "../records/alerts.ts";
import { ALL_PEERS, type Ledgers } from "../records/ledgers.ts";
import type { Store } from "../store/store.ts";
import type { Peer, PeerGate } from "../trust/peers.ts";
import type { SendableBody } from "./sendable.ts";

const HITS_TO_QUARANTINE = 3;

export interface ContainmentParts {
  config: { limits: Limits };
  store: Store;
  peers: Pick<PeerGate, "narrow">;
  ledgers: Ledgers;
  catalog: Pick<Catalog, "nameOf">;
}

interface Finished {
  /** The skill that the peer called, and those that it called in turn. */
  called: Skill;
  ran: readonly Skill[];
  input: JsonObject;
  output: JsonObject;
}

export function quarantineSkill(
  { peers, store, catalog }: ContainmentParts,
  peer: Peer,
  called: Skill,
  evidence: string,
  trace: Effect[],
): void {
  const skill = catalog.nameOf(called);
  peers.narrow(peer, { by: "quarantine", skill }, evidence);
  raiseAlert(store, { kind: "quarantine", peer: peer.id, skill, evidence, detail: { trace } });
}

/** Hits count against the skill that was called, since that is the one a quarantine closes. */
function recordHit(parts: ContainmentParts, peer: Peer, called: Skill, hit: string): void {
  const skill = parts.catalog.nameOf(called);
  const hits = parts.ledgers.addHit(skill, peer.id);
  const evidence = `leak guard hit ${hits} of ${HITS_TO_QUARANTINE}: ${hit}`;
  raiseAlert(parts.store, { kind: "leak", peer: peer.id, skill, evidence, detail: {} });
  if (hits >= HITS_TO_QUARANTINE)
    quarantineSkill(parts, peer, called, `${hits} leak guard hits`, []);
}

/** The one way for a skill's output to become sendable. What it gives away enters the ledgers. */
export async function clearOutput(
  parts: ContainmentParts,
  peer: Peer,
  { called, ran, input, output }: Finished,
): Promise<Result<SendableBody<"guard">>> {
  const { config, store, ledgers, catalog } = parts;
  const body = formatPayload(output, config.limits);
  if (!body.ok) return { ok: false, error: `the output is ${body.error}` };

  const exposures = await scanReply({ ran, input, output });
  // No waiting from here on, so that parallel calls cannot each spend the same allowance.
  const verdicts = exposures.map((exposure) => {
    const skill = catalog.nameOf(ran.find((one) => one === exposure.skill) ?? called);
    return { exposure, skill, ...judge(exposure, ledgers.read(skill, peer.id)) };
  });
  const hit = verdicts.find((verdict) => verdict.hit !== undefined)?.hit;
  if (hit !== undefined) {
    recordHit(parts, peer, called, hit);
    return { ok: false, error: `leak guard: ${hit}` };
  }
  for (const { exposure, skill, ledger } of verdicts) {
    ledgers.write(skill, peer.id, ledger);
    const { alert: evidence, ...pooled } = pool(exposure, ledgers.read(skill, ALL_PEERS));
    ledgers.write(skill, ALL_PEERS, pooled.ledger);
    if (evidence !== undefined)
      raiseAlert(store, { kind: "collusion", peer: ALL_PEERS, skill, evidence, detail: {} });
  }
  return { ok: true, value: body.value as SendableBody<"guard"> };
}
