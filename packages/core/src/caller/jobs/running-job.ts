import type { Config } from "@skapi/host/home/config-schema";
import { storageError } from "@skapi/host/home/database";
import type { Job, Remarks } from "@skapi/protocol/control/calls";
import { errorFrom, errorInfo, peerError, SkapiError } from "@skapi/protocol/errors";
import type { JsonObject } from "@skapi/protocol/json";
import type { Result } from "@skapi/protocol/result";
import type { Listed, Want } from "@skapi/protocol/wire/files";
import type { Offer } from "@skapi/workspace/offer";
import type { Parcel } from "../files/parcel.ts";
import type { Packer } from "../files/packing.ts";
import type { OwnerLog } from "../../shared/records/owner-log.ts";
import type { OwnSessions } from "../sessions/own.ts";
import type { Store } from "../../shared/store/store.ts";
import type { Peer } from "../../shared/peers/peer.ts";
import type { Peers } from "../../shared/peers/peers.ts";
import type { Cards } from "../cards/cards.ts";
import { collectChanges, type Collecting } from "./collect-changes.ts";
import { CallCheck } from "./call-check.ts";
import { buildFor, type CheckedCall, type Checking } from "./checked-call.ts";
import { jobIsGone } from "./paused-job.ts";
import { describeFields, type GivenInput } from "./payloads.ts";
import type { Answer, Ask, Exchange, Update } from "../exchanges/exchange.ts";
import { badReply, type Exchanges } from "../exchanges/exchanges.ts";
import { closeBill, openBill } from "./job-bill.ts";
import { callHeader, requestIdOf, toBeRebuilt } from "./call-request.ts";
import { HeldJob, type HeldJobParts } from "./held-job.ts";
import { type CommandParts, JobCommands } from "./job-commands.ts";
import { endJob } from "./job-end.ts";
import { freeKey, type JobRecord, updateJob, writePayload } from "./job-store.ts";
import { afterNews, givesUpAt, outlastsDeadline } from "./job-times.ts";
import { noteFailure, readResult, silentOwner, unknownOutcome } from "./result.ts";
import { Silence } from "./silence.ts";

export interface JobParts extends HeldJobParts, CommandParts {
  store: Store;
  exchanges: Pick<Exchanges, "open" | "ask">;
  config: Pick<Config, "limits" | "retention">;
  ownerLog: Pick<OwnerLog, "record">;
  peers: Pick<Peers, "get">;
  cards: Pick<
    Cards,
    "noteEnd" | "noteMention" | "cached" | "refreshOnce" | "dropSkill" | "countCall"
  >;
  ownSessions: Pick<OwnSessions, "plan" | "record" | "markEnded">;
  workspaces: Collecting["workspaces"] & { packer: Packer };
}

/** One call to a peer, from the check against its card to its one outcome. */
export class RunningJob {
  readonly record: JobRecord;
  /** Starts at the time, so that a watcher from before a restart sees a change. */
  revision = Date.now();
  delayedBy: Job["delayedBy"] = null;
  ignored: string[] = [];
  transfer: Job["transfer"];
  /** Set once its result has been held. */
  held: HeldJob | undefined;
  /** Settles once its commits have been read, if they are being. */
  readingHistory: Promise<void> | undefined;
  readonly silence: Silence;
  readonly #parts: JobParts;
  readonly #parcel: Parcel | undefined;
  /** Set while the result's changes are fetched. */
  #collecting: AbortController | undefined;
  readonly #peer: Peer;
  readonly #check: CallCheck;
  readonly #ending = Promise.withResolvers<Result<JsonObject, SkapiError>>();
  #change: PromiseWithResolvers<void> | undefined;
  #exchange: Exchange | undefined;
  /** Set while its call is open, if the skill may ask for any. */
  #commands: JobCommands | undefined;
  #answer: Answer;
  #isClosed = false;
  #interruption: SkapiError | undefined;

  constructor(parts: JobParts, record: JobRecord, parcel: Parcel | undefined) {
    this.#parcel = parcel;
    if (parcel !== undefined) parcel.onTransfer = (transfer) => this.#noteTransfer(transfer);
    this.#parts = parts;
    this.record = record;
    this.#peer = parts.peers.get(record.peer);
    this.#check = new CallCheck(parts, {
      ...this.#checking,
      update: (changes) => this.#update(changes),
      send: (checked) => this.#sendWithHistory(checked),
      attempt: (step) => this.#attempt(step),
      fail: (error) => this.#fail(error),
    });
    const heardAt = record.plan.news?.at ?? Date.now();
    this.silence = new Silence(heardAt, parts.config.limits.owner_silence, () => this.#announce());
  }

  /** Why a wait in the foreground should end, though the job has not. */
  get unanswered(): SkapiError | undefined {
    const isOverdue = this.silence.length === "long" && outlastsDeadline(this.record);
    return isOverdue ? silentOwner(this.#peer, this.record.id) : undefined;
  }

  get ended(): Promise<Result<JsonObject, SkapiError>> {
    return this.#ending.promise;
  }

  get #checking(): Checking {
    return { record: this.record, peer: this.#peer, limits: this.#parts.config.limits };
  }

  changed(): Promise<void> {
    return (this.#change ??= Promise.withResolvers()).promise;
  }

  begin(given: GivenInput): void {
    this.#check.begin(given);
  }

  resume(): void {
    const { state, plan } = this.record;
    if (plan.held) return this.#heldJob().resume();
    if (state !== "sending" && state !== "accepted" && state !== "cancelling")
      return this.#check.begin();
    this.#attempt(() => this.#open(this.#rebuildBody(), state));
  }

  isOffering(peer: string, requestId: string): boolean {
    const { plan } = this.record;
    return this.#exchange !== undefined && this.#peer.id === peer && plan.requestId === requestId;
  }

  /** For the owner's `want`, which also says how far it has got. */
  offerFor({ of, done, total }: Want): Promise<Offer> | undefined {
    if (!this.#parcel?.hasFiles) return undefined;
    this.silence.end();
    if (of === "files") this.#noteTransfer({ direction: "sending", done, total });
    return this.#parcel.offer;
  }

  cancel(): void {
    if (this.#collecting !== undefined) return this.#collecting.abort(peerError("CANCELLED", ""));
    if (this.held !== undefined) return this.held.cancel();
    if (this.#exchange === undefined) return this.#fail(peerError("CANCELLED", ""));
    void this.#commands?.close();
    this.#update({ state: "cancelling" });
    this.#exchange.cancel();
  }

  /** Ends it without a word to its owner. */
  interrupt(error: SkapiError): void {
    this.#interruption = error;
    if (this.#collecting !== undefined) this.#collecting.abort(error);
    else if (this.#exchange === undefined) this.#fail(error);
    else this.#exchange.giveUp();
  }

  async close(): Promise<void> {
    this.#isClosed = true;
    this.#collecting?.abort();
    this.held?.close();
    this.#check.close();
    await this.#commands?.close(false);
  }

  /** The commits are read only now that the skill is known to take them. It is then checked anew. */
  #sendWithHistory(checked: CheckedCall): void {
    const parcel = this.#parcel;
    if (!checked.takesHistory) parcel?.dropHistory();
    if (!checked.takesHistory || !parcel?.lacksHistory) return this.#send(checked);
    const { home, scratch, dir } = this.#parts.workspaces.stores;
    const unlessOver = (step: () => void): void => {
      if (this.record.state === "checking" && !this.#isClosed) this.#attempt(step);
    };
    this.#check.close();
    this.readingHistory = parcel.addHistory({ home, scratch }).then(
      () => unlessOver(() => this.#check.begin()),
      (error: unknown) =>
        unlessOver(() => this.#fail(errorFrom(errorInfo(storageError(dir, error))))),
    );
  }

  #send({ input, body, ignored, ...terms }: CheckedCall): void {
    const { contract, takesFiles, takesHistory } = terms;
    const { plan, peer, skill } = this.record;
    const price = openBill(this.#parts, this.record, this.#peer, this.#parts.cards.cached(peer));
    const requestId = requestIdOf(this.record, contract, price);
    this.ignored = ignored;
    this.#check.close();
    this.#update({
      state: "sending",
      plan: { ...plan, requestId, contract, takesFiles, takesHistory, price },
    });
    const [fields, workspace] = [describeFields(input), this.#parcel?.packed?.logged];
    this.#parts.ownerLog.record({
      event: "sent",
      peer,
      skill,
      job: this.record.id,
      fields,
      workspace,
      history: this.#parcel?.history,
    });
    this.#open(body, undefined);
  }

  #open(body: string, resumed: Ask["resumed"]): void {
    const [{ record }, parcel] = [this, this.#parcel];
    if (parcel?.plan.run && resumed !== "cancelling") {
      const job = {
        record,
        parcel,
        update: this.#update.bind(this),
        exchange: () => this.#exchange,
      };
      this.#commands = new JobCommands(this.#parts, job, parcel.plan.run);
    }
    this.#exchange = this.#parts.exchanges.open(
      {
        to: this.record.peer,
        header: callHeader(this.record),
        body,
        rebuildBody: () => this.#rebuildBody(),
        giveUpAt: () => givesUpAt(this.record),
        resumed,
        onUpdate: (update) => this.#note(update),
      },
      (answer) => this.#attempt(() => this.#receive(answer)),
    );
  }

  #note(update: Update): void {
    if (update.type === "asked") return this.silence.expect();
    this.silence.end();
    if (update.type === "part") return;
    this.delayedBy = update.type === "postponed" ? update.code : null;
    if (update.type === "postponed") return this.#announce();
    this.#update(afterNews(this.record, update.news));
    if (update.command) this.#commands?.receive(update.command);
    else if (update.pause) this.#commands?.remind(update.pause);
  }

  #noteTransfer(transfer: NonNullable<Job["transfer"]>): void {
    this.transfer = transfer.done < transfer.total ? transfer : undefined;
    this.#announce();
  }

  #receive(answer: Answer): void {
    void this.#commands?.close();
    const { state, plan, skill } = this.record;
    const { cards, config, ownSessions } = this.#parts;
    this.#exchange = undefined;
    this.#answer = answer;
    this.silence.end();
    if (answer === undefined)
      throw this.#interruption ?? unknownOutcome(this.#peer, this.record, this.delayedBy);
    if (answer.type === "result") {
      const { callsLeft, until } = answer.extras ?? {};
      cards.noteEnd(this.#peer.id, skill, until);
      if (callsLeft !== undefined) cards.countCall(this.#peer.id, skill, callsLeft);
      const { output, text, remarks } = readResult(answer, plan, this.#peer, config.limits);
      const finish = (): void => {
        const session =
          plan.session && ownSessions.record(this.record, plan.session, answer.extras?.next);
        this.record.remarks = { ...(session && { session }), ...remarks };
        this.#finish({ ok: true, value: output }, text);
      };
      const changes = answer.extras?.changes;
      const parcel = changes !== undefined || this.#parcel?.hasFiles ? this.#parcel : undefined;
      return parcel ? this.#collect(parcel, changes, remarks, finish) : finish();
    }
    const resumes = plan.follows?.resumes !== undefined;
    if (resumes && answer.code === "NO_SESSION") throw jobIsGone(this.#parts.store, this.record);
    const isStale = answer.code === "STALE_CARD" || answer.code === "PRICE_NOT_ACCEPTED";
    // One that has run a command has begun, and may be paid for. It would be paid for again.
    if (isStale && state !== "cancelling" && !plan.rebuilt && !resumes && !plan.runs) {
      closeBill(this.#parts, this.record, answer, false);
      this.#answer = undefined;
      this.#update(toBeRebuilt(this.record, answer.code));
      return void this.#check.withFreshCard();
    }
    if (answer.code === "HELD") return this.#hold(answer.pause);
    throw noteFailure(this.#parts, this.record, this.#peer, answer);
  }

  #hold(pause: string | undefined): void {
    if (pause === undefined) throw badReply(this.#peer, "a hold that has no id");
    if (!this.record.plan.follows)
      this.#parts.cards.countCall(this.#peer.id, this.record.skill, undefined);
    writePayload(this.#parts.store, this.record.seq, undefined);
    this.transfer = undefined;
    this.#heldJob().begin(pause);
  }

  #heldJob(): HeldJob {
    return (this.held = new HeldJob(this.#parts, {
      record: this.record,
      peer: this.#peer,
      update: (changes) => this.#update(changes),
      take: (result) => this.#attempt(() => this.#receive(result)),
      fail: (error) => this.#fail(error),
    }));
  }

  /** A restart meanwhile asks for the result again, and fetches what is still missing. */
  #collect(
    parcel: Parcel,
    changes: Listed | undefined,
    remarks: Remarks,
    finish: () => void,
  ): void {
    const stop = (this.#collecting = new AbortController());
    const { workspaces } = this.#parts;
    const { record, silence } = this;
    this.transfer = undefined;
    // A result says that its call has run and is kept, even if no `accepted` has.
    this.#note({ type: "accepted", news: { ranMs: 0, keptMs: 0, ...record.plan.news } });
    collectChanges(
      { workspaces, record, peer: this.#peer, parcel, silence, stop },
      changes,
      remarks,
    )
      .then(finish)
      .catch((error: unknown) => {
        // The core is stopping, and its next start goes on with the job.
        if (stop.signal.aborted && !(stop.signal.reason instanceof SkapiError)) return;
        const failure = errorFrom(errorInfo(error));
        this.#collecting = this.transfer = undefined;
        silence.end();
        const isFinal = failure.code === "CANCELLED" || failure.code === "BAD_REPLY";
        if (this.held === undefined || isFinal) return this.#fail(failure);
        this.#answer = undefined;
        this.held.missed(failure);
      });
  }

  #rebuildBody(): string {
    const given = this.#check.storedInput();
    return buildFor(this.#checking, given, this.record.plan.contract?.inputSchema).body;
  }

  #attempt(step: () => void): void {
    try {
      step();
    } catch (error) {
      this.#fail(errorFrom(errorInfo(error)));
    }
  }

  #fail(error: SkapiError): void {
    // Nothing ran, so the same key may be used for a corrected or later try.
    const neverRan =
      this.record.state === "checking" || ["RATE_LIMITED", "BUSY"].includes(error.code);
    if (neverRan) freeKey(this.#parts.store, this.record);
    // A later call's refusal names its job's price, and not the card's.
    if (error.code === "PRICE_NOT_ACCEPTED" && this.record.plan.follows === undefined)
      this.#parts.cards.noteMention(this.#peer.id, this.record.skill);
    this.#finish({ ok: false, error }, undefined);
  }

  #finish(ending: Result<JsonObject, SkapiError>, output: string | undefined): void {
    this.#check.close();
    this.held?.close();
    this.#parcel?.close();
    this.transfer = undefined;
    writePayload(this.#parts.store, this.record.seq, output);
    this.#update(
      endJob(this.#parts, this.record, this.#answer, ending.ok ? undefined : ending.error),
    );
    this.#ending.resolve(ending);
  }

  #update(changes: Partial<JobRecord>): void {
    updateJob(this.#parts.store, Object.assign(this.record, changes));
    this.#announce();
  }

  #announce(): void {
    this.revision++;
    this.#change?.resolve();
    this.#change = undefined;
  }
}
