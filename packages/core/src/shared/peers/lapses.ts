// What the clock has taken from a standing while the time was not settled. It is given back if the
// clock returns to before that end, and nothing else has been decided about the peer meanwhile.

import type { Tables } from "../store/store.ts";
import type { Peer } from "./peer.ts";
import type { OkrPart, Standing, StandingEntry } from "./standing.ts";

export interface Lapse {
  gone: StandingEntry[];
  /** What an OKR's end has left of the tiers that it lowered. */
  came: number[];
  parts: OkrPart[];
}

function beyond<Item>(these: readonly Item[], those: readonly Item[]): Item[] {
  const known = new Set(those.map((one) => JSON.stringify(one)));
  return these.filter((one) => !known.has(JSON.stringify(one)));
}

export function beforeLapse(standing: Standing, { gone, came, parts }: Lapse): Standing {
  const kept = standing.entries.filter(({ id }) => !came.includes(id));
  const entries = [...kept, ...gone].sort((a, b) => a.id - b.id);
  return { ...standing, entries, parts: [...standing.parts, ...parts] };
}

/** For the preview of an act on what has lapsed. */
export function endedForGood({ name }: Peer): string {
  return `That had already run out. Now none of the expired access of ${name} returns, even if the clock is set back.`;
}

export class Lapses {
  readonly #tables: Tables;

  constructor(tables: Tables) {
    this.#tables = tables;
  }

  /** Before `peer` gets the standing `next`, and with it `revision`. */
  note(peer: Peer, next: Standing, revision: number, time: number): void {
    const { entries, parts } = peer.standing;
    const lapse: Lapse = {
      gone: beyond(entries, next.entries),
      came: beyond(next.entries, entries).map(({ id }) => id),
      parts: beyond(parts, next.parts),
    };
    const sql = "UPDATE lapses SET revision = ? WHERE peer = ? AND revision = ?";
    this.#tables.run(sql, revision, peer.id, peer.revision);
    const row = [peer.id, revision, time, JSON.stringify(lapse)];
    this.#tables.run("INSERT INTO lapses VALUES (?, ?, ?, ?)", ...row);
  }

  /** Whether some of the peer's access may yet come back. */
  has({ id, revision }: Peer): boolean {
    const sql = "SELECT 1 FROM lapses WHERE peer = ? AND revision = ?";
    return this.#tables.get(sql, id, revision) !== undefined;
  }

  /** The peer's standing with all that may yet come back. An act that ends access goes by this. */
  undone({ id, revision, standing }: Peer): Standing {
    const sql = "SELECT lapse FROM lapses WHERE peer = ? AND revision = ? ORDER BY rowid DESC";
    return this.#tables
      .all<{ lapse: string }>(sql, id, revision)
      .reduce((later, { lapse }) => beforeLapse(later, JSON.parse(lapse) as Lapse), standing);
  }

  /** Gives those that lie ahead of `now`, the last first. It forgets them, and the settled ones. */
  take(settled: number, now: number): { peer: string; revision: number; lapse: Lapse }[] {
    const where = "FROM lapses WHERE time <= ? OR time > ?";
    const rows = this.#tables.all<{ peer: string; revision: number; time: number; lapse: string }>(
      `SELECT * ${where} ORDER BY rowid DESC`,
      settled,
      now,
    );
    if (rows.length > 0) this.#tables.run(`DELETE ${where}`, settled, now);
    return rows
      .filter(({ time }) => time > now)
      .map((row) => ({ ...row, lapse: JSON.parse(row.lapse) as Lapse }));
  }
}
