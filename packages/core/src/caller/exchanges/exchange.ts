import { DAY, MIB, MINUTE, SECOND } from "@skapi/protocol/units";
import { MEMORY_MS } from "@skapi/protocol/wire/clocks";
import type { CommandAnswer } from "@skapi/protocol/wire/commands";
import {
  CallNews,
  type Envelope,
  type Header,
  knownCode,
  knownNote,
  type WireOutcome,
} from "@skapi/protocol/wire/envelope";
import { alarm } from "../../shared/alarm.ts";
import type { BridgeLink } from "../../shared/link/bridge-link.ts";
import { LARGE_BODY_LENGTH } from "../../shared/link/large-bodies.ts";
import { sendEnvelope, waitingKey } from "../../shared/link/send.ts";

const TRANSIT_MS_PER_MIB = SECOND / 2;
const LONGEST_POSTPONEMENT_MS = 30 * SECOND;
/** The owner stops a call at the same deadline, and says so a moment later. */
const OWNER_GRACE_MS = 2 * SECOND;
/** To learn whether a postponed call was ever taken. An owner that postpones is a busy one. */
const CLOSING_GRACE_MS = 5 * SECOND;
/** After a sleep or a restart the answer may already be waiting on the network. */
const CATCH_UP_GRACE_MS = 15 * SECOND;
/** The longer a machine was away, the longer it may take to find its network again. */
const LONGEST_CATCH_UP_MS = 5 * MINUTE;
const LONGEST_PAUSE_MS = 5 * MINUTE;
/** Past its time, an exchange goes on while its parts keep crossing, with no gap longer than this. */
const STALL_MS = { lasting: 5 * MINUTE, other: 30 * SECOND };

export type Update =
  /** `pause` is that of a command which its run waits for. */
  | { type: "accepted"; news: CallNews; pause?: string | undefined; command?: Envelope | undefined }
  /** An owner that has accepted it was asked after it, or has sent a part of its answer. */
  | { type: "asked" }
  | { type: "part" }
  | { type: "postponed"; code: "RATE_LIMITED" | "BUSY" };

export interface Ask {
  to: string;
  header: Header & { deadline: number };
  body: string;
  /** Makes a large body again, so that it need not be held. */
  rebuildBody?: () => string;
  /** It may move with each `accepted`. */
  giveUpAt: () => number;
  /** Where it had got to before a restart. */
  resumed?: "sending" | "accepted" | "cancelling" | undefined;
  /** The hold that its cancel gives up. */
  givesUp?: string | undefined;
  onUpdate?: (update: Update) => void;
}

/** Undefined when the time ran out. A result past the size limit has its `bytes` and no body. */
export type Answer = (WireOutcome & { bytes: number }) | undefined;

type State =
  /** The request is out, and the owner has not said that it holds it. */
  | "sending"
  /** As `sending`, but a follow-up asks whether a large body has to go again. */
  | "inquiring"
  | "accepted"
  /** Accepted, and a follow-up asks after it. */
  | "following"
  /** Accepted, but the owner has since answered a follow-up with `missing`. */
  | "missed"
  /** As `missed`, and another follow-up is out. */
  | "following again"
  | "cancelling"
  | "cancelling accepted"
  /** Postponed until its deadline, and a follow-up asks whether any copy of it was taken. */
  | "closing";

const AFTER_FOLLOW_UP: Partial<Record<State, State>> = {
  sending: "inquiring",
  accepted: "following",
  missed: "following again",
};

function between(least: number, value: number, most: number): number {
  return Math.min(most, Math.max(least, value));
}

/** One request, sent until it has an outcome or its time is up. */
export class Exchange {
  readonly #link: BridgeLink;
  readonly #ask: Omit<Ask, "body">;
  readonly #body: () => string;
  readonly #length: number;
  readonly #onEnd: (answer: Answer) => void;
  readonly #began = Date.now();
  readonly #firstClockOffsetMs: number;
  #heardAt = this.#began;
  #sentAt = this.#began;
  /** When a part of its body or its answer last crossed. */
  #movedAt = -Infinity;
  #state: State;
  #postponements = 0;
  #postponedAs: "RATE_LIMITED" | "BUSY" | undefined;
  /** Follow-ups from before the deadline that a `missing` may still answer. */
  #inquiries = 0;
  #graceUntil: number | undefined;
  #stopAlarm: () => void = () => {};

  constructor(link: BridgeLink, { body, ...ask }: Ask, onEnd: (answer: Answer) => void) {
    this.#link = link;
    this.#firstClockOffsetMs = link.clockOffsetMs;
    this.#ask = ask;
    this.#length = body.length;
    this.#body = (this.#length > LARGE_BODY_LENGTH && ask.rebuildBody) || constant(body);
    this.#onEnd = onEnd;
    this.#state = ask.resumed ?? "sending";
    if (ask.resumed === undefined) this.#sendWhole(body);
    else this.resend();
  }

  receive(header: Header, { body, bytes }: { body: string; bytes: number }): void {
    if (header.type === "result") return this.#end({ type: "result", body, bytes, extras: header });
    if (header.type === "accepted") return this.#noteAccepted(header);
    if (header.type === "command") return this.#noteAccepted(header, { header, body });
    if (header.type === "missing") return this.#noteMissing();
    if (header.type === "receiving") return this.#noteReceiving();
    const code = knownCode(header.code);
    if (code === "RATE_LIMITED" || code === "BUSY")
      return this.#postpone(code, header.retryAfterMs);
    const cameLate = code === "DEADLINE_EXCEEDED" && header.retryAfterMs !== undefined;
    if (cameLate && this.#link.clockOffsetMs !== this.#firstClockOffsetMs) return this.#redate();
    const { notes, pause, resumable } = header;
    this.#end({ type: "error", code, note: knownNote(notes), pause, resumable, bytes });
  }

  /** The answer is on its way, so asking for it again would only double it. */
  notePart(): void {
    this.#movedAt = this.#sentAt = Date.now();
    this.#wait(5 * SECOND);
    this.#ask.onUpdate?.({ type: "part" });
  }

  /** A cancel has its call's id, and is answered with that call's outcome. */
  cancel(givesUp = this.#ask.givesUp): void {
    this.#ask.givesUp = givesUp;
    this.#withdraw();
    this.#state = this.#accepted ? "cancelling accepted" : "cancelling";
    this.#sendCancel(false);
  }

  resend(): void {
    if (this.#accepted) this.#ask.onUpdate?.({ type: "asked" });
    if (this.#cancelling) return this.#sendCancel(true);
    if (this.#isLeaving) return this.#wait(Infinity);
    if (this.#state !== "closing" && !this.#accepted) {
      // A large body is sent again only when the owner says that it is missing.
      if (this.#length <= LARGE_BODY_LENGTH)
        return this.#send(this.#ask.header, this.#body(), true);
      this.#inquiries += 1;
    }
    this.#state = AFTER_FOLLOW_UP[this.#state] ?? this.#state;
    this.#send({ ...this.#bareHeader(), followUp: true }, "", true);
  }

  askForCommand(pause: string): void {
    this.#send({ ...this.#bareHeader(), followUp: true, pause }, "", true);
  }

  /** If it is lost, the owner's next `accepted` still names the pause. */
  answerCommand(pause: string, answer: CommandAnswer): void {
    const { skapi, id } = this.#ask.header;
    const envelope = { header: { skapi, type: "ran", id, pause }, body: JSON.stringify(answer) };
    const expiresAt = Date.now() + LONGEST_PAUSE_MS;
    sendEnvelope(this.#link, this.#ask.to, envelope, { expiresAt, resend: false });
  }

  /** Ends it now, as if its time had run out. */
  giveUp(): void {
    this.#end(undefined);
  }

  close(): void {
    this.#stopAlarm();
    this.#withdraw();
  }

  get #accepted(): boolean {
    return !["sending", "inquiring", "cancelling", "closing"].includes(this.#state);
  }

  /** Its body is large, and waits behind others or is on its way to the node. */
  get #isLeaving(): boolean {
    return this.#link.large.has(this.#ask.to, waitingKey(this.#ask.header));
  }

  #withdraw(): void {
    this.#link.large.withdraw(this.#ask.to, waitingKey(this.#ask.header));
  }

  get #cancelling(): boolean {
    return this.#state === "cancelling" || this.#state === "cancelling accepted";
  }

  #bareHeader(): Header {
    const { skapi, type, id, deadline } = this.#ask.header;
    return { skapi, type, id, deadline };
  }

  #sendCancel(resend: boolean): void {
    this.#send({ ...this.#bareHeader(), type: "cancel", pause: this.#ask.givesUp }, "", resend);
  }

  #sendWhole(body: string): void {
    this.#state = "sending";
    this.#send(this.#ask.header, body, false);
  }

  #send(header: Header, body: string, resend: boolean): void {
    // Until the next is sent, so that one leaves as soon as the network is back.
    const staysMs = Math.max(CATCH_UP_GRACE_MS, this.#accepted ? this.#patience() : 0);
    const { deadline, lasts } = this.#ask.header;
    const lateMs = lasts && body.length > LARGE_BODY_LENGTH ? MEMORY_MS : 0;
    const expiresAt = Math.max(deadline + lateMs, (this.#sentAt = Date.now()) + staysMs);
    const rebuild = this.#body;
    const transitMs = (TRANSIT_MS_PER_MIB * body.length) / MIB;
    const onLeft = (): void => this.#wait(this.#patience() + transitMs);
    sendEnvelope(
      this.#link,
      this.#ask.to,
      { header, body },
      { expiresAt, resend, rebuild, onLeft },
    );
    this.#wait(this.#isLeaving ? Infinity : this.#patience());
  }

  /** Grows with the time already waited, so a day's wait costs some hundreds of messages. */
  #patience(): number {
    const [age, silence] = [Date.now() - this.#began, Date.now() - this.#heardAt];
    return this.#accepted
      ? between(between(3 * SECOND, age / 4, MINUTE), silence / 4, LONGEST_PAUSE_MS)
      : between(2 * SECOND, age / 2, LONGEST_PAUSE_MS);
  }

  #limit(): number {
    const giveUpAt = this.#ask.giveUpAt();
    const stallMs = STALL_MS[this.#ask.header.lasts ? "lasting" : "other"];
    const moving = Math.min(this.#movedAt + stallMs, giveUpAt + MEMORY_MS);
    return Math.max(this.#graceUntil ?? giveUpAt, moving);
  }

  #resendUnlessArriving(): void {
    if (!this.#link.mayBeArriving(this.#sentAt)) return this.resend();
    if (this.#movedAt > -Infinity) this.#movedAt = Date.now();
    this.#wait(SECOND);
  }

  #wait(ms: number, then = (): void => this.#resendUnlessArriving()): void {
    this.#stopAlarm();
    const limit = this.#limit();
    const due = Date.now() + ms;
    this.#stopAlarm = alarm(Math.min(due, limit), () =>
      Date.now() < limit ? then() : this.#timeUp(Date.now() - limit),
    );
  }

  #timeUp(lateMs: number): void {
    const { type, lasts } = this.#ask.header;
    const wasAway = lateMs > SECOND;
    const closes = type === "call" && this.#postponedAs !== undefined && !this.#accepted;
    const hasGrace =
      this.#graceUntil === undefined ? wasAway || closes || this.#accepted : wasAway && lasts;
    if (!hasGrace) return this.#abandon();
    const catchUp = between(CATCH_UP_GRACE_MS, lasts ? lateMs : 0, LONGEST_CATCH_UP_MS);
    const grace = closes ? CLOSING_GRACE_MS : OWNER_GRACE_MS;
    this.#graceUntil = Date.now() + (wasAway ? catchUp : grace);
    this.#withdraw();
    if (closes) this.#state = "closing";
    this.resend();
  }

  /** An owner may have taken a call that lasts, and would run it for nobody. One with a key is for others too. */
  #abandon(): void {
    if (this.#ask.header.lasts && this.#ask.header.key === undefined) {
      const cancel = { header: { ...this.#bareHeader(), type: "cancel" }, body: "" };
      sendEnvelope(this.#link, this.#ask.to, cancel, {
        expiresAt: Date.now() + DAY,
        resend: false,
      });
    }
    this.#end(undefined);
  }

  #noteAccepted(header: Header, command?: Envelope): void {
    this.#state = this.#cancelling ? "cancelling accepted" : "accepted";
    this.#heardAt = Date.now();
    this.#ask.onUpdate?.({
      type: "accepted",
      news: CallNews.parse(header),
      pause: header.pause,
      command,
    });
    if (this.#ask.giveUpAt() > this.#heardAt) this.#graceUntil = undefined;
    // On a whole second, so that the follow-ups of many jobs share one message.
    const patience = this.#patience();
    this.#wait(patience - ((this.#heardAt + patience) % SECOND));
  }

  /** Its owner takes a call that lasts if the first part came in time. A follow-up would only queue. */
  #noteReceiving(): void {
    if (this.#state !== "sending" && this.#state !== "inquiring") return;
    if (this.#ask.header.lasts) this.#movedAt = Date.now();
    this.#wait(this.#isLeaving ? Infinity : this.#patience());
  }

  #noteMissing(): void {
    const mayBeOld = this.#inquiries > 0;
    if (mayBeOld) this.#inquiries -= 1;
    if (this.#state === "closing" && this.#postponedAs !== undefined) {
      // The owner takes no call after its deadline, so one that it lacks now will never run.
      return mayBeOld
        ? this.resend()
        : this.#end({ type: "error", code: this.#postponedAs, bytes: 0 });
    }
    if (this.#state === "inquiring") this.#sendWhole(this.#body());
    // Once may be a late answer from before it accepted. Twice, the owner has lost its record, and
    // the call might run again if it were sent again.
    else if (this.#state === "following") this.#state = "missed";
    else if (this.#state === "following again")
      this.#end({ type: "error", code: "OUTCOME_UNKNOWN", bytes: 0 });
  }

  /** The refused copy may have left before the node's time was known, and a later one may run. */
  #redate(): void {
    if (this.#state === "sending" || this.#state === "inquiring")
      this.#wait(SECOND, () => this.#sendWhole(this.#body()));
  }

  #postpone(code: "RATE_LIMITED" | "BUSY", retryAfterMs = SECOND): void {
    if (this.#accepted || this.#state === "closing") return;
    this.#postponedAs = code;
    // Spread out, or all that were refused together would come back together.
    const spread = 1 + Math.random() * (2 ** Math.min(this.#postponements++, 10) - 1);
    const ms = between(50, retryAfterMs * spread, LONGEST_POSTPONEMENT_MS);
    this.#wait(ms, () => (this.#cancelling ? this.cancel() : this.#sendWhole(this.#body())));
    this.#ask.onUpdate?.({ type: "postponed", code });
  }

  #end(answer: Answer): void {
    this.close();
    this.#onEnd(answer);
  }
}

/** Outside the constructor, whose closures would keep a large body alive. */
function constant(body: string): () => string {
  return () => body;
}
