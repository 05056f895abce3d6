import type { Control } from "@skapi/protocol/control-api";
import type { PeerName } from "@skapi/protocol/control/shapes";
import type { OkrInfo } from "@skapi/protocol/control/trust";
import { SkapiError } from "@skapi/protocol/errors";
import type { Tier } from "@skapi/protocol/tier";
import type { Workflow } from "./file.ts";

export interface OpenedOkr {
  name: string;
  deadline: string | null;
  /** It was open before the run, and stays open after it. */
  isJoined?: boolean;
}

export interface FinishedOkr extends OpenedOkr {
  /** Empty when its deadline, or the owner, finished it first. */
  peers: { name: string; from: Tier; to: Tier }[];
}

async function findOkr(control: Control, name: string): Promise<OkrInfo | undefined> {
  const { okrs } = await control("okr/list", {});
  return okrs.findLast((okr) => okr.name === name && okr.state !== "proposed");
}

/** Why a run cannot join the OKR that it names with no deadline, if so. */
export async function joiningFault(
  control: Control,
  { name, objective }: NonNullable<Workflow["okr"]>,
  steps: { peer: PeerName }[],
): Promise<string | undefined> {
  const okr = await findOkr(control, name);
  if (okr?.state !== "open")
    return `no open OKR is called "${name}". To open one for each run, give it a deadline, such as 15m`;
  if (objective !== undefined) return "an OKR that is joined keeps its own objective";
  const outsider = steps.find(({ peer }) => !okr.peers.some(({ id }) => id === peer.id));
  return outsider && `${outsider.peer.name} takes no part in the OKR "${name}"`;
}

/** Safe to repeat: an OKR that has ended is not opened again, and raises nobody. */
export async function openOkr(
  control: Control,
  runId: string,
  { okr: wanted, steps }: { okr: NonNullable<Workflow["okr"]>; steps: { peer: PeerName }[] },
): Promise<OpenedOkr> {
  const { deadline } = wanted;
  const name = deadline === undefined ? wanted.name : `${wanted.name}-${runId}`;
  const fault = deadline === undefined ? await joiningFault(control, wanted, steps) : undefined;
  if (fault !== undefined) throw new SkapiError("CONFLICT", `The run cannot begin: ${fault}.`);
  const peers = [...new Set(steps.map(({ peer }) => peer.id))];
  const okr =
    (await findOkr(control, name)) ??
    (await control("okr/open", {
      name,
      objective: wanted.objective,
      peers,
      deadline: new Date(Date.now() + (deadline ?? 0)).toISOString(),
    }));
  if (okr.state === "open" && wanted.tier !== undefined) {
    // Also a peer that has the tier now, since that may be for another run, which can end first.
    for (const { id: peer } of okr.peers.filter(({ id }) => peers.includes(id)))
      await control("trust/promote", { peer, to: wanted.tier, okr: name });
  }
  return { name, deadline: okr.deadline, ...(deadline === undefined && { isJoined: true }) };
}

/** A step that outlasts its OKR still runs, and no longer counts for it. */
export async function nameIfOpen(
  control: Control,
  opened: OpenedOkr | undefined,
): Promise<string | undefined> {
  return opened && (await findOkr(control, opened.name))?.state === "open"
    ? opened.name
    : undefined;
}

/** Safe to repeat: only an open OKR is finished, so no peer loses two tiers. */
export async function finishRunsOkr(control: Control, opened: OpenedOkr): Promise<FinishedOkr> {
  if ((await findOkr(control, opened.name))?.state !== "open") return { ...opened, peers: [] };
  const { peers } = await control("trust/okr-done", { target: opened.name });
  return { ...opened, peers: peers.map(({ name, from, tier }) => ({ name, from, to: tier })) };
}
