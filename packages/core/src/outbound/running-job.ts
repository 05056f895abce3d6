import type { Config } from "@skapi/host/home/config-schema";
import { type Job, hasNewSchema } from "@skapi/protocol/control/calls";
import { errorInfo, peerError, SkapiError } from "@skapi/protocol/errors";
import type { JsonObject } from "@skapi/protocol/json";
import type { Result } from "@skapi/protocol/result";
import { PROTOCOL_VERSION } from "@skapi/protocol/wire/envelope";
import { alarm } from "../alarm.ts";
import { shellWord } from "@skapi/protocol/shell";
import type { Audit } from "../records/audit.ts";
import type { Store } from "../store/store.ts";
import type { Peer, Peers } from "../trust/peers.ts";
import { type CachedCard, type Cards, present } from "./cards.ts";
import {
  build,
  type Built,
  type Contract,
  describeFields,
  type GivenInput,
  missesNewSchema,
  parseGiven,
  readOutput,
  viewFor,
} from "./payloads.ts";
import type { Answer, Ask, Exchange, Update } from "./exchange.ts";
import { newRequestId, requestIdFor, type Exchanges } from "./exchanges.ts";
import { freeKey, type JobRecord, readPayload, updateJob, writePayload } from "./job-store.ts";

export interface JobParts {
  store: Store;
  config: Pick<Config, "limits">;
  audit: Pick<Audit, "record">;
  peers: Pick<Peers, "get">;
  cards: Pick<Cards, "cached" | "refreshOnce" | "dropSkill">;
  exchanges: Pick<Exchanges, "open">;
}

/** One call to a peer, from the check against its card to its one outcome. */
export class RunningJob {
  readonly record: JobRecord;
  /** Starts at the time, so that a watcher from before a restart sees a change. */
  revision = Date.now();
  progress: Job["progress"] = null;
  delayedBy: Job["delayedBy"] = null;
  ignored: string[] = [];
  readonly #parts: JobParts;
  readonly #peer: Peer;
  readonly #ending = Promise.withResolvers<Result<JsonObject, SkapiError>>();
  #change: PromiseWithResolvers<void> | undefined;
  #exchange: Exchange | undefined;
  #stopAlarm: (() => void) | undefined;

  constructor(parts: JobParts, record: JobRecord) {
    this.#parts = parts;
    this.record = record;
    this.#peer = parts.peers.get(record.peer);
  }

  get ended(): Promise<Result<JsonObject, SkapiError>> {
    return this.#ending.promise;
  }

  changed(): Promise<void> {
    return (this.#change ??= Promise.withResolvers()).promise;
  }

  /** Checks the call against the cached card, and against a fresh one before it says no. */
  begin(given: GivenInput): void {
    const { skill, plan } = this.record;
    const card = this.#parts.cards.cached(this.#peer.id);
    if (plan.unchecked) {
      const schema = card?.views.find(({ name }) => name === skill)?.inputSchema;
      return this.#attempt(() => this.#sendAsGiven(given, schema));
    }
    try {
      if (card !== undefined) return this.#sendChecked(given, card);
    } catch (error) {
      if (!(error instanceof SkapiError)) throw error;
    }
    void this.#refreshAndSend();
  }

  resume(): void {
    const { state } = this.record;
    if (state !== "sending" && state !== "accepted" && state !== "cancelling")
      return this.begin(this.#given());
    this.#attempt(() => this.#open(this.#rebuildBody(), state));
  }

  cancel(): void {
    if (this.#exchange === undefined) return this.#fail(peerError("CANCELLED", ""));
    this.#update({ state: "cancelling" });
    this.#exchange.cancel();
  }

  close(): void {
    this.#stopAlarm?.();
  }

  async #refreshAndSend(): Promise<void> {
    const { record } = this;
    this.#stopAlarm = alarm(record.deadline, () => {
      const message = `${this.#peer.name} did not send its card by the deadline, so the call was not sent. It may be offline.`;
      this.#fail(new SkapiError("NO_ANSWER", message));
    });
    while (record.state === "checking" && Date.now() < record.deadline) {
      const card = await this.#parts.cards
        .refreshOnce(this.#peer, record.deadline - Date.now())
        .catch(errorInfo);
      if (record.state !== "checking") return;
      if ("views" in card) return this.#attempt(() => this.#sendChecked(this.#given(), card));
      if (card.code === "FORBIDDEN")
        return this.#attempt(() => this.#sendAsGiven(this.#given(), undefined));
      // A refresh that was shared may have had less time than this job has.
      if (card.code !== "NO_ANSWER" && card.code !== "RATE_LIMITED")
        return this.#fail(new SkapiError(card.code, card.message));
    }
  }

  #sendChecked(given: GivenInput, card: CachedCard): void {
    const view = viewFor(card, this.#peer, this.record.skill, this.record.plan.version);
    const contract = {
      hash: view.hash,
      inputSchema: view.inputSchema,
      outputSchema: view.outputSchema,
    };
    let built: Built;
    try {
      built = this.#build(given, view.inputSchema, true);
    } catch (error) {
      // The cause would quote the schema, to a model perhaps.
      const unseen =
        errorInfo(error).code === "INVALID_INPUT" && hasNewSchema(present(card).changes, view.name);
      throw unseen ? missesNewSchema(this.#peer) : error;
    }
    this.#send(built, contract);
  }

  #sendAsGiven(given: GivenInput, schema: JsonObject | undefined): void {
    const built = this.#build(given, schema, false);
    // The fields have their types now, and a restart would not know the schema that gave them.
    if (given.fields.length > 0)
      writePayload(this.#parts.store, this.record.seq, `${built.body}\n[]`);
    this.#send(built, undefined);
  }

  #send({ input, body, ignored }: Built, contract: Contract | undefined): void {
    const { key, digest, plan, peer, skill } = this.record;
    const call = `${digest} ${plan.rebuilt ? contract?.hash : ""}`;
    const requestId = key === null ? newRequestId() : requestIdFor(key, call);
    this.ignored = ignored;
    this.#stopAlarm?.();
    this.#update({ state: "sending", plan: { ...plan, requestId, contract } });
    this.#parts.audit.record({ event: "sent", peer, skill, fields: describeFields(input) });
    this.#open(body, undefined);
  }

  #open(body: string, resumed: Ask["resumed"]): void {
    const { peer: to, skill, deadline, plan } = this.record;
    const { requestId: id = "", contract, version, origins } = plan;
    this.#exchange = this.#parts.exchanges.open(
      {
        to,
        header: {
          skapi: PROTOCOL_VERSION,
          type: "call",
          id,
          deadline,
          skill,
          hash: contract?.hash,
          version,
          origins,
        },
        body,
        rebuildBody: () => this.#rebuildBody(),
        giveUpAt: deadline,
        resumed,
        onUpdate: (update) => this.#note(update),
      },
      (answer) => this.#attempt(() => this.#receive(answer)),
    );
  }

  #note(update: Update): void {
    const { state, accepted_at: acceptedAt } = this.record;
    this.delayedBy = update.type === "postponed" ? update.code : null;
    if (update.type === "accepted") this.progress = update.progress ?? this.progress;
    if (update.type === "postponed" || acceptedAt !== null) return this.#announce();
    this.#update({ state: state === "sending" ? "accepted" : state, accepted_at: Date.now() });
  }

  #receive(answer: Answer): void {
    const { state, plan, skill } = this.record;
    const name = shellWord(this.#peer.name);
    this.#exchange = undefined;
    if (answer === undefined) {
      const { code, message } = peerError("OUTCOME_UNKNOWN", name);
      throw new SkapiError(
        code,
        this.delayedBy ? `${message} (Its last word was ${this.delayedBy}.)` : message,
      );
    }
    if (answer.type === "result") {
      const { output, text } = readOutput(
        answer,
        plan.contract,
        this.#peer,
        this.#parts.config.limits,
      );
      return this.#finish({ ok: true, value: output }, text);
    }
    if (answer.code === "STALE_CARD" && state !== "cancelling" && !plan.rebuilt) {
      this.#update({ state: "checking", accepted_at: null, plan: { ...plan, rebuilt: true } });
      return void this.#refreshAndSend();
    }
    if (answer.code === "UNKNOWN_SKILL") this.#parts.cards.dropSkill(this.#peer.id, skill);
    throw peerError(answer.code, name);
  }

  #given(): GivenInput {
    return parseGiven(readPayload(this.#parts.store, this.record));
  }

  #rebuildBody(): string {
    return this.#build(this.#given(), this.record.plan.contract?.inputSchema, true).body;
  }

  #build(given: GivenInput, schema: JsonObject | undefined, strict: boolean): Built {
    return build(given, { peer: this.#peer, schema, strict }, this.#parts.config.limits);
  }

  #attempt(step: () => void): void {
    try {
      step();
    } catch (error) {
      const { code, message } = errorInfo(error);
      this.#fail(new SkapiError(code, message));
    }
  }

  #fail(error: SkapiError): void {
    // Nothing ran, so the same key may be used for a corrected or later try.
    if (this.record.state === "checking") freeKey(this.#parts.store, this.record);
    this.#finish({ ok: false, error }, undefined);
  }

  #finish(ending: Result<JsonObject, SkapiError>, output: string | undefined): void {
    this.#stopAlarm?.();
    writePayload(this.#parts.store, this.record.seq, output);
    const error = ending.ok ? null : errorInfo(ending.error);
    this.#update({ state: ending.ok ? "done" : "failed", finished_at: Date.now(), error });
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
