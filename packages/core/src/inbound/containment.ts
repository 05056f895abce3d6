import type { Cleared } from "@skapi/guard/call-guard";
import type { ChangedFile } from "@skapi/guard/files/file-text";
import type { Stop } from "@skapi/guard/judge";
import type { Effect } from "@skapi/protocol/authority";
import type { JsonObject } from "@skapi/protocol/json";
import type { Result } from "@skapi/protocol/result";
import { DAY } from "@skapi/protocol/units";
import { formatPayload } from "@skapi/protocol/wire/payload";
import { Question } from "@skapi/protocol/wire/sessions";
import type { Binding } from "@skapi/skills/binding";
import type { Actor, Finished, Skill } from "@skapi/skills/skill";
import type { Catalog } from "../catalog/catalog.ts";
import { raiseAlert } from "../records/alerts.ts";
import type { Store } from "../store/store.ts";
import type { Peer, PeerGate } from "../trust/peers.ts";
import { addStrike, quarantine, STRIKES_TO_QUARANTINE } from "../trust/quarantine.ts";
import type { SendableBody } from "./sendable.ts";

export interface ContainmentParts {
  store: Store;
  peers: Pick<PeerGate, "narrow">;
  catalog: Pick<Catalog, "nameOf">;
}

/** A caller can lead a model outside its authority by accident, so that is forgiven twice a day. */
export function recordViolation(
  parts: ContainmentParts,
  peer: Peer,
  called: Skill,
  { reason: evidence, by }: { reason: string; by: Actor },
  trace: Effect[],
): void {
  const skill = parts.catalog.nameOf(called);
  const isForgiven =
    by === "model" &&
    addStrike(parts.store, peer, skill, "authority", Date.now()) < STRIKES_TO_QUARANTINE;
  if (!isForgiven) quarantine(parts, peer, skill, { evidence, trace });
}

/** A recital counts against the skill that was called, since that is the one a quarantine closes. */
export function recordStop(parts: ContainmentParts, peer: Peer, called: Skill, stop: Stop): void {
  if (!stop.recital) return;
  const skill = parts.catalog.nameOf(called);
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

/** The one way for a skill's output to become sendable. What it gives away enters the ledgers. */
export async function clearOutput(
  { skill, guard, config }: Binding,
  { output, isQuestion }: Pick<Finished, "output" | "isQuestion">,
  changes: readonly ChangedFile[],
): Promise<Result<{ body: SendableBody<"guard">; cleared: Cleared }>> {
  const whole = formatPayload(output, config.limits);
  if (!whole.ok) return { ok: false, error: `the output is ${whole.error}` };

  const fits = (less: JsonObject): boolean =>
    (isQuestion ? Question.safeParse(less).success : skill.output.check(less).ok) &&
    formatPayload(less, config.limits).ok;
  const cleared = await guard.clear({ output, fits, changes });
  if (!cleared.ok) return { ok: false, error: `leak guard: ${cleared.error.evidence}` };
  const body =
    cleared.value.output === output ? whole : formatPayload(cleared.value.output, config.limits);
  if (!body.ok) return body;
  return { ok: true, value: { body: body.value as SendableBody<"guard">, cleared: cleared.value } };
}
