import { hash } from "node:crypto";
import { MAX_MESSAGE_BYTES } from "../transport.ts";
import { KIB, MINUTE } from "../units.ts";
import { type Envelope, formatLine, MAX_HEADER_LENGTH, type Part } from "./envelope.ts";

/** A header's UTF-16 unit takes at most three bytes. */
const SLICE_BYTES = MAX_MESSAGE_BYTES - 3 * MAX_HEADER_LENGTH - 1;
/** A smaller body has no reason to come in parts; so a stranger's can never hold memory. */
const MIN_SPLIT_BYTES = 64 * KIB;
const IDLE_MS = 10 * MINUTE;

/** The lines that carry an envelope, each small enough for one XMTP message. */
export function toLines({ header, body }: Envelope): string[] {
  const bytes = Buffer.byteLength(body);
  if (bytes <= SLICE_BYTES) return [formatLine({ header, body })];

  const slices: string[] = [];
  const encoder = new TextEncoder();
  const room = new Uint8Array(SLICE_BYTES);
  for (let start = 0; start < body.length;) {
    const { read } = encoder.encodeInto(body.slice(start), room);
    slices.push(body.slice(start, start + read));
    start += read;
  }
  const whole = { count: slices.length, bytes, digest: hash("sha256", body).slice(0, 32) };
  return slices.map((slice, index) =>
    formatLine({ header: { ...header, part: { index, ...whole } }, body: slice }),
  );
}

interface Assembly {
  sender: string;
  part: Part;
  /** Copied, since a substring would keep the whole of its message alive. */
  slices: Map<number, Buffer>;
  received: number;
  touchedAt: number;
}

/** Joins parts, in any order and across resends, within a fixed amount of memory. */
export class Reassembler {
  readonly #assemblies = new Map<string, Assembly>();
  readonly #maxBytes: number;

  constructor(maxBytes: number) {
    this.#maxBytes = maxBytes;
  }

  /** The bytes that unfinished bodies have announced, and so may come to hold. */
  get reservedBytes(): number {
    return this.#assemblies.values().reduce((sum, { part }) => sum + part.bytes, 0);
  }

  /** The whole body, once its last part has come. */
  add(sender: string, id: string, part: Part, slice: string, now: number): string | undefined {
    const { index, count, bytes, digest } = part;
    if (index >= count || bytes < MIN_SPLIT_BYTES || bytes > this.#maxBytes) return undefined;

    const key = `${sender} ${id} ${count} ${bytes} ${digest}`;
    const assembly = this.#assemblies.get(key) ?? this.#begin(key, sender, part);
    assembly.touchedAt = now;
    if (assembly.slices.has(index)) return undefined;
    const copy = Buffer.from(slice);
    assembly.slices.set(index, copy);
    assembly.received += copy.length;
    if (assembly.slices.size < count && assembly.received <= bytes) return undefined;

    this.#assemblies.delete(key);
    if (assembly.received !== bytes) return undefined;
    const inOrder = [...assembly.slices].toSorted(([a], [b]) => a - b);
    return Buffer.concat(inOrder.map(([, piece]) => piece)).toString();
  }

  dropIdle(now: number): void {
    for (const [key, { touchedAt }] of this.#assemblies) {
      if (now - touchedAt > IDLE_MS) this.#assemblies.delete(key);
    }
  }

  #begin(key: string, sender: string, part: Part): Assembly {
    while (this.reservedBytes + part.bytes > this.#maxBytes) this.#evict();
    const assembly = { sender, part, slices: new Map(), received: 0, touchedAt: 0 };
    this.#assemblies.set(key, assembly);
    return assembly;
  }

  /** Drops the oldest body of whoever holds most, so that a hoarder only hurts itself. */
  #evict(): void {
    const holders = Map.groupBy(this.#assemblies, ([, { sender }]) => sender);
    const weight = (held: [string, Assembly][]): number =>
      held.reduce((sum, [, { part }]) => sum + part.bytes, 0);
    const heaviest = holders.values().reduce((a, b) => (weight(b) > weight(a) ? b : a));
    for (const [key] of heaviest.slice(0, 1)) this.#assemblies.delete(key);
  }
}
