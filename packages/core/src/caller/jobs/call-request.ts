import { formatMoney, type Money } from "@skapi/protocol/money";
import { PROTOCOL_VERSION } from "@skapi/protocol/wire/envelope";
import type { Ask } from "../exchanges/exchange.ts";
import { newRequestId, requestIdFor } from "../exchanges/exchanges.ts";
import type { JobRecord } from "./job-store.ts";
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
    version,
    origins,
    answer: plan.answer,
    job,
    price,
    workspace: plan.files?.offer,
    session: plan.session?.request,
    resumes: plan.follows?.resumes,
    collects: true,
  };
}
