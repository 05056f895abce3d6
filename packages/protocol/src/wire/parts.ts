import { hash } from "node:crypto";
import { KIB, MINUTE, SECOND } from "../units.ts";
import { type Envelope, formatLine, type Part } from "./envelope.ts";
import { FIRST_STRIDE_BYTES } from "./stride.ts";

/** A smaller body has no reason to come in parts; so a stranger's can never hold memory. */
const MIN_SPLIT_BYTES = 64 * KIB;
const IDLE_MS = 10 * MINUTE;
const NEWS_EVERY_MS = 10 * SECOND;

/** The lines that carry an envelope, each small enough for one message on a slow link. */
export function toLines({ header, body }: Envelope): string[] {
  const bytes = Buffer.byteLength(body);
  if (bytes <= FIRST_STRIDE_BYTES) return [formatLine({ header, body })];

  const slices: string[] = [];
  const encoder = new TextEncoder();
  const room = new Uint8Array(FIRST_STRIDE_BYTES);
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
  beganAt: number;
  touchedAt: number;
  toldAt: number;
}

function keyOf(sender: string, id: string, { count, bytes, digest }: Part): string {
  return `${sender} ${id} ${count} ${bytes} ${digest}`;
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

  /** When the first part of an unfinished body came. */
  beganAt(sender: string, id: string, part: Part): number | undefined {
    return this.#assemblies.get(keyOf(sender, id, part))?.beganAt;
  }

  /** True now and then while a body arrives slowly, so that its sender can be told. */
  isNewsDue(sender: string, id: string, part: Part, now: number): boolean {
    const assembly = this.#assemblies.get(keyOf(sender, id, part));
    if (assembly === undefined || now - assembly.toldAt < NEWS_EVERY_MS) return false;
    assembly.toldAt = now;
    return true;
  }

  /** Forgets what has come under an id. */
  drop(sender: string, id: string): void {
    for (const key of this.#assemblies.keys())
      if (key.startsWith(`${sender} ${id} `)) this.#assemblies.delete(key);
  }

  /** The whole body, once its last part has come. */
  add(sender: string, id: string, part: Part, slice: string, now: number): string | undefined {
    const { index, count, bytes } = part;
    if (index >= count || bytes < MIN_SPLIT_BYTES || bytes > this.#maxBytes) return undefined;

    const key = keyOf(sender, id, part);
    const assembly = this.#assemblies.get(key) ?? this.#begin(key, sender, part, now);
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

  #begin(key: string, sender: string, part: Part, now: number): Assembly {
    while (this.reservedBytes + part.bytes > this.#maxBytes) this.#evict();
    const times = { beganAt: now, touchedAt: now, toldAt: now };
    const assembly = { sender, part, slices: new Map(), received: 0, ...times };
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
