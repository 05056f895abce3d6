import { hash, randomUUID } from "node:crypto";
import type { CallRequest, Job } from "@skapi/protocol/control/calls";
import { SkapiError } from "@skapi/protocol/errors";
import type { JsonObject } from "@skapi/protocol/json";
import { DAY, SECOND } from "@skapi/protocol/units";
import { VIEW_LIMITS } from "@skapi/protocol/view";
import { MAX_ORIGINS, Origins } from "@skapi/protocol/wire/envelope";
import { atMost } from "../alarm.ts";
import { iso } from "../iso.ts";
import { formatGiven, givenInput } from "./payloads.ts";
import {
  findJob,
  insertJob,
  type JobRecord,
  latestFinishedJobs,
  readPayload,
  unfinishedJobs,
} from "./job-store.ts";
import { type JobParts, RunningJob } from "./running-job.ts";

/** How long a command waits on a peer before it returns a job that is still under way. */
const MOMENT_MS = 3 * SECOND;

/** What would make a header that the owner drops unread. */
function checkHeader({ skill, version = "", origins = {}, timeoutMs = 0 }: CallRequest): void {
  const wrong = (message: string): never => {
    throw new SkapiError("USAGE", message);
  };
  if (timeoutMs > DAY) wrong("A call's deadline is at most 24 hours away.");
  if (skill.length > VIEW_LIMITS.name)
    wrong(`A skill's name has at most ${VIEW_LIMITS.name} characters.`);
  if (version.length > VIEW_LIMITS.version)
    wrong(`A version has at most ${VIEW_LIMITS.version} characters.`);
  if (!Origins.safeParse(origins).success)
    wrong(`A call has at most ${MAX_ORIGINS} origins, with short pointers.`);
}

/** This home's calls to its peers. */
export class Jobs {
  readonly #parts: JobParts;
  readonly #running = new Map<string, RunningJob>();

  constructor(parts: JobParts) {
    this.#parts = parts;
  }

  resume(): void {
    for (const record of unfinishedJobs(this.#parts.store)) this.#track(record).resume();
  }

  /** The job's id. An idempotency key that is in use gives the job that has it. */
  start(peer: string, request: CallRequest, defaultTimeoutMs: number): string {
    const { store, config } = this.#parts;
    const { skill, version, unchecked, origins, idempotencyKey: key = null } = request;
    checkHeader(request);
    const given = givenInput(request.input ?? {}, request.fields ?? [], config.limits);
    const stored = formatGiven(given);
    const digest = key && hash("sha256", JSON.stringify([peer, skill, version]) + stored);

    const earlier = key === null ? undefined : findJob(store, "key", key);
    if (earlier?.digest === digest) return earlier.id;
    if (earlier !== undefined) {
      throw new SkapiError(
        "CONFLICT",
        `That idempotency key belongs to another call: job ${earlier.id}.`,
      );
    }

    const now = Date.now();
    const job: Omit<JobRecord, "seq"> = {
      // The time first, so that new rows land at the end of the index.
      id: now.toString(36) + randomUUID().slice(-10),
      key,
      digest,
      peer,
      skill,
      state: "checking",
      plan: { version, unchecked, origins },
      created_at: now,
      deadline: now + (request.timeoutMs ?? defaultTimeoutMs),
      accepted_at: null,
      finished_at: null,
      error: null,
    };
    this.#track(insertJob(store, job, stored)).begin(given);
    return job.id;
  }

  /** Waits a moment for the check against the card, and rejects if that refused the call. */
  async checked(id: string): Promise<Job> {
    const job = this.#running.get(id);
    if (job?.record.state === "checking") await atMost(MOMENT_MS, job.changed());
    const { error, plan } = job?.record ?? {};
    if (error && plan?.requestId === undefined) throw new SkapiError(error.code, error.message);
    return this.describe(id);
  }

  async output(id: string): Promise<JsonObject> {
    const ending = await this.#running.get(id)?.ended;
    if (ending?.ok) return ending.value;
    const record = this.#find(id);
    if (record.error) throw new SkapiError(record.error.code, record.error.message);
    return JSON.parse(readPayload(this.#parts.store, record)) as JsonObject;
  }

  async watch(id: string, revision: number | undefined): Promise<Job> {
    const job = this.#running.get(id);
    if (job !== undefined && job.record.finished_at === null && job.revision === revision)
      await job.changed();
    return this.describe(id);
  }

  async cancel(id: string): Promise<Job> {
    const job = this.#running.get(id);
    if (job?.record.finished_at === null) {
      job.cancel();
      await atMost(MOMENT_MS, job.ended);
    }
    return this.describe(id);
  }

  list(): Job[] {
    const unfinished = [...this.#running.values()]
      .map(({ record }) => record)
      .filter((job) => job.finished_at === null);
    return [...unfinished, ...latestFinishedJobs(this.#parts.store)]
      .toSorted((a, b) => b.seq - a.seq)
      .map(({ id }) => this.describe(id));
  }

  describe(id: string): Job {
    const job = this.#running.get(id);
    const record = job?.record ?? this.#find(id);
    return {
      job: id,
      peer: { id: record.peer, name: this.#parts.peers.get(record.peer).name },
      skill: record.skill,
      state: record.state,
      revision: job?.revision ?? 0,
      progress: job?.progress ?? null,
      delayedBy: job?.delayedBy ?? null,
      ignored: job?.ignored ?? [],
      createdAt: iso(record.created_at),
      acceptedAt: iso(record.accepted_at),
      finishedAt: iso(record.finished_at),
      deadline: iso(record.deadline),
      ...(record.error && { error: record.error }),
    };
  }

  close(): void {
    for (const job of this.#running.values()) job.close();
  }

  #track(record: JobRecord): RunningJob {
    const job = new RunningJob(this.#parts, record);
    this.#running.set(record.id, job);
    void job.ended
      .then(() => this.#parts.store.committed())
      .then(() => this.#running.delete(record.id));
    return job;
  }

  #find(id: string): JobRecord {
    const record = findJob(this.#parts.store, "id", id);
    if (record !== undefined) return record;
    throw new SkapiError(
      "NOT_FOUND",
      `There is no job ${id}, or it is past its retention. See: skapi jobs list`,
    );
  }
}
