interface Reservation {
  bytes: number;
  grant(): void;
  granted: boolean;
}

/** Lets a peer's calls hold files up to its quota. One that does not fit waits for others to end. */
export class DiskRoom {
  readonly #quota: number;
  readonly #claims = new Map<string, Set<Reservation>>();

  constructor(quota: number) {
    this.#quota = quota;
  }

  callsOf(peer: string): number {
    return this.#claims.get(peer)?.size ?? 0;
  }

  /** `granted` resolves when there is room, or `signal` aborts. */
  claim(
    peer: string,
    bytes: number,
    signal: AbortSignal,
  ): { granted: Promise<void>; letGo(): void } {
    const { promise: granted, resolve } = Promise.withResolvers<void>();
    const claim = { bytes, grant: resolve, granted: false };
    const claims = this.#claims.get(peer) ?? new Set();
    this.#claims.set(peer, claims.add(claim));
    if (signal.aborted) resolve();
    signal.addEventListener("abort", () => resolve(), { once: true });
    this.#grant(claims);
    const letGo = (): void => {
      if (claims.delete(claim) && claims.size === 0) this.#claims.delete(peer);
      this.#grant(claims);
    };
    return { granted, letGo };
  }

  #grant(claims: Set<Reservation>): void {
    let held = claims.values().reduce((sum, one) => sum + (one.granted ? one.bytes : 0), 0);
    for (const claim of claims) {
      if (claim.granted || held + claim.bytes > this.#quota) continue;
      held += claim.bytes;
      claim.granted = true;
      claim.grant();
    }
  }
}
