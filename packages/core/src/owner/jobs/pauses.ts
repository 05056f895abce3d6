// A job is a chain of calls: a request, and the answers to its pauses. It is stored from its first
// pause until it has none, so a call that never pauses costs no write here.

import { randomBytes } from "node:crypto";
import type { Tables } from "../../shared/store/store.ts";

export interface HostedJob {
  id: string;
  /** The caller's id for its first call. */
  name: string;
  /** Only this identity can go on with it. */
  sender: string;
  peer: string;
  /** An id. */
  skill: string;
}

export interface Pause {
  id: string;
  /** The caller's next turn answers a question, and the owner a hold. */
  kind: "question" | "hold";
  session: string | null;
}

/** For a job or a pause. The dot keeps it apart from every id that a caller can choose. */
export function newHostedId(): string {
  return `h.${randomBytes(6).toString("hex")}`;
}

export function addPause(tables: Tables, job: HostedJob, { id, kind, session }: Pause): void {
  const sql = "INSERT OR IGNORE INTO hosted_jobs VALUES (?, ?, ?, ?, ?)";
  tables.run(sql, job.id, job.name, job.sender, job.peer, job.skill);
  tables.run("INSERT INTO pauses VALUES (?, ?, ?, ?, ?)", id, job.id, kind, session, Date.now());
}

/** A trigger deletes what it held, and its job if that has no other. */
export function endPause(tables: Tables, id: string): void {
  tables.run("DELETE FROM pauses WHERE id = ?", id);
}

export function jobPausedBy(tables: Tables, pause: string): HostedJob | undefined {
  const sql = "SELECT * FROM hosted_jobs WHERE id = (SELECT job FROM pauses WHERE id = ?)";
  return tables.get<HostedJob>(sql, pause);
}
