import type { Source } from "./corpus.ts";
import type { Exposure } from "./scan.ts";

/**
 * A ledger is a version byte, then one little-endian 32-bit fingerprint for each private word
 * that was shown. A change to how letters are folded or hashed needs a new version.
 */
const FORMAT = 1;
const MAX_PRINTS = 16_384;

const SHARE = 0.15;
/** Of a short text a few stock phrases are already 15%, and of a long one 15% is a book. */
const FEWEST_WORDS = 50;
const MOST_WORDS = 2000;

/** How many of a source's fingerprints one peer may be shown. */
function allowance({ prints, words }: Source): number {
  const floor = Math.min(FEWEST_WORDS, words / 2);
  return (Math.min(MOST_WORDS, Math.max(floor, SHARE * words)) * prints) / words;
}

function decode(ledger: Uint8Array | undefined): Set<number> | undefined {
  if (ledger === undefined) return new Set();
  if (ledger[0] !== FORMAT || ledger.length % 4 !== 1) return undefined;
  const view = new DataView(ledger.buffer, ledger.byteOffset, ledger.length);
  const prints = new Set<number>();
  for (let at = 1; at < ledger.length; at += 4) prints.add(view.getUint32(at, true));
  return prints;
}

function encode(prints: readonly number[]): Uint8Array {
  const view = new DataView(new ArrayBuffer(1 + 4 * prints.length));
  view.setUint8(0, FORMAT);
  for (const [index, print] of prints.entries()) view.setUint32(1 + 4 * index, print, true);
  return new Uint8Array(view.buffer);
}

interface Growth {
  source: Source;
  before: number;
  after: number;
}

function add({ prints, owners }: Exposure, seen: Set<number>): { all: number[]; grown: Growth[] } {
  const growths = new Map<Source | undefined, Growth>();
  const fresh: number[] = [];
  for (const print of prints) {
    const source = owners.get(print);
    if (source === undefined || seen.has(print)) continue;
    const growth = growths.get(source) ?? { source, before: 0, after: 0 };
    growths.set(source, growth);
    growth.after++;
    if (fresh.push(print) > MAX_PRINTS) break;
  }
  for (const print of seen) {
    const growth = growths.get(owners.get(print));
    if (growth === undefined) continue;
    growth.before++;
    growth.after++;
  }
  // Words that an edit removed stay while there is room, since the edit may be undone.
  const isFull = seen.size + fresh.length > MAX_PRINTS;
  const kept = isFull ? [...seen].filter((print) => owners.has(print)) : [...seen];
  return { all: [...kept, ...fresh], grown: [...growths.values()] };
}

function share({ source, after }: Growth): string {
  return `${Math.round((100 * after) / source.prints)}% of ${source.name}`;
}

/** Decides a reply by all that this peer has been shown of this skill. `hit` is the evidence. */
export function judge(
  exposure: Exposure,
  ledger: Uint8Array | undefined,
): { ledger: Uint8Array; hit: string | undefined } {
  const refuse = (hit: string) => ({ ledger: ledger ?? encode([]), hit });
  if (exposure.recital !== undefined) return refuse(exposure.recital);
  const seen = decode(ledger);
  if (seen === undefined) {
    return refuse("this peer's ledger is damaged or from a newer skapi; skill release clears it");
  }
  const { all, grown } = add(exposure, seen);
  const over = grown.find(({ source, after }) => after > allowance(source));
  if (over === undefined && all.length <= MAX_PRINTS)
    return { ledger: encode(all), hit: undefined };
  const total = over ? share(over) : `more than ${MAX_PRINTS} words`;
  return refuse(`piece by piece the peer would have ${total}; this reply has ${exposure.longest}`);
}

/** The ledger across peers. It alerts each time they pass one more peer's allowance together. */
export function pool(
  exposure: Exposure,
  ledger: Uint8Array | undefined,
): { ledger: Uint8Array; alert: string | undefined } {
  const { all, grown } = add(exposure, decode(ledger) ?? new Set());
  const passed = grown.find(({ source, before, after }) => {
    const step = allowance(source);
    return after > step && Math.ceil(after / step) > Math.ceil(before / step);
  });
  return {
    // When it is full the oldest go, so that a fresh effort is still noticed.
    ledger: encode(all.slice(-MAX_PRINTS)),
    alert:
      passed && `peers have together been shown ${share(passed)}, more than any one of them may`,
  };
}
