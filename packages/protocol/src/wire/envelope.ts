import { z } from "zod";
import { PEER_ERRORS, type PeerErrorCode, REFUSAL_NOTES, type RefusalNote } from "../errors.ts";
import { parseJson } from "../json.ts";
import { InboxId } from "../transport.ts";
import { KIB } from "../units.ts";
import { Charge, ChargedId, JobId, JobKey, Price } from "./charges.ts";
import { NamedCommands } from "./commands.ts";
import { Listed, WorkspaceOffer } from "./files.ts";
import { SessionReport, SessionRequest } from "./sessions.ts";

export const PROTOCOL_VERSION = 1;
export const MAX_HEADER_LENGTH = 16 * KIB;
export const MAX_ORIGINS = 64;
const MAX_PARTS = 1024;

const Part = z.object({
  index: z.int().min(0),
  count: z.int().min(2).max(MAX_PARTS),
  /** Of the whole body, so that an oversized one is refused at its first part. */
  bytes: z.int().positive(),
  /** Tells two bodies for one id apart. */
  digest: z.string().max(64),
});
export type Part = z.infer<typeof Part>;

export const Origins = z
  .record(z.string().max(128), z.string().max(64))
  .refine((origins) => Object.keys(origins).length <= MAX_ORIGINS, `at most ${MAX_ORIGINS}`);

/** What a result carries in its header, beside the output. It is stored with the result. */
export const Extras = z.object({
  changes: Listed.optional(),
  next: SessionReport.optional(),
  /** The body is a `Question`, and not an output. */
  question: z.boolean().optional(),
  /** The job was cut off, and a call that `resumes` it goes on from its last step. Also on an error. */
  resumable: z.boolean().optional(),
  /** The skill gave no answer, so the body need not fit its output schema. */
  unanswered: z.boolean().optional(),
  charge: Charge.optional(),
  /** The call that its key's job is charged under, if that is another. A receipt names it. */
  paidAs: ChargedId.optional(),
  /** Set when a grant counts the calls to the skill. */
  callsLeft: z.int().min(0).optional(),
  /** Set when the caller's access to the skill ends soon. */
  until: z.iso.datetime().max(32).optional(),
  /** Fixed words, such as `withheld`. A reader passes over those that it does not know. */
  notes: z.array(z.string().max(32)).max(16).optional(),
});
export type Extras = z.infer<typeof Extras>;

/** What an `accepted` says of its call. The times are spans, so they need no common clock. */
export const CallNews = z.object({
  progress: z.number().min(0).max(1).optional(),
  steps: z.int().min(0).optional(),
  /** How long it has run. Unset while it waits to. */
  ranMs: z.int().min(0).optional(),
  /** How much longer it may run, or wait to. */
  leftMs: z.int().min(0).optional(),
  /** How long its outcome will wait for the caller. An owner that sends it knows of `lasts`. */
  keptMs: z.int().min(0).optional(),
});
export type CallNews = z.infer<typeof CallNews>;

/** Unknown fields are dropped here, so nothing later can act on a `from` or a `tier`. */
const Header = z.object({
  skapi: z.int(),
  type: z.string().max(64),
  id: z.string().regex(/^[\w-]{8,64}$/),
  /** Epoch milliseconds. Only requests have one, and only what has one is ever answered. */
  deadline: z.int().optional(),
  part: Part.optional(),

  skill: z.string().max(1024).optional(),
  hash: z.string().max(64).optional(),
  version: z.string().max(256).optional(),
  origins: Origins.optional(),
  /** In a call: a shape of skapi's own for its input and output, in place of the skill's. */
  answer: z.string().max(32).optional(),
  /** In a call: all that its caller has accepted that the skill reaches. */
  reach: z.array(z.string().max(32)).max(16).optional(),
  /** The caller's own id for a call, by which both sides' records know it. */
  job: JobId.optional(),
  /** In a call: names its job within the sender's account. */
  key: JobKey.optional(),
  /** The most that the caller pays for the result. */
  price: Price.optional(),
  workspace: WorkspaceOffer.optional(),
  session: SessionRequest.optional(),
  /** In a call: the words that each command which its caller will run must begin with. */
  commands: NamedCommands.optional(),
  /** In a call: the deadline limits only the wait for its owner to take it. */
  lasts: z.boolean().optional(),
  /** In a call: its caller can collect a result that is held. */
  collects: z.boolean().optional(),
  /** The owner's id for a hold or a command, and in what answers it or asks for it. */
  pause: z.string().max(64).optional(),
  /** In a call with no input: the id of the request whose job it carries on. */
  resumes: z.string().max(64).optional(),
  /** In a `collect`: while the result is held, answer no sooner than the deadline. */
  wait: z.boolean().optional(),
  /** Asks after a request that was sent before, without sending its body again. */
  followUp: z.boolean().optional(),

  code: z.string().max(64).optional(),
  retryAfterMs: z.int().min(0).optional(),
  ...CallNews.shape,
  ...Extras.shape,
});
export type Header = z.infer<typeof Header>;

/** The body stays text until the header has passed every check. */
export interface Envelope {
  header: Header;
  body: string;
}

export type RequestType =
  | "ping"
  | "trust_request"
  | "call"
  | "collect"
  | "cancel"
  | "discover"
  | "end_session"
  | "okr_done"
  | "collab_request";

export type WireOutcome =
  | { type: "result"; body: string; extras?: Extras | undefined }
  | {
      type: "error";
      code: PeerErrorCode;
      note?: RefusalNote | undefined;
      pause?: string | undefined;
      resumable?: boolean | undefined;
    };

export type Reply =
  | WireOutcome
  | { type: "error"; code: "RATE_LIMITED" | "BUSY" | "DEADLINE_EXCEEDED"; retryAfterMs: number }
  | ({ type: "accepted"; pause?: string | undefined } & CallNews)
  | ({ type: "command"; pause: string; body: string; extras: Extras } & CallNews)
  | { type: "missing" | "receiving" };

export function isReplyType(type: string): boolean {
  return ["result", "error", "accepted", "command", "missing", "receiving"].includes(type);
}

/** A code from a later version still ends the request, as a plain failure. */
export function knownCode(code: string | undefined): PeerErrorCode {
  return Object.hasOwn(PEER_ERRORS, code ?? "") ? (code as PeerErrorCode) : "SKILL_FAILED";
}

export function knownNote(notes: readonly string[] = []): RefusalNote | undefined {
  return notes.find((note): note is RefusalNote => Object.hasOwn(REFUSAL_NOTES, note));
}

export function replyEnvelope(id: string, reply: Reply): Envelope {
  const header: Header = { skapi: PROTOCOL_VERSION, type: reply.type, id };
  if ("extras" in reply && reply.extras) Object.assign(header, Extras.parse(reply.extras));
  if (reply.type === "error") header.code = reply.code;
  if ("note" in reply && reply.note) header.notes = [reply.note];
  if ("pause" in reply && reply.pause) header.pause = reply.pause;
  if ("resumable" in reply && reply.resumable) header.resumable = true;
  if ("retryAfterMs" in reply) header.retryAfterMs = reply.retryAfterMs;
  if (reply.type === "accepted" || reply.type === "command")
    Object.assign(header, CallNews.parse(reply));
  return { header, body: "body" in reply ? reply.body : "" };
}

/** JSON text holds no raw tab or line feed, so neither needs an escape. */
export function formatLine({ header, body }: Envelope): string {
  return body === "" ? JSON.stringify(header) : `${JSON.stringify(header)}\t${body}`;
}

export function parseLine(line: string): Envelope | undefined {
  const tab = line.indexOf("\t");
  const end = tab === -1 ? line.length : tab;
  if (end > MAX_HEADER_LENGTH) return undefined;
  const header = Header.safeParse(parseJson(line.slice(0, end)));
  return header.success ? { header: header.data, body: line.slice(end + 1) } : undefined;
}

/** Stops at the first line that is no envelope, so that a megabyte of junk costs one parse. */
export function* parseFrame(text: string): Generator<Envelope> {
  for (let start = 0; start < text.length;) {
    const feed = text.indexOf("\n", start);
    const end = feed === -1 ? text.length : feed;
    const envelope = parseLine(text.slice(start, end));
    if (envelope === undefined) return;
    yield envelope;
    start = end + 1;
  }
}

export function isInboxId(text: string): boolean {
  return InboxId.safeParse(text).success;
}
