// A job is a chain of calls: a request, and the answers to its pauses. It is stored from its first
// pause until it has none, so a call that never pauses costs no write here.

import { randomUUID } from "node:crypto";
import type { PausedJob } from "@skapi/protocol/control/records";
import type { Money } from "@skapi/protocol/money";
import type { Offering } from "../../shared/peers/access.ts";
import type { Tables } from "../../shared/store/store.ts";

/** What its first call was admitted on. */
export interface JobTerms extends Pick<Offering, "hidden" | "minTier"> {
  admittedAt: number;
  price: Money | undefined;
  /** With this one, if a grant limits their number, and when that grant would have run out of time. */
  callsLeft: number | null;
  until: number | null;
  takesFiles: boolean;
  /** Any identity of its account that repeats this may go on with it. */
  key?: string | undefined;
}

export interface HostedJob {
  id: string;
  /** The caller's id for its first call. */
  name: string;
  /** Only this identity can go on with it, unless it has a key. */
  sender: string;
  peer: string;
  /** An id. */
  skill: string;
  /** The call whose result was charged, if one was. */
  chargedAs: string | null;
  /** How many it has asked. */
  questions: number;
  terms: JobTerms;
}

export interface Pause {
  id: string;
  /** The caller's next turn answers a question, the owner a hold, and `jobs resume` a cut-off. */
  kind: "question" | "hold" | "cut_off";
  session: string | null;
}

/** For a job or a pause. The dot keeps it apart from every id that a caller can choose. */
export function newHostedId(): string {
  return `h.${randomUUID().slice(-12)}`;
}

export function addPause(tables: Tables, job: HostedJob, { id, kind, session }: Pause): void {
  const sql = "INSERT OR IGNORE INTO hosted_jobs VALUES (?, ?, ?, ?, ?, ?, ?, ?)";
  const { name, sender, peer, skill, chargedAs, questions, terms } = job;
  tables.run(sql, job.id, name, sender, peer, skill, chargedAs, questions, JSON.stringify(terms));
  if (kind === "question")
    tables.run("UPDATE hosted_jobs SET questions = questions + 1 WHERE id = ?", job.id);
  tables.run("INSERT INTO pauses VALUES (?, ?, ?, ?, ?)", id, job.id, kind, session, Date.now());
}

/** A trigger deletes what it held, and its job if that has no other. */
export function endPause(tables: Tables, id: string): void {
  tables.run("DELETE FROM pauses WHERE id = ?", id);
}

export function jobPausedBy(
  tables: Tables,
  pause: string,
  kind: Pause["kind"],
): HostedJob | undefined {
  const row = tables.get<Omit<HostedJob, "terms"> & { terms: string }>(
    `SELECT id, name, sender, peer, skill, charged_as AS chargedAs, questions, terms FROM hosted_jobs
       WHERE id = (SELECT job FROM pauses WHERE id = ? AND kind = ?)`,
    pause,
    kind,
  );
  return row && { ...row, terms: JSON.parse(row.terms) as JobTerms };
}

type PauseRow = Pick<HostedJob, "id" | "name" | "sender" | "peer" | "skill"> &
  Pick<PausedJob, "pause" | "state"> & { time: number };

/** Each job at its latest pause, the newest first. A result that has left or is gone pauses nothing. */
export function latestPauses(tables: Tables, limit: number): PauseRow[] {
  return tables.all<PauseRow>(
    `SELECT jobs.id, name, sender, peer, skill, pauses.id AS pause, time,
         iif(held.state = 'released', 'released', kind) AS state
       FROM pauses JOIN hosted_jobs AS jobs ON jobs.id = pauses.job
         LEFT JOIN held_results AS held ON held.pause = pauses.id
       WHERE pauses.rowid = (SELECT max(rowid) FROM pauses WHERE job = jobs.id AND id NOT IN
         (SELECT pause FROM held_results WHERE state IN ('delivered', 'withdrawn')))
       ORDER BY pauses.rowid DESC LIMIT ?`,
    limit,
  );
}

export function markCharged(tables: Tables, job: string, call: string): void {
  tables.run("UPDATE hosted_jobs SET charged_as = ? WHERE id = ?", call, job);
}

/** A later turn has taken its session another way. */
export function endCutOffs(tables: Tables, session: string): void {
  tables.run("DELETE FROM pauses WHERE session = ? AND kind = 'cut_off'", session);
}
