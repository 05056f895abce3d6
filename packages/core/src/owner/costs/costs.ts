// P10: what one peer can cost an owner is bounded.

import { EventEmitter, once } from "node:events";
import { type Tokens, countedCost } from "@skapi/agent/model-call";
import type { Config } from "@skapi/host/home/config-schema";
import { type HealthFault, healthFault } from "@skapi/protocol/control/faults";
import type { Money } from "@skapi/protocol/money";
import type { Peer } from "../../shared/peers/peer.ts";
import type { Peers } from "../../shared/peers/peers.ts";
import type { OwnerLog } from "../../shared/records/owner-log.ts";
import type { Store } from "../../shared/store/store.ts";
import type { Usage } from "../records/usage.ts";
import { ChargeCounts, type ChargeStatus } from "./charge-counts.ts";
import { dayOf, type JobCost, JobCosts } from "./job-costs.ts";
import { limitsOf, limitWords, type PeerLimits } from "./peer-limits.ts";
import { isSpent, type CostPosition } from "./room.ts";

export interface CostParts {
  config: Config;
  store: Store;
  usage: Pick<Usage, "openDraft" | "closeDraft">;
  peers: Pick<Peers, "get">;
  ownerLog: Pick<OwnerLog, "record">;
}

/** Whose request it is. `skill` is an id. */
export interface Spender {
  job: string;
  peer: Peer;
  skill: string;
  version: string;
}

export interface EarnedCharge extends Money {
  /** The peer's id, which for a stranger is that of them all. */
  account: string;
  sender: string;
  /** The caller's id for the call. */
  job: string;
  time: number;
}

type Wanted = Record<"isNew" | "asksModel" | "isPriced", boolean>;

/** A job that has come to ask a model, until its call and its last request have both ended. */
interface OpenJob {
  cost: JobCost;
  calls: number;
  requests: number;
}

export class Costs {
  readonly #parts: CostParts;
  readonly #jobs: JobCosts;
  readonly #charges: ChargeCounts;
  /** By peer and job. */
  readonly #open = new Map<string, Map<string, OpenJob>>();
  /** Emits a peer's id when its room may have grown. */
  readonly #changes = new EventEmitter().setMaxListeners(0);

  constructor(parts: CostParts) {
    this.#parts = parts;
    this.#jobs = new JobCosts(parts.store);
    this.#charges = new ChargeCounts(parts.store);
  }

  limitsOf(peer: Peer): PeerLimits {
    return limitsOf(this.#parts.config, peer);
  }

  /** Why the peer can have no such call today. A job that goes on has its room, and its question, already. */
  refusal(peer: Peer, { isNew, asksModel, isPriced }: Wanted): string | undefined {
    if (!asksModel && !isPriced) return undefined;
    const limits = this.limitsOf(peer);
    if (isPriced) {
      const asked = isNew ? this.#jobs.leftAtQuestion(peer.id) : 0;
      if (this.#charges.missed(peer.id) + asked >= limits.unpaidJobs)
        return limitWords(limits, "unpaidJobs");
    }
    const isOver = isNew && asksModel && isSpent(this.#beside(peer.id).unpaid, limits);
    return isOver ? limitWords(limits, "unpaid") : undefined;
  }

  awaitsReceipts(peer: Peer): boolean {
    return this.#charges.awaitsReceipts(peer.id, this.limitsOf(peer).unpaidJobs);
  }

  async changed(peer: Peer, signal: AbortSignal): Promise<void> {
    await once(this.#changes, peer.id, { signal });
  }

  enter({ job, peer }: Spender): void {
    const jobs = this.#open.get(peer.id) ?? new Map<string, OpenJob>();
    const open = jobs.get(job) ?? { cost: this.#jobs.open(job, peer.id), calls: 0, requests: 0 };
    this.#open.set(peer.id, jobs.set(job, open));
    open.calls++;
  }

  leave(spender: Spender): void {
    this.#end(spender, "calls");
  }

  positionOf(spender: Spender): CostPosition {
    const own = this.#entered(spender);
    const all = [...(this.#open.get(spender.peer.id)?.values() ?? [])];
    const atRisk = ({ cost }: OpenJob): number => {
      const { unpaid, unconfirmed } = this.#jobs.unpaidIn(cost);
      return unpaid + unconfirmed;
    };
    return {
      limits: this.limitsOf(spender.peer),
      ...this.#beside(spender.peer.id),
      own: atRisk(own),
      others: all.filter((one) => one !== own).map(atRisk),
      spent: own.cost.cost,
      isAsking: own.requests > 0,
      isAnyAsking: all.some(({ requests }) => requests > 0),
    };
  }

  /** Counts a request at its most. Gives how to correct that. */
  count(spender: Spender, most: Tokens): (used: Tokens | undefined) => void {
    const { usage } = this.#parts;
    const [open, day] = [this.#entered(spender), dayOf(Date.now())];
    const { peer, skill, version } = spender;
    const draft = usage.openDraft({ peer: peer.id, skill, version }, most);
    open.requests++;
    this.#jobs.add(open.cost, countedCost(most), day);
    return (used) => {
      usage.closeDraft(draft, used);
      this.#jobs.add(open.cost, (used ? countedCost(used) : 0) - countedCost(most), day);
      this.#end(spender, "requests");
    };
  }

  noteJobAtLimit(spender: Spender): void {
    const { cost } = this.#entered(spender);
    if (!cost.atLimit) this.#jobs.change(cost, { atLimit: 1 });
  }

  /** A question is free, and a caller can try to have its answer put in one. */
  noteQuestion(job: string, peer: Peer): void {
    this.#tellingOwner(peer, () =>
      this.#changeJob(this.#jobs.open(job, peer.id), { askedOn: dayOf(Date.now()) }),
    );
  }

  /** Before a charge is stored. */
  noteCharge(job: string, { account, sender, job: call, time, ...price }: EarnedCharge): void {
    this.#charges.move(account, time, undefined, "unconfirmed");
    const charge = { charge: `${sender} ${call}`, status: "unconfirmed", ...price } as const;
    this.#changeJob(this.#jobs.find("job", job), charge);
  }

  /** Before a charge's status is changed. */
  noteStatus(charge: EarnedCharge, from: ChargeStatus, status: ChargeStatus): void {
    const { account, sender, job, time } = charge;
    const change = (): void => {
      this.#charges.move(account, time, from, status);
      this.#changeJob(this.#jobs.find("charge", `${sender} ${job}`), { status });
    };
    if (status === "charged") change();
    else this.#tellingOwner(this.#parts.peers.get(account), change);
    this.#changes.emit(account);
  }

  setRate(currency: string, usd: string): void {
    this.#jobs.setRate(currency, usd);
    this.#wakeAll();
  }

  /** For the owner: who has reached which limit today. */
  warnings(): HealthFault[] {
    const stopped = new Map(this.#jobs.peersToday().map(({ peer, atLimit }) => [peer, atLimit]));
    return [...new Set([...stopped.keys(), ...this.#charges.today().keys()])].flatMap((id) => {
      const peer = this.#parts.peers.get(id);
      const jobs = stopped.get(id) ?? 0;
      const isWaiting = this.#changes.listenerCount(id) > 0;
      return [
        ...this.#refusals(peer).map((why) => `It is refused until midnight UTC, since ${why}.`),
        ...(jobs > 0 ? [`${jobs} of its jobs reached limits.job_cost today.`] : []),
        ...(isWaiting ? ["It has jobs that wait until others are paid for."] : []),
      ].map((words) => healthFault("peer_limited", `${peer.name}: ${words}`, peer.name));
    });
  }

  /** A new day has new room. */
  prune(now: number): void {
    this.#jobs.prune(now);
    this.#wakeAll();
  }

  #wakeAll(): void {
    for (const peer of this.#changes.eventNames()) if (peer !== "error") this.#changes.emit(peer);
  }

  #refusals(peer: Peer): string[] {
    return [true, false].flatMap(
      (asksModel) => this.refusal(peer, { isNew: true, asksModel, isPriced: !asksModel }) ?? [],
    );
  }

  #tellingOwner(peer: Peer, change: () => void): void {
    const before = this.#refusals(peer);
    change();
    for (const reason of this.#refusals(peer).filter((one) => !before.includes(one)))
      this.#parts.ownerLog.record({ event: "limited", peer: peer.id, reason });
    this.#changes.emit(peer.id);
  }

  #changeJob(stored: JobCost | undefined, changes: Partial<JobCost>): void {
    if (stored === undefined) return;
    this.#jobs.change(this.#open.get(stored.peer)?.get(stored.job)?.cost ?? stored, changes);
  }

  #entered({ peer, job }: Spender): OpenJob {
    return this.#open.get(peer.id)!.get(job)!;
  }

  #end(spender: Spender, what: "calls" | "requests"): void {
    const { peer, job } = spender;
    const [jobs, open] = [this.#open.get(peer.id)!, this.#entered(spender)];
    open[what]--;
    if (open.calls + open.requests > 0) return void this.#changes.emit(peer.id);
    this.#tellingOwner(peer, () => {
      jobs.delete(job);
      if (jobs.size === 0) this.#open.delete(peer.id);
    });
  }

  /** Of the peer's jobs that are not open. */
  #beside(peer: string): Pick<CostPosition, "unpaid" | "unconfirmed"> {
    const sum = { ...this.#jobs.unpaidBy(peer) };
    for (const { cost } of this.#open.get(peer)?.values() ?? []) {
      const { unpaid, unconfirmed } = this.#jobs.unpaidIn(cost);
      sum.unpaid -= unpaid;
      sum.unconfirmed -= unconfirmed;
    }
    return sum;
  }
}
