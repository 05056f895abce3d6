// Whether this home is the latest state of its agent, and the only one that runs. Only the network
// can tell, so the home leaves marks there, and looks for any that it has not left itself.

import { statSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import type { Home } from "@skapi/host/home/home";
import type { Mark } from "@skapi/protocol/bridge-api";
import type { Halt } from "@skapi/protocol/control/recovery";
import { SkapiError } from "@skapi/protocol/errors";
import type { IdentityResults } from "@skapi/protocol/identity";
import { DAY, SECOND } from "@skapi/protocol/units";
import type { Header } from "@skapi/protocol/wire/envelope";
import { atMost } from "./shared/alarm.ts";
import type { BridgeLink } from "./shared/link/bridge-link.ts";
import {
  closeGap,
  doubtCallsBefore,
  doubtedBefore,
  openGap,
  storedHalt,
} from "./shared/records/gaps.ts";
import {
  addMark,
  hasForeignMark,
  newestMark,
  noteCleanStop,
  settleMarks,
} from "./shared/records/marks.ts";
import type { OwnerLog } from "./shared/records/owner-log.ts";
import { takeLoss } from "./shared/store/mend.ts";
import type { Store } from "./shared/store/store.ts";

/** Calls share one mark in this time, so that none of them waits for one. */
const MARK_EVERY = 30 * SECOND;
/** A node forgets a mark after some weeks. */
const RENEW_AFTER = DAY;
const READ_WAIT = 5 * SECOND;
/** For a start or a stop, should the bridge or the disk not answer. */
const PATIENCE = 5 * SECOND;
const RETRY = SECOND / 5;
/** A bridge that has restarted knows of no halt. */
const REMIND_EVERY = 2 * SECOND;
/** A job's id, and most requests', start with the time at which they were made, in base 36. */
const TIME_DIGITS = 8;
const OLDEST_CALL = 30 * DAY;

interface ContinuityParts {
  home: Home;
  store: Store;
  link: BridgeLink;
  ownerLog: Pick<OwnerLog, "record" | "lastTime">;
}

export interface ContinuityListener {
  /** At the start, and after each recovery. */
  onCurrent(): void;
  /** In the transaction that stores the halt. */
  onHalt(halt: Halt): void;
  /** A later state of the home may have gone on with what is unfinished here. */
  onDoubt(): void;
}

/** Whether core.db came to be after `time`, although it has records from then. */
function wasCopiedSince(home: Home, time: number): boolean {
  // Where the system keeps no time of birth, Node gives that of the last change.
  const { birthtimeMs, ctimeMs } = statSync(home.dir);
  return birthtimeMs !== ctimeMs && Math.floor(statSync(home.coreDatabase).birthtimeMs) > time;
}

export class Continuity {
  halted: Halt | undefined;
  readonly #parts: ContinuityParts;
  readonly #closed = new AbortController();
  readonly #startedAt = Date.now();
  /** For a home that has left no mark yet. */
  readonly #lastLogged: number | null;
  #listener: ContinuityListener | undefined;
  #doubtedBefore: number;
  /** The store's count of changes, as the newest mark has it. */
  #markedChanges = -1;
  #timer: NodeJS.Timeout | undefined;
  /** What the bridge of a halted home was last asked. The next request waits for it. */
  #asking: Promise<unknown> = Promise.resolve();
  #reinstalled: { cursor: string; marks: Mark[] } | undefined;

  constructor(parts: ContinuityParts) {
    this.#parts = parts;
    this.halted = storedHalt(parts.store);
    this.#doubtedBefore = doubtedBefore(parts.store);
    this.#lastLogged = parts.ownerLog.lastTime() ?? null;
  }

  /** Resolves once the home is judged, or at once if no network is there to ask yet. */
  async begin(listener: ContinuityListener): Promise<void> {
    this.#listener = listener;
    const hasLostRows = takeLoss(this.#parts.store);
    if (this.halted) return this.#keepBridgeHalted();
    if (hasLostRows) return this.halt("damaged_records", null);
    const first = this.#tryToJudge(0);
    void first.then((isJudged) => (isJudged ? undefined : this.#judgeLater()));
    await atMost(PATIENCE, first);
  }

  async #judgeLater(): Promise<void> {
    const { signal } = this.#closed;
    while (!signal.aborted && !(await this.#tryToJudge(READ_WAIT)))
      await sleep(RETRY, undefined, { signal }).catch(() => {});
  }

  async #tryToJudge(waitMs: number): Promise<boolean> {
    const { link } = this.#parts;
    const { signal } = this.#closed;
    const read = await link.request("marks/read", { waitMs }, signal).catch(() => undefined);
    if (read === undefined || signal.aborted) return false;
    if (link.isBehind(read.acknowledged)) this.#haltOnEvidence();
    if (!this.#judge(read.marks)) return true;
    if (!read.isFresh) return false;
    // An imported home has a new inbox, and its source was stopped for good.
    if (!read.isNewInbox && this.#isUnmarkedCopy()) this.#doubtCalls(this.#startedAt);
    if (!(await this.#mark()) || signal.aborted) return this.halted !== undefined;
    this.#open();
    return true;
  }

  /**
   * A copy of a home that was running, or whose release left no marks. Its source may have answered
   * calls and left no mark of them. It may as well have been moved, so this is no cause for a halt.
   */
  #isUnmarkedCopy(): boolean {
    const { home, store } = this.#parts;
    const mark = newestMark(store);
    return !mark?.isLast && wasCopiedSince(home, mark?.time ?? this.#lastLogged ?? Infinity);
  }

  #doubtCalls(before: number): void {
    this.#doubtedBefore = before;
    doubtCallsBefore(this.#parts.store, before);
    this.#listener?.onDoubt();
  }

  /** False if the home is halted, or has stopped. */
  #judge(marks: Mark[]): boolean {
    if (this.halted || this.#closed.signal.aborted) return false;
    if (hasForeignMark(this.#parts.store, marks)) this.#haltOnEvidence();
    return this.halted === undefined;
  }

  /** For what the bridge reports while the home serves. A network that is back gets the newest mark. */
  onMarks(marks: Mark[]): void {
    if (this.#judge(marks)) void this.#offerNewest();
  }

  #open(): void {
    this.#every(MARK_EVERY, () => {
      const age = Date.now() - (newestMark(this.#parts.store)?.time ?? 0);
      void (this.#isMarked && age < RENEW_AFTER ? this.#offerNewest() : this.#mark());
    });
    this.#listener?.onCurrent();
  }

  #every(ms: number, work: () => void): void {
    clearInterval(this.#timer);
    if (!this.#closed.signal.aborted) this.#timer = setInterval(work, ms).unref();
  }

  get #isMarked(): boolean {
    return this.#markedChanges === this.#parts.store.changes;
  }

  #mark(): Promise<boolean> {
    addMark(this.#parts.store, Date.now());
    this.#markedChanges = this.#parts.store.changes;
    return this.#offerNewest();
  }

  /** False if the bridge did not answer, or the home is halted. */
  async #offerNewest(): Promise<boolean> {
    const { store, link } = this.#parts;
    const mark = newestMark(store);
    // Otherwise a power cut could leave the home without a mark that the network has.
    await store.synced();
    if (mark === undefined) return false;
    const { serial, nonce } = mark;
    const left = await link.request("marks/leave", { serial, nonce }).catch(() => undefined);
    return left !== undefined && this.#judge(left.marks);
  }

  /** After a change of the owner's, which a copy from a moment ago must not undo in silence. */
  async markChanges(): Promise<void> {
    if (this.#parts.link.isOpen && !this.#isMarked) await this.#mark();
  }

  #haltOnEvidence(): void {
    const { store, link } = this.#parts;
    const since = newestMark(store)?.time ?? this.#lastLogged;
    if (!link.isOpen) return this.halt(since === null ? "lost_records" : "earlier_copy", since);
    // The other copy may lack what this one has done since its last mark, and must halt too. With
    // the lowest serial that is free, a copy that has been recovered since takes no notice.
    addMark(store, Date.now(), 0);
    this.#asking = this.#offerNewest();
    this.halt("second_copy", since);
  }

  halt(cause: Halt["cause"], since: number | null): void {
    if (this.halted) return;
    const { store, link, ownerLog } = this.#parts;
    openGap(store, cause, since);
    const halt = (this.halted = storedHalt(store));
    link.shut();
    if (halt === undefined) return;
    ownerLog.record({ event: "halted", reason: halt.problem });
    console.error(halt.problem);
    this.#listener?.onHalt(halt);
    this.#keepBridgeHalted();
  }

  /** Its MLS state is stale, or shared with a copy whose conversations it could spoil. */
  #keepBridgeHalted(): void {
    const remind = (): void => {
      this.#asking = this.#asking
        .then(() => this.halted && this.#parts.link.request("halt", {}))
        .catch(() => {});
    };
    remind();
    this.#every(REMIND_EVERY, remind);
  }

  /** Throws while the home is halted. */
  checkRunning(): void {
    if (this.halted) throw new SkapiError("HALTED", this.halted.problem);
  }

  /** Whether a call was made early enough for another state of this home to have run it. */
  mayHaveRun({ job, id }: Header): boolean {
    if (this.#doubtedBefore === 0) return false;
    const madeAt = Number.parseInt((job ?? id).slice(0, TIME_DIGITS), 36);
    return madeAt < this.#doubtedBefore && madeAt > this.#doubtedBefore - OLDEST_CALL;
  }

  /** The first half of a recovery. Gives the networks that could not be reached. */
  reinstall(): Promise<IdentityResults["reinstall"]["skipped"]> {
    const { link } = this.#parts;
    const reinstalling = this.#asking.then(async () => {
      if (!this.halted) return [];
      const { cursor, skipped } = await link.request("reinstall", {});
      const { marks } = await link.request("marks/read", { waitMs: 0 });
      this.#reinstalled = { cursor, marks };
      return skipped;
    });
    // Unless `resume` follows at once, the bridge is halted again.
    this.#asking = reinstalling.catch(() => {}).then(() => sleep(0));
    return reinstalling;
  }

  /** The second half: this state becomes the agent's latest. */
  async resume(): Promise<void> {
    const { store, link, ownerLog } = this.#parts;
    if (this.#reinstalled === undefined) throw new Error("the home has not been reinstalled");
    const { cursor, marks } = this.#reinstalled;
    const now = Date.now();
    this.#reinstalled = undefined;
    this.#doubtCalls(now);
    link.moveTo(cursor);
    settleMarks(store, Math.max(now, ...marks.map(({ serial }) => serial + 1)));
    closeGap(store, now);
    this.halted = undefined;
    ownerLog.record({ event: "recovered", reason: "the owner confirmed who has access" });
    await this.#mark();
    if (!this.halted && !this.#closed.signal.aborted) this.#open();
  }

  /** From now on the home neither opens nor halts. */
  close(): void {
    clearInterval(this.#timer);
    this.#closed.abort();
  }

  /** Call it once nothing more is written, so that the mark stands for all. */
  async leaveLastMark(): Promise<void> {
    const marking = this.markChanges();
    if (this.#parts.link.isOpen) noteCleanStop(this.#parts.store);
    await atMost(PATIENCE, marking);
  }
}
