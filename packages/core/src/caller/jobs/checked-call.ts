// A call's input, checked against what its peer has said that the skill takes.

import type { Limits } from "@skapi/host/home/config-schema";
import { hasNewSchema } from "@skapi/protocol/control/calls";
import type { PeerName } from "@skapi/protocol/control/shapes";
import { errorInfo, peerError, SkapiError } from "@skapi/protocol/errors";
import { FINDINGS_SCHEMAS } from "@skapi/protocol/findings";
import { CONTEXT_KEY } from "@skapi/protocol/wire/context";
import type { JsonObject } from "@skapi/protocol/json";
import { reachIn } from "@skapi/protocol/reach";
import { shellWord } from "@skapi/protocol/shell";
import { upgradeOwner } from "../../shared/upgrade.ts";
import { type CachedCard, present } from "../cards/cards.ts";
import { factsIn } from "../cards/own-facts.ts";
import type { JobPlan, JobRecord } from "./job-store.ts";
import { build, type Built, type GivenInput, missesNewSchema, viewFor } from "./payloads.ts";

export interface Checking {
  record: JobRecord;
  peer: PeerName;
  limits: Limits;
}

export type CheckedCall = Built & Pick<JobPlan, "contract" | "takesFiles" | "takesHistory">;

export function offersFiles({ files }: JobPlan): boolean {
  return files?.offer.sent !== undefined;
}

export function isLaterTurn({ session }: JobPlan): boolean {
  return session?.request.id !== undefined;
}

function refuseFiles({ record, peer }: Checking): void {
  if (!offersFiles(record.plan) || record.plan.keyIsTaken) return;
  const message = `${peer.name} does not say that ${record.skill} takes files from you, so nothing was sent. Ask its owner, or put a text file in the input: key=@file`;
  throw new SkapiError("UNSUPPORTED", message);
}

function refuseNewReach({ record: { skill }, peer }: Checking, card: CachedCard): void {
  const gained = present(card).changes.find((one) => one.skill === skill && one.field === "reach");
  if (gained === undefined) return;
  const discover = `skapi discover ${shellWord(peer.name)}`;
  const message = `${skill} at ${peer.name} now reaches ${gained.after}, which you have not accepted, so it was not run. See that with: ${discover}\nThen accept it with: ${discover} --accept`;
  throw new SkapiError("STALE_CARD", message);
}

function cannot({ record, peer }: Checking, what: string): SkapiError {
  return new SkapiError(
    "UNSUPPORTED",
    `${peer.name} does not say that ${record.skill} ${what}, so nothing was sent.`,
  );
}

export function buildFor(
  { record: { plan }, peer, limits }: Checking,
  given: GivenInput,
  schema: JsonObject | undefined,
): Built {
  const strict = plan.follows?.resumes === undefined;
  return build(given, { peer, schema, strict, isLaterTurn: isLaterTurn(plan) }, limits);
}

export function checkedByCard(
  checking: Checking,
  given: GivenInput,
  card: CachedCard,
): CheckedCall {
  const { record, peer } = checking;
  const { plan } = record;
  const view = viewFor(card, peer, record.skill, plan.version);
  const facts = factsIn(card, view.name);
  if (card.factsHash === undefined && (offersFiles(plan) || isLaterTurn(plan)))
    throw upgradeOwner(peer, "take files or a follow-up, so nothing was sent");
  if (facts.workspace !== true) refuseFiles(checking);
  if (isLaterTurn(plan) && facts.sessions !== true) throw peerError("NO_SESSION", "");
  refuseNewReach(checking, card);
  const { hash } = view;
  if (plan.hash !== undefined && plan.hash !== hash)
    throw new SkapiError(
      "VERSION_MISMATCH",
      `${peer.name} has changed the skill since this call was planned. Nothing was sent.`,
    );
  if (plan.answer !== undefined && facts.findings !== true)
    throw cannot(checking, "answers with findings");
  if (plan.files?.run && facts.commands !== true)
    throw new SkapiError(
      "UNSUPPORTED",
      `${record.skill} cannot use --run, so nothing was sent: it has a handler in place of a model, or ${peer.name} needs a newer skapi. Call it without --run.`,
    );
  if (Object.hasOwn(given.input, CONTEXT_KEY) && facts.context !== true)
    throw cannot(checking, "takes earlier outputs");
  const { inputSchema, outputSchema } = plan.answer ? FINDINGS_SCHEMAS : view;
  try {
    const contract = { hash, inputSchema, outputSchema, reach: reachIn(facts) };
    const takes = { takesFiles: facts.workspace, takesHistory: facts.history };
    return { ...buildFor(checking, given, inputSchema), contract, ...takes };
  } catch (error) {
    // The cause would quote the schema, to a model perhaps.
    const unseen =
      errorInfo(error).code === "INVALID_INPUT" && hasNewSchema(present(card).changes, view.name);
    throw unseen ? missesNewSchema(peer) : error;
  }
}

/** For a call that goes on with a job, whose skill the card may by now lack or show changed. */
export function checkedByJob(checking: Checking, given: GivenInput): CheckedCall | undefined {
  const { plan } = checking.record;
  const { resumes, contract, takesFiles, takesHistory } = plan.follows ?? {};
  const asksMore = plan.version !== undefined || (offersFiles(plan) && takesFiles !== true);
  if (resumes === undefined && (contract === undefined || plan.rebuilt || asksMore))
    return undefined;
  return {
    ...buildFor(checking, given, contract?.inputSchema),
    contract,
    takesFiles,
    takesHistory,
  };
}

/** The schema only gives the fields their types. */
export function asGiven(checking: Checking, given: GivenInput, schema?: JsonObject): CheckedCall {
  const { record, peer, limits } = checking;
  refuseFiles(checking);
  const target = { peer, schema, strict: false, isLaterTurn: isLaterTurn(record.plan) };
  return { ...build(given, target, limits), contract: undefined, takesFiles: undefined };
}
