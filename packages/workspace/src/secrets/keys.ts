// Private keys as bytes, which no rule for text can know.

import { createPrivateKey } from "node:crypto";
import { errnoOf } from "@skapi/host/files";
import { KIB } from "@skapi/protocol/units";

/** An RSA key of 16,384 bits has under 10 KiB. */
export const MAX_KEY_BYTES = 12 * KIB;

/** How OpenSSH's keys, Java's two kinds of key store and PKCS #12 begin, in hex. */
const KEY_STORE =
  /^(?:6f70656e7373682d6b65792d763100|feedfeed0000|cececece0000|308(?:0|2....)02010330)/;
/** A sequence that starts with a key's version, or with the scheme that encrypts it. */
const DER_KEY = /^30(?:[0-7].|81..|82....)(?:02010[01]|30..06092a864886f70d0105)/;

function parsesAs(type: "pkcs8" | "pkcs1" | "sec1", key: Buffer): boolean {
  try {
    createPrivateKey({ key, format: "der", type });
    return true;
  } catch (error) {
    return errnoOf(error) === "ERR_MISSING_PASSPHRASE";
  }
}

export function startsWithKey(bytes: Buffer): boolean {
  const start = bytes.toString("hex", 0, 24);
  if (KEY_STORE.test(start)) return true;
  const key = bytes.subarray(0, MAX_KEY_BYTES);
  return (
    DER_KEY.test(start) && (["pkcs8", "pkcs1", "sec1"] as const).some((as) => parsesAs(as, key))
  );
}
