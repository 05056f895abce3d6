import type { Effect } from "@skapi/protocol/authority";
import type { JsonObject } from "@skapi/protocol/json";
import { judge, pool } from "@skapi/guard/ledger";
import { scanReply } from "@skapi/guard/scan";
import type { Skill } from "@skapi/skills/skill";
import type { Core } from "../core.ts";
import { clearAlert, raiseAlert } from "../records/alerts.ts";
import type { Peer } from "../trust/peers.ts";
import { quarantine, release } from "../trust/standing.ts";

const HITS_TO_QUARANTINE = 3;
const ALL_PEERS = "";

interface Reply {
  /** The skill that the peer called comes first. */
  ran: readonly Skill[];
  input: JsonObject;
  output: JsonObject;
}

export function quarantineSkill(
  core: Core,
  peer: Peer,
  skill: string,
  evidence: string,
  trace: Effect[],
): void {
  core.peers.change(peer, quarantine(peer.standing, skill), evidence);
  raiseAlert(core.store, { kind: "quarantine", peer: peer.id, skill, evidence, detail: { trace } });
}

function readLedger(
  core: Core,
  skill: string,
  peer: string,
): { hits: number; ledger: Uint8Array | undefined } {
  const row = core.store.get<{ hits: number; ledger: Uint8Array | null }>(
    "SELECT hits, ledger FROM ledgers WHERE skill = ? AND peer = ?",
    skill,
    peer,
  );
  return { hits: row?.hits ?? 0, ledger: row?.ledger ?? undefined };
}

function writeLedger(core: Core, skill: string, peer: string, ledger: Uint8Array): void {
  core.store.run(
    "INSERT INTO ledgers VALUES (?, ?, 0, ?) ON CONFLICT DO UPDATE SET ledger = excluded.ledger",
    skill,
    peer,
    ledger,
  );
}

/** Hits count against the skill that was called, since that is the one a quarantine closes. */
function recordHit(core: Core, peer: Peer, skill: string, hit: string): void {
  core.store.run(
    "INSERT INTO ledgers VALUES (?, ?, 1, NULL) ON CONFLICT DO UPDATE SET hits = hits + 1",
    skill,
    peer.id,
  );
  const { hits } = readLedger(core, skill, peer.id);
  const evidence = `leak guard hit ${hits} of ${HITS_TO_QUARANTINE}: ${hit}`;
  raiseAlert(core.store, { kind: "leak", peer: peer.id, skill, evidence, detail: {} });
  if (hits >= HITS_TO_QUARANTINE) quarantineSkill(core, peer, skill, `${hits} leak guard hits`, []);
}

/** The evidence, if the reply must not leave. Otherwise what it gives away is entered in the ledgers. */
export async function guardReply(
  core: Core,
  peer: Peer,
  reply: Reply,
): Promise<string | undefined> {
  const exposures = await scanReply({ ...reply, config: core.config });
  // No waiting from here on, so that parallel calls cannot each spend the same allowance.
  const verdicts = exposures.map((exposure) => {
    const skill = exposure.skill.view.name;
    return { exposure, skill, ...judge(exposure, readLedger(core, skill, peer.id).ledger) };
  });
  const leak = verdicts.find(({ hit }) => hit !== undefined);
  if (leak?.hit !== undefined) {
    recordHit(core, peer, reply.ran[0]?.view.name ?? leak.skill, leak.hit);
    return leak.hit;
  }
  for (const { exposure, skill, ledger } of verdicts) {
    writeLedger(core, skill, peer.id, ledger);
    const pooled = pool(exposure, readLedger(core, skill, ALL_PEERS).ledger);
    writeLedger(core, skill, ALL_PEERS, pooled.ledger);
    if (pooled.alert === undefined) continue;
    raiseAlert(core.store, {
      kind: "collusion",
      peer: ALL_PEERS,
      skill,
      evidence: pooled.alert,
      detail: {},
    });
  }
  return undefined;
}

/** Lifts quarantines and clears ledgers, for one peer or all. Returns the peers that had either. */
export function releaseSkill(core: Core, skill: string, only: Peer | undefined): Peer[] {
  // A nested skill's words are in its own ledger, whichever skill was called.
  const reached = new Set([skill]);
  for (const name of reached) {
    const { skills = [], tolerate } = core.catalog.find(name)?.skill?.authority ?? {};
    for (const nested of [...skills, ...(tolerate?.skills ?? [])]) reached.add(nested);
  }
  const clear = (peer: string): boolean =>
    core.store.run(
      "DELETE FROM ledgers WHERE skill IN (SELECT value FROM json_each(?)) AND peer = ?",
      JSON.stringify([...reached]),
      peer,
    ).changes > 0;
  if (only === undefined) {
    clear(ALL_PEERS);
    clearAlert(core.store, "collusion", ALL_PEERS, skill);
  }
  return (only ? [only] : core.peers.all()).filter((peer) => {
    const quarantined = peer.standing.quarantined.includes(skill);
    if (quarantined) core.peers.change(peer, release(peer.standing, skill), "the owner");
    clearAlert(core.store, "quarantine", peer.id, skill);
    clearAlert(core.store, "leak", peer.id, skill);
    return clear(peer.id) || quarantined;
  });
}
