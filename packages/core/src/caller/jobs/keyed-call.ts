// The caller's side of a job's key. Such a job is its account's, so this home never ends it by accident.

import type { CallRequest } from "@skapi/protocol/control/calls";
import type { PeerName } from "@skapi/protocol/control/shapes";
import { errorFrom, errorInfo, SkapiError } from "@skapi/protocol/errors";
import type { Result } from "@skapi/protocol/result";
import { KeyQueryResult, parseBody } from "@skapi/protocol/wire/bodies";
import { upgradeOwner } from "../../shared/upgrade.ts";
import type { OwnFacts } from "../cards/own-facts.ts";
import type { Exchanges } from "../exchanges/exchanges.ts";
import type { JobRecord } from "./job-store.ts";

/** A session is one identity's, so no other could answer the job's questions. */
export function withoutSession(request: CallRequest): CallRequest {
  if (request.key === undefined) return request;
  if (typeof request.session === "string")
    throw new SkapiError("USAGE", "A call with a key cannot follow up a session.");
  return { ...request, session: undefined };
}

/** Whether its key names a job already. An error for an owner that would ignore the key. */
export async function askAfterKey(
  exchanges: Pick<Exchanges, "ask">,
  peer: PeerName,
  { skill, deadline, plan }: JobRecord,
): Promise<Result<boolean, SkapiError>> {
  const body = { key: plan.jobKey, skill };
  const timeoutMs = Math.max(0, deadline - Date.now());
  try {
    const answer = await exchanges.ask(peer, { type: "ping", body, timeoutMs });
    const result = parseBody(KeyQueryResult, answer.body);
    if (result !== undefined) return { ok: true, value: result.isTaken };
    return { ok: false, error: upgradeOwner(peer, "take a key, so nothing was sent") };
  } catch (error) {
    return { ok: false, error: errorFrom(errorInfo(error)) };
  }
}

/** The job that used a grant's last call has taken its skill off the card. */
export function isOpenOnlyByKey({ skill, plan }: JobRecord, { views }: OwnFacts): boolean {
  return plan.keyIsTaken === true && !views.some(({ name }) => name === skill);
}

export function leftRunning(code: "CANCELLED" | "DEADLINE_EXCEEDED", peer: PeerName): SkapiError {
  const why = code === "CANCELLED" ? "was given up" : "ran out of time";
  return new SkapiError(
    code,
    `The call ${why}. Its job has a key, so ${peer.name} goes on with it if it has taken it. To get its result, repeat the call with that key.`,
  );
}
