// Looks for a secret in one file's bytes, as they are read.

import { isUtf8 } from "node:buffer";
import { isWide } from "@skapi/host/text";
import { MAX_KEY_BYTES, startsWithKey } from "./keys.ts";
import { firstMatch, type SecretMatch, PRIVATE_KEY } from "./rules.ts";
import { suspectsIn } from "./suspects.ts";

/** The end of each chunk is read again with the next, so that no secret is cut in two. */
const OVERLAP = Math.ceil(MAX_KEY_BYTES * 1.5);
/** On one line, or on several: indented, in quotes, or with `\n` written out. */
const BASE64 =
  /(?<![\w+/])[A-Za-z\d+/]{40,20000}(?:(?:\\[rn]|[\s"'#*,\\]|(?<=["'] )\+){1,40}[A-Za-z\d+/]{2,100}){0,300}/g;
const BETWEEN_LINES = /\\[rn]|["'] \+|[^A-Za-z\d+/]/g;

function inBase64(suspects: string): SecretMatch | undefined {
  for (const [text] of suspects.matchAll(BASE64)) {
    const bytes = Buffer.from(text.replaceAll(BETWEEN_LINES, ""), "base64");
    // What follows it may have been taken for more of it, so only its start must be text.
    const inner = startsWithKey(bytes)
      ? { what: PRIVATE_KEY }
      : isUtf8(bytes.subarray(0, 24)) && firstMatch(suspectsIn(bytes));
    if (inner) return { what: `${inner.what}, in base64`, text };
  }
  return undefined;
}

function linesIn(bytes: Buffer): number {
  let count = 0;
  for (let at = bytes.indexOf(10); at >= 0; at = bytes.indexOf(10, at + 1)) count++;
  return count;
}

export function anySecret(suspects: string): SecretMatch | undefined {
  return firstMatch(suspects) ?? inBase64(suspects);
}

export class SecretScreen {
  /** Where the first secret is and of what kind, in words that do not give it away. */
  finding: string | undefined;
  /** The number of its line, from 1. */
  line = 1;
  readonly #find: typeof anySecret;
  #left: number;
  #isWide = false;
  #tail: Buffer | undefined;
  #linesBefore = 0;

  constructor(size: number, find = anySecret) {
    this.#find = find;
    this.#left = size;
  }

  /** Passes the chunks on, and looks at each until it has found a secret. */
  *watch(chunks: Iterable<Buffer>): Generator<Buffer> {
    for (const chunk of chunks) {
      this.finding ??= this.#look(chunk);
      yield chunk;
    }
  }

  #look(chunk: Buffer): string | undefined {
    if (this.#tail === undefined) {
      if (startsWithKey(chunk)) return `it is ${PRIVATE_KEY}`;
      this.#isWide = isWide(chunk);
    }
    // Every rule is for ASCII, which is what is left of UTF-16 and UTF-32 without their NULs.
    const fresh = this.#isWide ? Buffer.from(chunk.filter((byte) => byte !== 0)) : chunk;
    const bytes = this.#tail ? Buffer.concat([this.#tail, fresh]) : fresh;
    const suspects = suspectsIn(bytes);
    const match = suspects && this.#find(suspects);
    if (match) {
      const at = Math.max(0, bytes.indexOf(match.text.split("\0", 1)[0] ?? "", 0, "latin1"));
      this.line = this.#linesBefore + linesIn(bytes.subarray(0, at)) + 1;
      return `line ${this.line} has ${match.what}`;
    }
    if ((this.#left -= chunk.length) > 0) {
      this.#linesBefore += linesIn(bytes.subarray(0, -OVERLAP));
      this.#tail = Buffer.from(bytes.subarray(-OVERLAP));
    }
    return undefined;
  }
}
