// A folder that is restored from a backup cannot know which keys were added or revoked since. So
// each owner's agent keeps a copy that only this door can read, and shows it whenever it connects.

import { createCipheriv, createDecipheriv, createHmac } from "node:crypto";
import { unlessThrown } from "@skapi/protocol/result";
import type { Keys, OperatorActs } from "./keys.ts";
import type { Records } from "./records.ts";

const CIPHER = "aes-256-gcm";
const NONCE_BYTES = 12;
const TAG_BYTES = 16;

export class SealedKeys {
  /** As of the last `refresh`. */
  current = "";
  readonly #keys: Keys;
  readonly #secret: string;
  #hasWarned = false;

  constructor(records: Records, keys: Keys) {
    this.#keys = keys;
    this.#secret = records.seal;
    this.refresh();
  }

  #derive(label: string): Buffer {
    return createHmac("sha256", this.#secret).update(label).digest();
  }

  /** True if the keys have changed. */
  refresh(): boolean {
    const text = JSON.stringify(this.#keys.acts);
    // It follows from the text, so that the same keys give the same copy.
    const nonce = this.#derive(text).subarray(0, NONCE_BYTES);
    const cipher = createCipheriv(CIPHER, this.#derive("key"), nonce);
    const parts = [nonce, cipher.update(text), cipher.final(), cipher.getAuthTag()];
    const before = this.current;
    this.current = Buffer.concat(parts).toString("base64url");
    return this.current !== before;
  }

  #open(sealed: Buffer): OperatorActs {
    const nonce = sealed.subarray(0, NONCE_BYTES);
    const cipher = createDecipheriv(CIPHER, this.#derive("key"), nonce, {
      authTagLength: TAG_BYTES,
    });
    cipher.setAuthTag(sealed.subarray(-TAG_BYTES));
    const parts = [cipher.update(sealed.subarray(NONCE_BYTES, -TAG_BYTES)), cipher.final()];
    return JSON.parse(Buffer.concat(parts).toString()) as OperatorActs;
  }

  /** Takes in what an agent's copy has and the folder lacks. */
  merge(sealed: string): void {
    if (sealed === "" || sealed === this.current) return;
    const acts = unlessThrown(() => this.#open(Buffer.from(sealed, "base64url")));
    if (acts !== undefined) return this.#keys.merge(acts);
    if (this.#hasWarned) return;
    this.#hasWarned = true;
    console.error(
      "relay: cannot read an owner's copy of the keys. If this folder is from an older release's " +
        "backup, keys that you revoked since work again. Check them with: skapi relay key list",
    );
  }
}
