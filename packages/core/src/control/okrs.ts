import { realpathSync, statSync } from "node:fs";
import { isAbsolute } from "node:path";
import type { Okr as OkrInfo, OKR_ROUTES } from "@skapi/protocol/control/trust";
import { SkapiError } from "@skapi/protocol/errors";
import type { Handlers } from "@skapi/protocol/route";
import { iso } from "../iso.ts";
import type { Exchanges } from "../outbound/exchanges.ts";
import type { Okr, Okrs } from "../trust/okrs.ts";
import type { Peer } from "../trust/peers.ts";
import { tierOf } from "../trust/standing.ts";
import { ANSWER_TIMEOUT_MS, askForTier, findRecipient } from "./calls.ts";
import { describePeer, type PeerFacts } from "./describe-peer.ts";
import { enlist, findPeerToChange, nameOf, type Directory } from "./resolve.ts";
import { checkSeen, okrRevision, peerRevision } from "./revisions.ts";

export interface OkrParts extends Directory, Omit<PeerFacts, "peers"> {
  okrs: Okrs;
  exchanges: Pick<Exchanges, "ask">;
}

const BY_OWNER = "finished by the owner";

export function findOkr(
  parts: Pick<OkrParts, "okrs">,
  name: string,
  state: "open" | "proposed",
): Okr {
  const okr = parts.okrs.find(name, state);
  if (okr !== undefined) return okr;
  const next = state === "open" ? "Open one with: skapi okr open" : "See: skapi okr list";
  throw new SkapiError("NOT_FOUND", `No ${state} OKR is called ${name}. ${next}`);
}

export function peersOf(parts: Pick<OkrParts, "okrs" | "peers">, okr: Okr): Peer[] {
  if (okr.state === "open") return parts.okrs.members(okr);
  return (JSON.parse(okr.peers) as string[]).map((id) => parts.peers.get(id));
}

function describe(parts: OkrParts, okr: Okr): OkrInfo {
  return {
    name: okr.name,
    objective: okr.objective,
    keyResults: JSON.parse(okr.key_results) as string[],
    state: okr.state,
    peers: peersOf(parts, okr).map(nameOf),
    dir: okr.dir,
    deadline: iso(okr.deadline),
    createdAt: iso(okr.created_at),
    finishedAt: iso(okr.finished_at),
    revision: okrRevision(okr, peersOf(parts, okr)),
  };
}

function checkDir(dir: string | undefined): string | undefined {
  if (dir === undefined) return undefined;
  if (isAbsolute(dir) && statSync(dir, { throwIfNoEntry: false })?.isDirectory())
    return realpathSync(dir);
  throw new SkapiError("BAD_FILE", `${dir} is not the absolute path of a folder. Create it first.`);
}

function checkDeadline(deadline: string | number | null | undefined): number | undefined {
  if (deadline === undefined || deadline === null) return undefined;
  const time = new Date(deadline).getTime();
  if (time > Date.now()) return time;
  throw new SkapiError("USAGE", `The deadline ${iso(time)} has passed. Give a later one.`);
}

/** An OKR's name and a peer's can be the same. That is no doubt while the peer is in that OKR. */
async function targetOf(
  parts: OkrParts,
  target: string,
  kind: "okr" | "peer" | undefined,
): Promise<{ okr: Okr } | { peer: Peer }> {
  if (kind === "okr") return { okr: findOkr(parts, target, "open") };
  if (kind === "peer") return { peer: await findPeerToChange(parts, target) };
  const okr = parts.okrs.find(target, "open");
  const namesake = parts.peers.named(target);
  if (okr !== undefined && namesake !== undefined && namesake.standing.okr !== okr.id) {
    throw new SkapiError(
      "CONFLICT",
      `${target} is both an OKR and a peer outside it. Rename the peer with: skapi peers rename`,
    );
  }
  if (okr !== undefined) return { okr };
  const peer = await findPeerToChange(parts, target).catch((error: unknown) => {
    if (!(error instanceof SkapiError) || error.code !== "NO_SUCH_PEER") throw error;
    throw new SkapiError(
      "NO_SUCH_PEER",
      `No open OKR and no peer is called ${target}. See: skapi okr list`,
    );
  });
  return { peer };
}

export function okrHandlers(parts: OkrParts): Handlers<typeof OKR_ROUTES> {
  const { okrs } = parts;

  function findSeen(name: string, state: "open" | "proposed", seen: string | undefined): Okr {
    const okr = findOkr(parts, name, state);
    checkSeen(seen, okrRevision(okr, peersOf(parts, okr)), `The OKR ${name}`);
    return okr;
  }

  return {
    async "trust/okr-done"({ target, kind, seen }) {
      const found = await targetOf(parts, target, kind);
      if ("okr" in found) findSeen(target, "open", seen);
      else checkSeen(seen, peerRevision(found.peer), `The access of ${found.peer.name}`);
      const okr = "okr" in found ? found.okr : okrs.byId(found.peer.standing.okr);
      const leaving = "okr" in found ? okrs.members(found.okr) : [found.peer];
      const before = leaving.map((peer) => ({ peer, from: tierOf(peer.standing) }));
      if ("okr" in found) okrs.finish(found.okr, BY_OWNER);
      else if (found.peer.listed) okrs.finishPart(found.peer, BY_OWNER);
      return {
        okr: okr?.name ?? null,
        peers: before.map(({ peer, from }) => ({ ...describePeer(parts, peer), from })),
      };
    },

    async "okr/open"({ peers: refs = [], dir, deadline, ...plan }) {
      const found = await Promise.all(refs.map((ref) => findPeerToChange(parts, ref)));
      const [folder, time] = [checkDir(dir), checkDeadline(deadline)];
      return describe(
        parts,
        okrs.open(
          { ...plan, deadline: time },
          folder,
          found.map((peer) => enlist(parts, peer)),
        ),
      );
    },

    "okr/list": () => ({ okrs: okrs.all().map((okr) => describe(parts, okr)) }),

    "okr/accept"({ name, dir, deadline, seen }) {
      const okr = findSeen(name, "proposed", seen);
      const proposers = peersOf(parts, okr);
      for (const peer of proposers) okrs.checkMayJoin(peer, okr);
      return describe(
        parts,
        okrs.accept(okr, checkDir(dir), checkDeadline(deadline ?? okr.deadline) ?? null, proposers),
      );
    },

    "okr/decline"({ name, seen }) {
      okrs.decline(findSeen(name, "proposed", seen));
      return {};
    },

    async "okr/propose"({ peer: ref, deadline, ...plan }) {
      const peer = await findRecipient(parts, ref);
      const body = { ...plan, deadline: checkDeadline(deadline) };
      await parts.exchanges.ask(peer, {
        type: "collab_request",
        body,
        timeoutMs: ANSWER_TIMEOUT_MS,
        lasting: true,
      });
      return { peer: nameOf(peer) };
    },

    async "okr/leave"({ peer: ref }) {
      const peer = await findRecipient(parts, ref);
      const { tier } = await askForTier(parts, peer, {
        type: "okr_done",
        body: {},
        timeoutMs: ANSWER_TIMEOUT_MS,
      });
      return { peer: nameOf(peer), tier };
    },
  };
}
