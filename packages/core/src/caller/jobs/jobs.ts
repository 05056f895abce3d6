import { hash, randomUUID } from "node:crypto";
import type { CallRequest, Job, Outcome, Rejoin } from "@skapi/protocol/control/calls";
import type { WorkspaceRequest } from "@skapi/protocol/control/workspaces";
import { errorFrom, errorInfo, peerError, SkapiError } from "@skapi/protocol/errors";
import type { JsonObject } from "@skapi/protocol/json";
import { DAY, SECOND } from "@skapi/protocol/units";
import { VIEW_LIMITS } from "@skapi/protocol/view";
import { MAX_ORIGINS, Origins } from "@skapi/protocol/wire/envelope";
import { atMost } from "../../shared/alarm.ts";
import { paidFor } from "../spending/spending.ts";
import type { Parcel } from "../files/parcel.ts";
import { iso } from "../../shared/iso.ts";
import { formatGiven, givenInput } from "./payloads.ts";
import {
  commandsIn,
  findJob,
  insertJob,
  type JobRecord,
  latestFinishedJobs,
  readPayload,
  unfinishedJobs,
} from "./job-store.ts";
import { describeNews, nextDeadline } from "./job-times.ts";
import { leftRunning, withoutSession } from "./keyed-call.ts";
import {
  isResumable,
  latestCall,
  noteNextCall,
  nothingToResume,
  questionBefore,
  sequelOf,
} from "./paused-job.ts";
import { Rejoins } from "./rejoins.ts";
import { type JobParts, RunningJob } from "./running-job.ts";

/** How long a command waits on a peer before it returns a job that is still under way. */
const MOMENT_MS = 3 * SECOND;

/** What would make a header that the owner drops unread. */
function checkHeader({ skill, version = "", origins = {}, timeoutMs = 0 }: CallRequest): void {
  const wrong = (message: string): never => {
    throw new SkapiError("USAGE", message);
  };
  if (timeoutMs > DAY) wrong("A call's timeout is at most 24 hours.");
  if (skill.length > VIEW_LIMITS.name)
    wrong(`A skill's name has at most ${VIEW_LIMITS.name} characters.`);
  if (version.length > VIEW_LIMITS.version)
    wrong(`A version has at most ${VIEW_LIMITS.version} characters.`);
  if (!Origins.safeParse(origins).success)
    wrong(`A call has at most ${MAX_ORIGINS} origins, with short pointers.`);
}

/** This home's calls to its peers. */
export class Jobs {
  readonly rejoins: Rejoins;
  readonly #parts: JobParts;
  readonly #running = new Map<string, RunningJob>();

  constructor(parts: JobParts) {
    this.#parts = parts;
    this.rejoins = new Rejoins(parts.store);
    parts.workspaces.transfers.serve((sender, id, want) =>
      this.#running
        .values()
        .find((job) => job.isOffering(sender, id))
        ?.offerFor(want),
    );
  }

  resume(): void {
    const { store, workspaces } = this.#parts;
    for (const record of unfinishedJobs(store)) {
      const { files } = record.plan;
      this.#track(record, files && workspaces.packer.reopen(record.peer, files)).resume();
    }
  }

  /** The job's id. An idempotency key that is in use gives the job that has it. */
  async start(
    peer: string,
    request: CallRequest & { rejoin?: Rejoin | undefined },
    takeWithinMs: number,
  ): Promise<{ id: string } & Pick<Job, "leftOut" | "rejoined" | "suggested">> {
    const { store, config } = this.#parts;
    const { skill, version, unchecked, origins, rejoin, idempotencyKey: key = null } = request;
    checkHeader(request);
    const given = givenInput(request.input ?? {}, request.fields ?? [], config.limits);
    const stored = formatGiven(given);
    // Asking for a session leaves a call the same call.
    const later = typeof request.session === "string" ? request.session : undefined;
    const call = [
      peer,
      skill,
      version,
      ...[request.workspace, later, request.answer, request.key].filter(Boolean),
    ];
    const digest = key && hash("sha256", JSON.stringify(call) + stored);

    let earlier = this.#withKey(key, digest);
    if (earlier !== undefined) {
      const open = this.#running.get(earlier);
      open?.held?.askOnce(request.timeoutMs ?? config.limits.call_deadline);
      open?.silence.forgive();
      return { id: earlier };
    }
    const session = this.#parts.ownSessions.plan(peer, withoutSession(request));
    const { workspace } = session ?? request;
    const parcel = workspace && (await this.#pack(peer, workspace));
    const likeness =
      rejoin &&
      this.rejoins.likenessOf(rejoin, [call, session?.request, given.input, given.fields], parcel);
    const leftOut = parcel?.packed?.leftOut;
    if (parcel !== undefined || likeness) {
      // The same key may have come again while the files were read.
      using unused = new DisposableStack();
      unused.defer(() => parcel?.close());
      if ((earlier = this.#withKey(key, digest)) !== undefined) return { id: earlier };
      const twin = likeness && this.rejoins.find(likeness, rejoin, (id) => this.#isStalled(id));
      if (twin) {
        this.#running.get(twin)?.silence.forgive();
        return { id: twin, rejoined: true, ...(leftOut && { leftOut }) };
      }
      unused.move();
    }

    const follows = questionBefore(store, session?.lastJob);
    const { maxPrice, key: jobKey, hash: view, answer = follows?.answer } = request;
    const plan = {
      version,
      hash: view,
      answer,
      jobKey,
      unchecked,
      origins,
      maxPrice,
      session,
      follows,
    };
    const times = { timeoutMs: request.timeoutMs, takeWithinMs };
    const job = this.#add({ key, digest, peer, skill, plan }, times, stored, parcel);
    if (follows && session?.lastJob) noteNextCall(store, session.lastJob, job.record.id);
    if (likeness) this.rejoins.add(job.record.id, likeness, rejoin);
    job.begin(given);
    const suggested = parcel?.plan.run?.jail.suggested;
    return {
      id: job.record.id,
      ...(leftOut && { leftOut }),
      ...(suggested?.length && { suggested }),
    };
  }

  /** The id of the call that carries a job on: one that already does or has, or else a new one. */
  async carryOn(
    request: { job: string } & Pick<CallRequest, "timeoutMs" | "idempotencyKey">,
    takeWithinMs: number,
  ): Promise<string> {
    const { store, config, workspaces } = this.#parts;
    const { job: named, timeoutMs, idempotencyKey: key = null } = request;
    const digest = key && hash("sha256", `resume ${named}`);
    const repeated = this.#withKey(key, digest);
    if (repeated !== undefined) return repeated;
    const last = latestCall(store, this.#find(named));
    const {
      id,
      peer,
      skill,
      plan: { paused },
    } = last;
    checkHeader({ peer, skill, timeoutMs });
    if (paused === undefined || !isResumable(last)) {
      if (id === named && last.finished_at !== null) throw nothingToResume(last);
      return id;
    }
    const { files, session, origins, resumedAs: _, ...terms } = paused;
    const parcel = files && (await workspaces.packer.repack(peer, files, paused.soFar));
    if (latestCall(store, this.#find(named)).id !== id) {
      parcel?.close();
      return this.carryOn(request, takeWithinMs);
    }
    const given = givenInput({}, [], config.limits);
    const plan = {
      session,
      origins,
      answer: terms.answer,
      jobKey: terms.jobKey,
      follows: { ...terms, job: id },
    };
    const times = { timeoutMs, takeWithinMs };
    const job = this.#add({ key, digest, peer, skill, plan }, times, formatGiven(given), parcel);
    noteNextCall(store, id, job.record.id);
    job.begin(given);
    return job.record.id;
  }

  /** Waits a moment for the check against the card, and rejects if that refused the call. */
  async checked(id: string): Promise<Job> {
    const job = this.#running.get(id);
    if (job?.record.state === "checking") await atMost(MOMENT_MS, job.changed());
    await job?.readingHistory;
    const { error, plan } = job?.record ?? {};
    if (error && plan?.requestId === undefined) throw errorFrom(error);
    return this.describe(id);
  }

  /** Fails for a hold or a silent owner, unless a `waiter` stays for it until that aborts. */
  async outcome(id: string, waiter?: AbortSignal): Promise<Outcome> {
    const job = this.#running.get(id);
    const record = job?.record ?? this.#find(id);
    while (job && record.finished_at === null && record.state !== "held") {
      const unanswered = waiter ? undefined : job.unanswered;
      if (unanswered) throw unanswered;
      waiter?.throwIfAborted();
      await job.changed();
    }
    if (waiter && record.state === "held") await job?.held?.waitFor(job.ended, waiter);
    if (record.error) throw errorFrom(record.error);
    const ending = await job?.ended;
    const output = ending?.ok
      ? ending.value
      : (JSON.parse(readPayload(this.#parts.store, record)) as JsonObject);
    const mayHaveChanges = job === undefined || record.plan.files !== undefined;
    const changes = mayHaveChanges ? await this.#parts.workspaces.changes.list(record) : undefined;
    const charged =
      job && !(record.plan.price ?? record.plan.chargedAs)
        ? undefined
        : paidFor(this.#parts.store, record);
    return {
      job: id,
      ...record.remarks,
      ...(charged && { charged }),
      ...(changes && { changes }),
      // Last, since an agent's shell may show only the start.
      output,
    };
  }

  /** A job that has its result, or runs no more and has changes from a command. */
  succeeded(id: string): JobRecord {
    const record = this.#find(id);
    const isAtRest = record.state === "failed" || record.state === "held";
    if (record.state === "done" || (isAtRest && this.#parts.workspaces.changes.read(record)))
      return record;
    const message =
      record.error && record.state === "failed"
        ? `Job ${id} failed, so it has no changes: ${record.error.message}`
        : `Job ${id} has not finished. Wait for it with: skapi jobs wait ${id}`;
    throw new SkapiError("CONFLICT", message);
  }

  async watch(id: string, revision: number | undefined): Promise<Job> {
    const job = this.#running.get(id);
    if (job !== undefined && job.record.finished_at === null && job.revision === revision)
      await job.changed();
    return this.describe(id);
  }

  /** By the id of any of its calls. */
  async cancel(named: string, forAll = false): Promise<Job> {
    const { id } = latestCall(this.#parts.store, this.#find(named));
    const job = this.#running.get(id);
    if (job?.record.finished_at === null) {
      if (job.record.plan.jobKey === undefined || forAll) job.cancel();
      // Nothing asks for a held result once its waiters have gone.
      else if (job.held) return this.describe(id);
      else job.interrupt(leftRunning("CANCELLED", this.#parts.peers.get(job.record.peer)));
      await atMost(MOMENT_MS, job.ended);
    }
    return this.describe(id);
  }

  /** For a purge. Their owner is not told, since it has been removed. */
  dropHeld(peer: string): void {
    for (const job of this.#running.values())
      if (job.record.peer === peer) job.held?.abandon(peerError("CANCELLED", ""));
  }

  /** A held job stays, since its result is paid for once however often it is asked for. */
  interruptAll(error: SkapiError): void {
    for (const job of this.#running.values())
      if (job.held === undefined && job.record.finished_at === null) job.interrupt(error);
  }

  /** The open jobs and the latest finished ones. */
  list(): Job[] {
    return this.#openAnd(latestFinishedJobs(this.#parts.store));
  }

  open(): Job[] {
    return this.#openAnd([]);
  }

  describe(id: string): Job {
    const job = this.#running.get(id);
    const record = job?.record ?? this.#find(id);
    const unanswered = job?.unanswered;
    const error = unanswered ? errorInfo(unanswered) : record.error;
    const commands = commandsIn(record.plan) ?? record.remarks?.commands;
    const { chargedAs } = record.plan;
    const charged = chargedAs && paidFor(this.#parts.store, { ...record, id: chargedAs });
    return {
      job: id,
      peer: { id: record.peer, name: this.#parts.peers.get(record.peer).name },
      skill: record.skill,
      ...(record.finished_at === null && record.plan.jobKey && { key: record.plan.jobKey }),
      state: record.state,
      revision: job?.revision ?? 0,
      ...describeNews(record),
      ...(job && job.silence.length !== "none" && { silentSince: iso(job.silence.heardAt) }),
      delayedBy: job?.delayedBy ?? null,
      ignored: job?.ignored ?? [],
      ...(commands && { commands }),
      ...(charged && { charged }),
      ...(job?.transfer && { transfer: job.transfer }),
      ...sequelOf(this.#parts.store, record),
      createdAt: iso(record.created_at),
      acceptedAt: iso(record.accepted_at),
      finishedAt: iso(record.finished_at),
      deadline: iso(nextDeadline(record)),
      ...(error && { error }),
    };
  }

  async close(): Promise<void> {
    await Promise.all(this.#running.values().map((job) => job.close()));
  }

  #openAnd(finished: JobRecord[]): Job[] {
    const unfinished = [...this.#running.values()]
      .map(({ record }) => record)
      .filter((job) => job.finished_at === null);
    return [...unfinished, ...finished]
      .toSorted((a, b) => b.seq - a.seq)
      .map(({ id }) => this.describe(id));
  }

  #isStalled(id: string): boolean {
    const job = this.#running.get(id);
    return (job?.held ?? job?.unanswered) !== undefined;
  }

  #withKey(key: string | null, digest: string | null): string | undefined {
    const earlier = key === null ? undefined : findJob(this.#parts.store, "key", key);
    if (earlier === undefined || earlier.digest === digest) return earlier?.id;
    const message = `That idempotency key belongs to another call: job ${earlier.id}.`;
    throw new SkapiError("CONFLICT", message);
  }

  #pack(peer: string, workspace: WorkspaceRequest): Promise<Parcel> {
    const { job, run: _, ...files } = workspace;
    if (job !== undefined && Object.values(files).some((given) => given !== undefined))
      throw new SkapiError("USAGE", "A workspace is either a job's, or a folder and files.");
    const earlier = job === undefined ? undefined : this.succeeded(job);
    return this.#parts.workspaces.packer.pack(peer, workspace, earlier);
  }

  #add(
    call: Pick<JobRecord, "key" | "digest" | "peer" | "skill" | "plan">,
    { timeoutMs, takeWithinMs }: { timeoutMs: number | undefined; takeWithinMs: number },
    stored: string,
    parcel: Parcel | undefined,
  ): RunningJob {
    const now = Date.now();
    const job: Omit<JobRecord, "seq"> = {
      ...call,
      // The time first, so that new rows land at the end of the index.
      id: now.toString(36) + randomUUID().slice(-10),
      state: "checking",
      plan: {
        ...call.plan,
        files: parcel?.plan,
        takeWithinMs: timeoutMs === undefined ? takeWithinMs : undefined,
      },
      created_at: now,
      deadline: now + (timeoutMs ?? takeWithinMs),
      accepted_at: null,
      finished_at: null,
      error: null,
      remarks: null,
    };
    return this.#track(insertJob(this.#parts.store, job, stored), parcel);
  }

  #track(record: JobRecord, parcel: Parcel | undefined): RunningJob {
    const job = new RunningJob(this.#parts, record, parcel);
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
