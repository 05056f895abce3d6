import { errorInfo, SkapiError } from "@skapi/protocol/errors";
import type { JsonObject } from "@skapi/protocol/json";
import { alarm } from "../../shared/alarm.ts";
import type { Store } from "../../shared/store/store.ts";
import type { Cards } from "../cards/cards.ts";
import type { Exchanges } from "../exchanges/exchanges.ts";
import {
  asGiven,
  checkedByCard,
  checkedByJob,
  type CheckedCall,
  type Checking,
  isLaterTurn,
  offersFiles,
} from "./checked-call.ts";
import { type JobRecord, readPayload, writePayload } from "./job-store.ts";
import { askAfterKey, isOpenOnlyByKey } from "./keyed-call.ts";
import { type GivenInput, parseGiven } from "./payloads.ts";

export interface CheckParts {
  store: Store;
  exchanges: Pick<Exchanges, "ask">;
  cards: Pick<Cards, "cached" | "refreshOnce">;
}

interface CheckedJob extends Checking {
  update(changes: Partial<JobRecord>): void;
  send(checked: CheckedCall): void;
  /** Fails the job with what `step` throws. */
  attempt(step: () => void): void;
  fail(error: SkapiError): void;
}

/** A call before it is sent. It is checked against the cached card, and a fresh one before it fails. */
export class CallCheck {
  readonly #parts: CheckParts;
  readonly #job: CheckedJob;
  #stopAlarm: (() => void) | undefined;

  constructor(parts: CheckParts, job: CheckedJob) {
    this.#parts = parts;
    this.#job = job;
  }

  begin(given = this.storedInput()): void {
    const job = this.#job;
    const { record, peer } = job;
    const { skill, plan } = record;
    if (plan.jobKey && plan.keyIsTaken === undefined && !plan.follows)
      return void askAfterKey(this.#parts.exchanges, peer, record).then((asked) => {
        if (record.state !== "checking") return;
        if (!asked.ok) return job.fail(asked.error);
        job.update({ plan: { ...plan, keyIsTaken: asked.value } });
        job.attempt(() => this.begin(given));
      });
    const card = this.#parts.cards.cached(peer.id);
    if (plan.unchecked && !offersFiles(plan) && !isLaterTurn(plan)) {
      const schema = card?.views.find(({ name }) => name === skill)?.inputSchema;
      return job.attempt(() => this.#sendAsGiven(given, schema));
    }
    try {
      const checked = checkedByJob(job, given) ?? (card && checkedByCard(job, given, card));
      // Its price is its job's, which a fresh card would not change.
      if (checked && plan.follows) return job.attempt(() => job.send(checked));
      if (checked) return job.send(checked);
    } catch (error) {
      if (!(error instanceof SkapiError)) throw error;
    }
    void this.withFreshCard();
  }

  async withFreshCard(): Promise<void> {
    const job = this.#job;
    const { record, peer } = job;
    this.#stopAlarm = alarm(record.deadline, () => {
      const message = `${peer.name} did not send its card by the deadline, so the call was not sent. It may be offline.`;
      job.fail(new SkapiError("NO_ANSWER", message));
    });
    while (record.state === "checking" && Date.now() < record.deadline) {
      const card = await this.#parts.cards
        .refreshOnce(peer, record.deadline - Date.now())
        .catch(errorInfo);
      if (record.state !== "checking") return;
      if ("views" in card && !isOpenOnlyByKey(record, card))
        return job.attempt(() => job.send(checkedByCard(job, this.storedInput(), card)));
      if ("views" in card || card.code === "FORBIDDEN")
        return job.attempt(() => this.#sendAsGiven(this.storedInput(), undefined));
      // A refresh that was shared may have had less time than this job has.
      if (card.code !== "NO_ANSWER" && card.code !== "RATE_LIMITED")
        return job.fail(new SkapiError(card.code, card.message));
    }
  }

  storedInput(): GivenInput {
    return parseGiven(readPayload(this.#parts.store, this.#job.record));
  }

  close(): void {
    this.#stopAlarm?.();
  }

  #sendAsGiven(given: GivenInput, schema: JsonObject | undefined): void {
    const built = asGiven(this.#job, given, schema);
    // The fields have their types now, and a restart would not know the schema that gave them.
    if (given.fields.length > 0)
      writePayload(this.#parts.store, this.#job.record.seq, `${built.body}\n[]`);
    this.#job.send(built);
  }
}
