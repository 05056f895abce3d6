import type { PeerErrorCode } from "@skapi/protocol/errors";
import { HOUR } from "@skapi/protocol/units";
import type { Header, Outcome } from "@skapi/protocol/wire/envelope";
import type { CoworkerAsk } from "../link/coworker.ts";
import type { Store } from "../store/store.ts";

/** How long past its deadline a request is remembered, and so how late one may be answered. */
export const MEMORY_MS = HOUR;

/** A request less its body, which a waiting call leaves on disk. */
export interface RequestHead {
  /** The inbox id that MLS authenticated. */
  sender: string;
  header: Header;
  deadline: number;
  /** The body's size. An oversized body is not kept, so this can be more than it holds. */
  bytes: number;
  coworker?: CoworkerAsk;
}

export interface Request extends RequestHead {
  body: string;
}

type State = "queued" | "started" | "done";

export function headOf({ sender, header, deadline, bytes, coworker }: RequestHead): RequestHead {
  return { sender, header, deadline, bytes, ...(coworker && { coworker }) };
}

function save(
  store: Store,
  head: RequestHead,
  peer: string,
  state: State,
  code: string | null,
  body: string | null,
): void {
  store.run(
    `INSERT INTO requests VALUES (?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT DO UPDATE SET
       peer = excluded.peer, state = excluded.state, request = excluded.request,
       code = excluded.code, body = excluded.body`,
    head.sender,
    head.header.id,
    peer,
    state,
    head.deadline,
    state === "done" ? null : JSON.stringify(headOf(head)),
    code,
    body,
  );
}

export function markQueued(store: Store, request: Request, peer: string): void {
  save(store, request, peer, "queued", null, request.body);
}

export function markStarted(store: Store, head: RequestHead, peer: string): void {
  save(store, head, peer, "started", null, null);
}

export function markDone(store: Store, head: RequestHead, peer: string, outcome: Outcome): void {
  if (outcome.type === "error") save(store, head, peer, "done", outcome.code, null);
  else save(store, head, peer, "done", null, outcome.body);
}

export function isKnown(store: Store, { sender, header }: RequestHead): boolean {
  return (
    store.get("SELECT 1 FROM requests WHERE sender = ? AND id = ?", sender, header.id) !== undefined
  );
}

function read(
  store: Store,
  { sender, header }: RequestHead,
): { code: PeerErrorCode | null; body: string | null } {
  const sql = "SELECT code, body FROM requests WHERE sender = ? AND id = ?";
  return store.get(sql, sender, header.id) ?? { code: null, body: null };
}

export function queuedInput(store: Store, head: RequestHead): string {
  return read(store, head).body ?? "";
}

export function storedOutcome(store: Store, head: RequestHead): Outcome {
  const { code, body } = read(store, head);
  return body === null
    ? { type: "error", code: code ?? "OUTCOME_UNKNOWN" }
    : { type: "result", body };
}

export function unfinished(store: Store): { head: RequestHead; peer: string; state: State }[] {
  return store
    .all<{ request: string; peer: string; state: State }>(
      "SELECT request, peer, state FROM requests WHERE state != 'done' ORDER BY rowid",
    )
    .map(({ request, peer, state }) => ({ head: JSON.parse(request) as RequestHead, peer, state }));
}

/** The rows stay, so that a resend still cannot run twice. */
export function purgeResults(store: Store, peer: string): void {
  store.run("UPDATE requests SET body = NULL WHERE peer = ? AND state = 'done'", peer);
}

export function pruneRequests(store: Store, now: number): void {
  store.run("DELETE FROM requests WHERE deadline < ? AND state = 'done'", now - MEMORY_MS);
}
