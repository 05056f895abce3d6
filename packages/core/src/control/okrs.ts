import { realpathSync, statSync } from "node:fs";
import { isAbsolute } from "node:path";
import type { ChangeAnswer, ChangeName } from "@skapi/protocol/control/changes";
import type { OkrInfo, OKR_ROUTES } from "@skapi/protocol/control/trust";
import { SkapiError } from "@skapi/protocol/errors";
import type { Handlers } from "@skapi/protocol/route";
import { shellWord } from "@skapi/protocol/shell";
import { iso } from "../shared/iso.ts";
import type { Exchanges } from "../caller/exchanges/exchanges.ts";
import { joinOkr } from "../shared/peers/acts.ts";
import { finishOkr } from "../shared/peers/falls.ts";
import { endedForGood } from "../shared/peers/lapses.ts";
import { type Okr, type Okrs, partIn } from "../owner/access/okrs.ts";
import { holdsName, type Peer } from "../shared/peers/peer.ts";
import { isInOkr, tierOf } from "../shared/peers/standing.ts";
import { ANSWER_TIMEOUT_MS, askForTier } from "./calls.ts";
import { previewPeer } from "./describe-access.ts";
import { describePeer, type PeerFacts } from "./describe-peer.ts";
import { checkDealable, findPeer, findRecipient, holderOf } from "./find-peer.ts";
import { okrWork } from "./okr-jobs.ts";
import type { Draft, Intents } from "./plans.ts";
import { enlist, listedName, nameOf, type Directory } from "./resolve.ts";
import { checkSeen, okrRevision, peerRevision } from "./revisions.ts";

export interface OkrParts extends Directory, Omit<PeerFacts, "peers" | "store"> {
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

function describe(parts: OkrParts, okr: Okr): OkrInfo {
  return {
    name: okr.name,
    objective: okr.objective,
    keyResults: JSON.parse(okr.key_results) as string[],
    state: okr.state,
    peers: parts.okrs.peersOf(okr).map(nameOf),
    dir: okr.dir,
    deadline: iso(okr.deadline),
    createdAt: iso(okr.created_at),
    finishedAt: iso(okr.finished_at),
    ...okrWork(parts, okr.id),
    revision: okrRevision(okr, parts.okrs.peersOf(okr)),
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
): Promise<{ okr: string } | { peer: string }> {
  if (kind === "okr") return { okr: target };
  if (kind === "peer") return { peer: (await findPeer(parts, target)).id };
  const okr = parts.okrs.find(target, "open");
  const namesake = okr && holderOf(parts, target);
  if (okr !== undefined && namesake !== undefined && !isInOkr(namesake.standing, okr.id)) {
    throw new SkapiError(
      "CONFLICT",
      `${target} is both an OKR and a peer outside it. Rename the peer with: skapi peers rename`,
    );
  }
  if (okr !== undefined) return { okr: target };
  if (!holderOf(parts, target) && parts.okrs.lapsedIn(target).length > 0) return { okr: target };
  const peer = await findPeer(parts, target).catch((error: unknown) => {
    if (!(error instanceof SkapiError) || error.code !== "NO_SUCH_PEER") throw error;
    throw new SkapiError(
      "NO_SUCH_PEER",
      `No open OKR and no peer is called ${target}. See: skapi okr list`,
    );
  });
  return { peer: peer.id };
}

/** The OKR in which a peer's part is to end. Undefined if it is in none. */
function okrOf({ okrs }: OkrParts, peer: Peer, name: string | undefined): Okr | undefined {
  const all = okrs.of(peer.standing);
  const [okr, other] = name === undefined ? all : all.filter((one) => one.name === name);
  if (okr === undefined && name !== undefined)
    throw new SkapiError("NOT_FOUND", `${peer.name} is in no OKR called ${name}. See: skapi okr`);
  if (other === undefined) return okr;
  throw new SkapiError(
    "CONFLICT",
    `${peer.name} is in the OKRs ${all.map((one) => one.name).join(", ")}. Name one, as in: ` +
      `skapi trust okr-done ${shellWord(peer.name)} --okr ${shellWord(other.name)}`,
  );
}

function findSeen(parts: OkrParts, name: string, state: "open" | "proposed", seen?: string): Okr {
  const okr = findOkr(parts, name, state);
  checkSeen(seen, okrRevision(okr, parts.okrs.peersOf(okr)), `The OKR ${name}`);
  return okr;
}

/** Any act of the owner's makes a lapse final, also one that leaves the standing as it is. */
function keepDone(
  parts: OkrParts,
  okr: string,
  lapsed: Peer[],
): Draft<ChangeAnswer<"trust/okr-done">> {
  return {
    shown: { notes: lapsed.map(endedForGood) },
    basis: lapsed.map(peerRevision),
    commit() {
      for (const one of lapsed) parts.peers.byOwner(one, { ...one.standing }, BY_OWNER);
      const peers = lapsed.map((one) => ({
        ...describePeer(parts, one),
        from: tierOf(one.standing),
      }));
      return { okr, peers };
    },
  };
}

export function okrIntents(parts: OkrParts): Intents<"trust/okr-done" | "okr/accept"> {
  const { okrs } = parts;
  return {
    async "trust/okr-done"({ target, kind, okr: within, seen }) {
      const found = await targetOf(parts, target, within === undefined ? kind : "peer");
      return {
        plan() {
          const peer = "peer" in found ? parts.peers.get(found.peer) : undefined;
          if (peer) checkSeen(seen, peerRevision(peer), `The access of ${peer.name}`);
          const name = peer ? within : target;
          const lapsed = (name ? okrs.lapsedIn(name) : []).filter((one) => one === (peer ?? one));
          if (name && lapsed.length > 0) return keepDone(parts, name, lapsed);
          const okr = peer ? okrOf(parts, peer, within) : findSeen(parts, target, "open", seen);
          const all = okr ? okrs.peersOf(okr) : [];
          const leaving = peer ? [peer] : all;
          const shown = leaving.map((one) =>
            previewPeer(parts, one, finishOkr(one.standing, okr?.id ?? null)),
          );
          const effect =
            all.length > leaving.length
              ? `${peer?.name} has no more part in the OKR ${okr?.name}.`
              : `The OKR ${okr?.name} is done.`;
          return {
            shown: { peers: shown, notes: okr ? [effect] : [] },
            basis: [okr?.id ?? null, all.length, leaving.map(peerRevision)],
            commit() {
              const before = leaving.map((one) => ({ one, from: tierOf(one.standing) }));
              if (peer === undefined && okr) okrs.finish(okr, BY_OWNER);
              else if (peer && holdsName(peer)) okrs.finishPart(peer, okr, BY_OWNER);
              return {
                okr: okr?.name ?? null,
                peers: before.map(({ one, from }) => ({ ...describePeer(parts, one), from })),
              };
            },
          };
        },
      };
    },

    "okr/accept": ({ name, dir, deadline, seen }) => ({
      plan() {
        const okr = findSeen(parts, name, "proposed", seen);
        const [folder, until] = [checkDir(dir), checkDeadline(deadline ?? okr.deadline) ?? null];
        const proposers = okrs.peersOf(okr);
        for (const peer of proposers) okrs.checkFolder(peer, folder);
        const part = partIn({ id: okr.id, deadline: until });
        return {
          shown: {
            peers: proposers.map((one) => previewPeer(parts, one, joinOkr(one.standing, part))),
          },
          basis: okrRevision(okr, proposers),
          commit: () => describe(parts, okrs.accept(okr, folder, until, proposers)),
        };
      },
    }),
  };
}

export function okrHandlers(parts: OkrParts): Handlers<Omit<typeof OKR_ROUTES, ChangeName>> {
  const { okrs } = parts;
  return {
    async "okr/open"({ peers: refs = [], dir, deadline, ...plan }) {
      const found = await Promise.all(refs.map((ref) => findPeer(parts, ref)));
      const [folder, time] = [checkDir(dir), checkDeadline(deadline)];
      okrs.checkFree(plan.name);
      for (const [at, peer] of found.entries()) {
        checkDealable(parts, peer, refs[at] ?? "");
        listedName(parts, peer);
        okrs.checkFolder(peer, folder);
      }
      const peers = found.map(({ id }) => enlist(parts, parts.peers.get(id)));
      return describe(parts, okrs.open({ ...plan, deadline: time }, folder, peers));
    },

    "okr/list": () => ({ okrs: okrs.all().map((okr) => describe(parts, okr)) }),

    "okr/decline"({ name, seen }) {
      okrs.decline(findSeen(parts, name, "proposed", seen));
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
