/** What a peer can answer. The code is all that crosses the wire; the text is the caller's own. */
export const PEER_ERRORS = {
  UNKNOWN_SKILL: "Unknown skill. See what is open to you with: skapi discover <peer>",
  FORBIDDEN: "The peer does not trust you enough for this. Ask with: skapi trust request <peer>",
  UNSUPPORTED:
    "The peer does not support this request. One of you needs a newer skapi: upgrade yours, or ask <peer> to upgrade.",
  BAD_REQUEST: "The peer could not read the request. Check your clock with: skapi doctor",
  INVALID_INPUT: "The input does not match the skill's schema. See it with: skapi discover <peer>",
  VERSION_MISMATCH: "The skill has another version. See which with: skapi discover <peer>",
  STALE_CARD: "The skill has changed. Refresh its card with: skapi discover <peer>",
  SKILL_FAILED: "The skill failed. Only its owner can see why, in: skapi logs",
  UNAVAILABLE:
    "The owner's model is out of service. That is no fault of your input, and nothing was charged. The owner's skapi reports it. Try again later.",
  TOO_LARGE:
    "The input is larger or more deeply nested than the peer, or its model, accepts. Send less, or send a long text with --file, which the model reads in parts. With no access a peer takes very little, so check yours with: skapi discover <peer>",
  BUDGET_EXHAUSTED:
    "The owner's budget for this is spent: that of the day, which renews at midnight UTC, or that of one job.",
  PRICE_NOT_ACCEPTED:
    "The skill has a price that you have not accepted, so nothing ran. See it with: skapi discover <peer>",
  INVALID_INVITE: "The invite is used, expired or revoked. Ask its owner for a new one.",
  INTERRUPTED: "The owner stopped while the call ran. It will not run again unless you call anew.",
  CANCELLED: "The call was cancelled.",
  DEADLINE_EXCEEDED:
    "The call ran out of time: its --timeout, the wait for its owner to take it, or the time that its owner lets a call run.",
  OUTCOME_UNKNOWN: "No outcome came, so the call may or may not have run. Try: skapi ping <peer>",
  NO_ROOM:
    "The peer has no room for the files or the result: its disk is full, or they are past its quota.",
  TRANSFER_FAILED: "The files did not arrive whole, so the skill did not run. Call again.",
  NO_SESSION: "There is no such session, or it has ended. Call again without it, to start anew.",
  HELD: "The result is ready, but the leak guard holds it until <peer> has looked at it. That is no fault of yours, and you pay only if you get it.",
  DISCARDED:
    "The result was held, and its owner has discarded it or keeps it no longer. Nothing was charged.",
  CONFLICT:
    "At <peer> that key already names a job with another skill, input or files, so nothing ran. Give each commit and each skill a key of its own.",
  RATE_LIMITED: "The peer limits how often you may ask. Try again in a minute.",
  BUSY: "The peer has too many calls waiting. Try again later.",
} as const;
export type PeerErrorCode = keyof typeof PEER_ERRORS;

/** A fixed word beside a code. Each is about the sender alone, and so tells nothing of any skill. */
export const REFUSAL_NOTES = {
  access_ended: "Your access at <peer> has ended. Ask its owner for more, or for a new invite.",
  other_peer:
    "This identity already has access at <peer> under another name, and would lose that. The invite is unused. Redeem it from another --home.",
} as const;
export type RefusalNote = keyof typeof REFUSAL_NOTES;

/** What goes wrong on this machine. The message names the cause and the next command. */
export const LOCAL_ERROR_CODES = [
  "USAGE",
  "DAEMON_DOWN",
  "ALREADY_RUNNING",
  "UNAUTHORIZED",
  "NOT_FOUND",
  "BAD_CONFIG",
  "BAD_FILE",
  "BAD_SKILL",
  "BAD_INVITE",
  "BAD_WORKFLOW",
  "BAD_REPLY",
  "NO_MODEL",
  "NO_SUCH_PEER",
  "NO_ANSWER",
  "NETWORK_MISMATCH",
  "NETWORK_DOWN",
  "IDENTITY",
  "HALTED",
  "STORAGE",
  "CHECK_FAILED",
  "DECLINED",
  "CUT_OFF",
  "INTERNAL",
] as const;

export type ErrorCode = PeerErrorCode | (typeof LOCAL_ERROR_CODES)[number];

export interface ErrorInfo {
  code: ErrorCode;
  message: string;
  /** For a call that was sent. With `HELD` or `NO_ANSWER`, that job is still open. */
  job?: string | undefined;
  resumable?: boolean | undefined;
}

/** A failure for the local user to read. Its message never goes to a peer. */
export class SkapiError extends Error {
  override readonly name = "SkapiError";
  readonly code: ErrorCode;
  /** For a call that was sent. With `HELD` or `NO_ANSWER`, that job is still open. */
  declare readonly job?: string;
  /** Its `job` stopped partway, and can be carried on. */
  declare readonly resumable?: boolean;

  constructor(
    code: ErrorCode,
    message: string,
    options?: ErrorOptions & Pick<ErrorInfo, "job" | "resumable">,
  ) {
    super(message, options);
    this.code = code;
    if (options?.job !== undefined) this.job = options.job;
    if (options?.resumable) this.resumable = true;
  }
}

export function errorFrom({ code, message, job, resumable }: ErrorInfo): SkapiError {
  return new SkapiError(code, message, { job, resumable });
}

export function resumeSentence(job: string): string {
  return `Its steps so far are kept. Go on with: skapi jobs resume ${job}`;
}

export function resumableError({ code, message }: ErrorInfo, job: string): SkapiError {
  return new SkapiError(code, `${message}\n${resumeSentence(job)}`, { job, resumable: true });
}

export function peerError(code: PeerErrorCode, peerName: string, note?: RefusalNote): SkapiError {
  const text = note === undefined ? PEER_ERRORS[code] : REFUSAL_NOTES[note];
  return new SkapiError(
    code,
    text.replace("<peer>", () => peerName),
  );
}

/** For what only the owner can look into, it gives the id that the owner's log knows the call by. */
export function callError(code: PeerErrorCode, peerName: string, job: string): SkapiError {
  const { message } = peerError(code, peerName);
  if (code === "SKILL_FAILED") return new SkapiError(code, `${message} ${job}`);
  if (code === "HELD")
    return new SkapiError(code, `${message} Wait for it with: skapi jobs wait ${job}`, { job });
  const isOwners = ["INTERRUPTED", "DEADLINE_EXCEEDED", "NO_ROOM", "TRANSFER_FAILED"].includes(
    code,
  );
  return new SkapiError(
    code,
    isOwners ? `${message} Its owner can see: skapi logs ${job}` : message,
  );
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

export function errorInfo(error: unknown): ErrorInfo {
  if (!(error instanceof SkapiError)) return { code: "INTERNAL", message: messageOf(error) };
  const { code, message, job, resumable } = error;
  return { code, message, ...(job !== undefined && { job }), ...(resumable && { resumable }) };
}
