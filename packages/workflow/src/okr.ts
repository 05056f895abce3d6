import type { Control } from "@skapi/protocol/control-api";
import type { OkrInfo } from "@skapi/protocol/control/trust";
import type { Tier } from "@skapi/protocol/tier";
import type { Plan } from "./plan.ts";

export interface OpenedOkr {
  name: string;
  deadline: string | null;
}

export interface FinishedOkr extends OpenedOkr {
  /** Empty when its deadline, or the owner, finished it first. */
  peers: { name: string; from: Tier; to: Tier }[];
}

async function findOkr(control: Control, name: string): Promise<OkrInfo | undefined> {
  const { okrs } = await control("okr/list", {});
  return okrs.find((okr) => okr.name === name);
}

/** Safe to repeat: an OKR that has ended is not opened again, and raises nobody. */
export async function openOkr(
  control: Control,
  runId: string,
  { okr: wanted, steps }: Plan & { okr: {} },
): Promise<OpenedOkr> {
  const name = `${wanted.name}-${runId}`;
  const okr =
    (await findOkr(control, name)) ??
    (await control("okr/open", {
      name,
      objective: wanted.objective,
      peers: [...new Set(steps.map(({ peer }) => peer.id))],
      deadline: new Date(Date.now() + wanted.deadline).toISOString(),
    }));
  if (okr.state === "open" && wanted.tier !== undefined) {
    // Also a peer that has the tier now, since that may be for another run, which can end first.
    for (const { id: peer } of okr.peers)
      await control("trust/promote", { peer, to: wanted.tier, okr: name });
  }
  return { name, deadline: okr.deadline };
}

/** Safe to repeat: only an open OKR is finished, so no peer loses two tiers. */
export async function finishRunsOkr(control: Control, opened: OpenedOkr): Promise<FinishedOkr> {
  if ((await findOkr(control, opened.name))?.state !== "open") return { ...opened, peers: [] };
  const { peers } = await control("trust/okr-done", { target: opened.name });
  return { ...opened, peers: peers.map(({ name, from, tier }) => ({ name, from, to: tier })) };
}
