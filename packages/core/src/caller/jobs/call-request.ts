import type { PeerErrorCode } from "@skapi/protocol/errors";
import { formatMoney, type Money } from "@skapi/protocol/money";
import { PROTOCOL_VERSION } from "@skapi/protocol/wire/envelope";
import type { WorkspaceOffer } from "@skapi/protocol/wire/files";
import type { Ask } from "../exchanges/exchange.ts";
import { newRequestId, requestIdFor } from "../exchanges/exchanges.ts";
import type { JobPlan, JobRecord } from "./job-store.ts";
import type { Contract } from "./payloads.ts";

export function requestIdOf(
  { key, digest, plan }: JobRecord,
  contract: Contract | undefined,
  price: Money | undefined,
): string {
  if (key === null) return newRequestId();
  const { sent, base } = plan.files?.offer ?? {};
  const files = sent ? ` ${sent.list.digest} ${base?.list.digest}` : "";
  const agreed = `${contract?.hash}${price ? formatMoney(price) : ""}`;
  return requestIdFor(key, `${digest} ${plan.rebuilt ? agreed : ""}${files}`);
}

/** The card may be from before the skill got its shell, and only its owner can tell. */
function offerOf({ files, takesHistory, rebuilt }: JobPlan): WorkspaceOffer | undefined {
  return files?.span && !takesHistory && !rebuilt
    ? { ...files.offer, hasHistory: true }
    : files?.offer;
}

export function callHeader({ id: job, skill, deadline, plan }: JobRecord): Ask["header"] {
  const { requestId: id = "", contract, version, origins, price } = plan;
  return {
    skapi: PROTOCOL_VERSION,
    type: "call",
    id,
    deadline,
    lasts: plan.takeWithinMs === undefined ? undefined : true,
    skill,
    hash: contract?.hash,
    reach: contract?.reach,
    version,
    origins,
    answer: plan.answer,
    job,
    key: plan.jobKey,
    price,
    workspace: offerOf(plan),
    commands: plan.files?.run?.named,
    session: plan.session?.request,
    resumes: plan.follows?.resumes,
    collects: true,
  };
}

/** For a call whose owner has said that the card was out of date. */
export function toBeRebuilt(
  { plan, deadline }: JobRecord,
  code: PeerErrorCode,
): Partial<JobRecord> {
  // An owner that asks for another price takes the call for a new job.
  const follows = code === "STALE_CARD" ? plan.follows : undefined;
  const keyIsTaken = plan.jobKey === undefined ? undefined : false;
  return {
    state: "checking",
    accepted_at: null,
    // It may have waited in the owner's queue for hours.
    deadline: plan.takeWithinMs ? Date.now() + plan.takeWithinMs : deadline,
    plan: { ...plan, follows, keyIsTaken, price: undefined, news: undefined, rebuilt: true },
  };
}
