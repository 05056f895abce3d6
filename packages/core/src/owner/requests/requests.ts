import type { Config } from "@skapi/host/home/config-schema";
import type { PeerErrorCode } from "@skapi/protocol/errors";
import { MEMORY_MS } from "@skapi/protocol/wire/clocks";
import { type Extras, type Header, knownNote } from "@skapi/protocol/wire/envelope";
import type { Listed } from "@skapi/protocol/wire/files";
import type { CoworkerAsk } from "./coworker-ask.ts";
import type { Store } from "../../shared/store/store.ts";
import { STRANGERS } from "../../shared/peers/peer.ts";
import type { Sendable, SendableBody } from "./sendable.ts";

/** In units of the payload limit: how much of its results is kept for a peer's repeats. */
const PEERS_PAYLOADS = 64;
const STRANGERS_PAYLOADS = 4;

/** A request less its body, which a waiting call leaves on disk. */
export interface RequestHead {
  /** The inbox id that MLS authenticated. */
  sender: string;
  header: Header;
  /** It is not taken after this, by this machine's clock. */
  deadline: number;
  /** Set on a call that is taken: how long its outcome will wait for its caller. */
  keptMs?: number | undefined;
  /** The body's size. An oversized body is not kept, so this can be more than it holds. */
  bytes: number;
  coworker?: CoworkerAsk;
}

export interface Request extends RequestHead {
  body: string;
}

/** Enough to find a request. */
export type RequestName = Pick<RequestHead, "sender"> & { header: Pick<Header, "id"> };

/** What an outcome's header carries, and in whose cache its changes are if not in its sender's. */
type StoredExtras = Extras & Pick<Header, "pause"> & { changesOf?: string };

type State = "queued" | "started" | "done";

export function isSameRequest(one: RequestName, other: RequestName): boolean {
  return one.sender === other.sender && one.header.id === other.header.id;
}

export function headOf(request: RequestHead): RequestHead {
  const { sender, header, deadline, keptMs, bytes, coworker } = request;
  return { sender, header, deadline, keptMs, bytes, ...(coworker && { coworker }) };
}

function save(
  store: Store,
  head: RequestHead,
  peer: string,
  state: State,
  code: string | null,
  body: string | null,
  extras?: StoredExtras,
): void {
  const now = Date.now();
  // P6: by then any copy of the request is too late to be taken.
  const keptUntil = Math.max(head.deadline + MEMORY_MS, now + (head.keptMs ?? 0));
  store.run(
    `INSERT INTO requests VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT DO UPDATE SET
       peer = excluded.peer, state = excluded.state, request = excluded.request,
       changed_at = excluded.changed_at, code = excluded.code, body = excluded.body,
       extras = excluded.extras, kept_until = max(kept_until, excluded.kept_until)`,
    head.sender,
    head.header.id,
    peer,
    state,
    keptUntil,
    now,
    state === "done" ? null : JSON.stringify(headOf(head)),
    code,
    body,
    extras ? JSON.stringify(extras) : null,
  );
}

export function markQueued(store: Store, request: Request, peer: string): void {
  save(store, request, peer, "queued", null, request.body);
}

export function markStarted(store: Store, head: RequestHead, peer: string): void {
  save(store, head, peer, "started", null, null);
}

export function markDone(
  store: Store,
  head: RequestHead,
  peer: string,
  outcome: Sendable,
  changesOf?: string,
): void {
  if (outcome.type === "result") {
    const extras = changesOf ? { ...outcome.extras, changesOf } : outcome.extras;
    return save(store, head, peer, "done", null, outcome.body, extras);
  }
  const { code, note, pause, resumable } = outcome;
  const extras = pause ? { pause } : resumable ? { resumable } : note && { notes: [note] };
  save(store, head, peer, "done", code, null, extras);
}

export function isKnown(store: Store, { sender, header }: RequestHead): boolean {
  return (
    store.get("SELECT 1 FROM requests WHERE sender = ? AND id = ?", sender, header.id) !== undefined
  );
}

/** It has started and has no outcome. If it is not running, the next start takes it up. */
export function isStarted(store: Store, { sender, header }: RequestName): boolean {
  const sql = "SELECT 1 FROM requests WHERE sender = ? AND id = ? AND state = 'started'";
  return store.get(sql, sender, header.id) !== undefined;
}

function read(
  store: Store,
  { sender, header }: RequestName,
): { code: PeerErrorCode | null; body: string | null; extras: string | null } {
  const sql = "SELECT code, body, extras FROM requests WHERE sender = ? AND id = ?";
  return store.get(sql, sender, header.id) ?? { code: null, body: null, extras: null };
}

export function queuedInput(store: Store, head: RequestHead): string {
  return read(store, head).body ?? "";
}

/** Without reading it. */
export function storedBytes(store: Store, { sender, header }: RequestHead): number {
  const sql = "SELECT octet_length(body) AS bytes FROM requests WHERE sender = ? AND id = ?";
  return store.get<{ bytes: number | null }>(sql, sender, header.id)?.bytes ?? 0;
}

export function storedOutcome(store: Store, head: RequestName): Sendable {
  const { code, body, extras } = read(store, head);
  const stored = parseExtras(extras);
  if (body !== null) return { type: "result", body: body as SendableBody<"store">, extras: stored };
  const { notes, pause, resumable } = stored ?? {};
  return {
    type: "error",
    code: code ?? "OUTCOME_UNKNOWN",
    note: knownNote(notes),
    pause,
    resumable,
  };
}

function parseExtras(stored: string | null | undefined): StoredExtras | undefined {
  return stored ? (JSON.parse(stored) as StoredExtras) : undefined;
}

/** The changes of a result that is still kept, with the peer that it was for. */
export function storedChanges(
  store: Store,
  sender: string,
  id: string,
): { peer: string; changes: Listed; changesOf: string } | undefined {
  const row = store.get<{ peer: string; extras: string | null }>(
    "SELECT peer, extras FROM requests WHERE sender = ? AND id = ? AND body IS NOT NULL",
    sender,
    id,
  );
  const { changes, changesOf = sender } = parseExtras(row?.extras) ?? {};
  return row && changes && { peer: row.peer, changes, changesOf };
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

export function pruneRequests(store: Store, { retention, limits }: Config, now: number): void {
  store.run("DELETE FROM requests WHERE kept_until < ? AND state = 'done'", now);
  store.run(
    "UPDATE requests SET body = NULL WHERE state = 'done' AND body IS NOT NULL AND changed_at < ?",
    now - retention.payloads,
  );
  store.run(
    `UPDATE requests SET body = NULL WHERE rowid IN (SELECT rowid FROM (
       SELECT rowid, peer, sum(octet_length(body)) OVER (PARTITION BY peer ORDER BY rowid DESC) AS newer
         FROM requests WHERE octet_length(body) > 4096 AND state = 'done'
     ) WHERE newer > iif(peer = ?, ?, ?))`,
    STRANGERS,
    STRANGERS_PAYLOADS * limits.payload,
    PEERS_PAYLOADS * limits.payload,
  );
}
