import type { Limits } from "@skapi/host/home/config-schema";
import type { Tier } from "@skapi/protocol/tier";
import { MINUTE } from "@skapi/protocol/units";
import { workingTier } from "../../shared/peers/access.ts";
import { type Peer, STRANGERS } from "../../shared/peers/peer.ts";
import { type Standing, tierOf } from "../../shared/peers/standing.ts";

interface Bucket {
  tokens: number;
  perMinute: number;
  filledAt: number;
}

const REPEATED_PAYLOADS_PER_MINUTE = 4;

type Allowance = [key: string, perMinute: number];

/** Token buckets that hold one minute's allowance and refill evenly. */
export class RateLimits {
  readonly #limits: Limits;
  readonly #buckets = new Map<string, Bucket>();

  constructor(limits: Limits) {
    this.#limits = limits;
  }

  largestRequest(standing: Standing): number {
    const { payload, untrusted_payload: untrusted } = this.#limits;
    return workingTier(standing) === "UNTRUSTED" ? Math.min(untrusted, payload) : payload;
  }

  /** 0 when the request may go on; else the milliseconds until one may. */
  request(
    peer: Peer,
    sender: string,
    type: string,
    inviteId: string | undefined,
    now: number,
  ): number {
    const { requests_per_minute: rates, discoveries_per_minute: discoveries } = this.#limits;
    const allowances: Allowance[] = [];
    if (peer.id === STRANGERS) {
      allowances.push([sender, rates.untrusted]);
      // An invite is exempt from the strangers' limit. A team's can be redeemed often, so it has its own.
      allowances.push(
        inviteId ? [`invite ${inviteId}`, rates.known] : [STRANGERS, rates.all_strangers],
      );
    } else {
      allowances.push([
        `${peer.id} ${tierOf(peer.standing)}`,
        this.#rateOf(workingTier(peer.standing)),
      ]);
    }
    if (type === "discover") allowances.push([`discover ${peer.id}`, discoveries]);
    return this.#take(allowances, now);
  }

  /** Repeats and refusals are not requests, but each answer costs the owner a network write. */
  mayAnswerFreely(peer: Peer, now: number): boolean {
    const { requests_per_minute: rates, queued_per_peer: queued } = this.#limits;
    const tier = workingTier(peer.standing);
    const rate =
      tier === "UNTRUSTED" ? rates.all_strangers : 10 * Math.max(this.#rateOf(tier), queued);
    return this.#take([[`answers ${peer.id}`, rate]], now) === 0;
  }

  /** A repeat is a few bytes, and its answer may be megabytes. */
  mayRepeat(peer: Peer, bytes: number, now: number): boolean {
    const perMinute = REPEATED_PAYLOADS_PER_MINUTE * this.#limits.payload;
    return this.#take([[`repeated bytes ${peer.id}`, perMinute]], now, bytes) === 0;
  }

  /** Whether `key` has come up at most this often; for what must not be done at a peer's pace. */
  atMostPerMinute(times: number, key: string, now: number): boolean {
    return this.#take([[key, times]], now) === 0;
  }

  dropFull(now: number): void {
    for (const [key, { filledAt }] of this.#buckets) {
      if (now - filledAt > MINUTE) this.#buckets.delete(key);
    }
  }

  #rateOf(tier: Tier): number {
    return this.#limits.requests_per_minute[tier.toLowerCase() as Lowercase<Tier>];
  }

  /** Takes from all or from none, so that a flooder that is refused drains no shared bucket. */
  #take(allowances: Allowance[], now: number, cost = 1): number {
    const buckets = allowances
      .filter(([, perMinute]) => perMinute !== Infinity)
      .map(([key, perMinute]) => [key, this.#refilled(key, perMinute, now)] as const);
    const waits = buckets.map(
      ([, { tokens, perMinute }]) => ((cost - tokens) * MINUTE) / perMinute,
    );
    const wait = Math.ceil(Math.max(0, ...waits));
    if (wait > 0) return wait;
    for (const [key, bucket] of buckets)
      this.#buckets.set(key, { ...bucket, tokens: bucket.tokens - cost });
    return 0;
  }

  #refilled(key: string, perMinute: number, now: number): Bucket {
    const old = this.#buckets.get(key) ?? { tokens: perMinute, perMinute, filledAt: now };
    const earned = (Math.max(0, now - old.filledAt) * perMinute) / MINUTE;
    const raise = Math.max(0, perMinute - old.perMinute);
    // What a grant left in the bucket stays, so the calls sent just as it ran out are refused promptly.
    const tokens = Math.max(old.tokens, Math.min(perMinute, old.tokens + earned + raise));
    return { tokens, perMinute, filledAt: now };
  }
}
