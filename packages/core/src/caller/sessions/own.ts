// The sessions that this home has with its peers' skills. Their owners hold all but these notes.

import type { CallRequest } from "@skapi/protocol/control/calls";
import type { WorkspaceRequest } from "@skapi/protocol/control/workspaces";
import { SkapiError } from "@skapi/protocol/errors";
import { DAY } from "@skapi/protocol/units";
import type { SessionReport, SessionRequest } from "@skapi/protocol/wire/sessions";
import type { Tables } from "../../shared/store/store.ts";
import { isAtHome, isInReach, joined, namesFiles } from "./own-files.ts";

/** However long an owner says that it waits. */
const LONGEST_IDLE_MS = 366 * DAY;

export interface OwnSession {
  id: string;
  peer: string;
  skill: string;
  startedAt: number;
  usedAt: number;
  endsAt: number;
  turns: number;
  lastJob: string;
  /** A `WorkspaceRequest`, as JSON. */
  workspace: string | null;
}

/** What a job keeps of its session until it ends. Stored as JSON. */
export interface SessionPlan {
  request: SessionRequest;
  workspace: WorkspaceRequest | undefined;
  lastJob?: string | undefined;
}

function workspaceOf({ workspace }: OwnSession): WorkspaceRequest | undefined {
  return workspace ? (JSON.parse(workspace) as WorkspaceRequest) : undefined;
}

export class OwnSessions {
  readonly #tables: Tables;

  constructor(tables: Tables) {
    this.#tables = tables;
  }

  list(): OwnSession[] {
    return this.#select("ends_at > ? ORDER BY used_at DESC", Date.now());
  }

  byId(id: string): OwnSession | undefined {
    return this.#select("id = ? AND ends_at > ?", id, Date.now())[0];
  }

  /** The session that a call would follow up. Undefined for an id that only its owner may know. */
  find(
    peer: string,
    skill: string,
    session: string,
    given: WorkspaceRequest = {},
  ): OwnSession | undefined {
    const isLast = session === "last";
    const known = isLast
      ? this.#select("peer = ? AND skill = ? ORDER BY used_at DESC, rowid DESC", peer, skill)
      : this.#select("peer = ? AND id = ?", peer, session);
    const here = isLast ? { from: given.root, ...given } : given;
    const atHome = known.find((one) => isAtHome(workspaceOf(one), here));
    const inReach = known.slice(0, 1).find((one) => isInReach(workspaceOf(one), here));
    const withFiles = [atHome, inReach].find((one) => one && namesFiles(workspaceOf(one)));
    const found = withFiles ?? atHome ?? inReach;
    if (found !== undefined || (known[0] === undefined && !isLast)) return found;
    const { dir, root } = (known[0] && workspaceOf(known[0])) ?? {};
    throw new SkapiError(
      "NO_SESSION",
      known[0] === undefined
        ? `You have no session with ${skill} there. Call it once without one, to start.`
        : `${isLast ? `Your last session with ${skill}` : "That session"} belongs to ${dir ?? root ?? "another folder"}. Follow it up from there, or call without a session to start one here.`,
    );
  }

  /** Whether an id is still good is for its owner to say. */
  plan(peer: string, call: CallRequest): SessionPlan | undefined {
    const { skill, session, keepSchema, workspace } = call;
    if (session === undefined || session === false) return undefined;
    if (session === true) return { request: { keepSchema }, workspace };
    const known = this.find(peer, skill, session, workspace);
    return {
      request: { id: known?.id ?? session, keepSchema },
      workspace: joined(known && workspaceOf(known), workspace),
      lastJob: known?.lastJob,
    };
  }

  /** After a turn's result. Gives the session's id, if it goes on. */
  record(
    job: { id: string; peer: string; skill: string },
    { request, workspace }: SessionPlan,
    report: SessionReport | undefined,
  ): string | undefined {
    const id = request.id ?? report?.id;
    if (id === undefined) return undefined;
    const now = Date.now();
    const endsAt = now + Math.min(report?.idleMs ?? 0, LONGEST_IDLE_MS);
    this.#tables.run(
      `INSERT INTO own_sessions VALUES (?, ?, ?, ?, ?, ?, 1, ?, ?) ON CONFLICT DO UPDATE SET
         used_at = excluded.used_at, ends_at = excluded.ends_at, turns = turns + 1,
         skill = excluded.skill, last_job = excluded.last_job, workspace = excluded.workspace`,
      id,
      job.peer,
      job.skill,
      now,
      now,
      endsAt,
      job.id,
      workspace ? JSON.stringify(workspace) : null,
    );
    return report && id;
  }

  /** Its row stays, so that "the last session" never comes to mean an older one. */
  markEnded(peer: string, id: string): void {
    this.#tables.run("UPDATE own_sessions SET ends_at = 0 WHERE peer = ? AND id = ?", peer, id);
  }

  purge(peer: string): void {
    this.#tables.run("DELETE FROM own_sessions WHERE peer = ?", peer);
  }

  prune(usedBefore: number): void {
    this.#tables.run("DELETE FROM own_sessions WHERE used_at < ?", usedBefore);
  }

  #select(where: string, ...values: (string | number)[]): OwnSession[] {
    return this.#tables.all<OwnSession>(
      `SELECT id, peer, skill, started_at AS startedAt, used_at AS usedAt, ends_at AS endsAt, turns,
         last_job AS lastJob, workspace FROM own_sessions WHERE ${where}`,
      ...values,
    );
  }
}
