import { hash, randomBytes } from "node:crypto";

/** Secrets that lapse. They are looked up by digest, so the time that takes tells nothing. */
export class Passes {
  readonly #ends = new Map<string, number>();
  readonly #lifeMs: number;

  constructor(lifeMs: number) {
    this.#lifeMs = lifeMs;
  }

  issue(now: number): { secret: string; end: number } {
    for (const [digest, end] of this.#ends) if (end <= now) this.#ends.delete(digest);
    const secret = randomBytes(32).toString("base64url");
    const end = now + this.#lifeMs;
    this.#ends.set(hash("sha256", secret), end);
    return { secret, end };
  }

  /** Whether it was good. It never is again. */
  spend(secret: string, now: number): boolean {
    const digest = hash("sha256", secret);
    const good = (this.#ends.get(digest) ?? now) > now;
    this.#ends.delete(digest);
    return good;
  }

  /** Whether it is good. If so, its life starts again. */
  renew(secret: string, now: number): boolean {
    const good = this.spend(secret, now);
    if (good) this.#ends.set(hash("sha256", secret), now + this.#lifeMs);
    return good;
  }
}
