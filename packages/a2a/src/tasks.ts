// A task is a job and its pauses. Its state is asked of the daemon, so a gateway can end at any time.

import { Readable } from "node:stream";
import type { Artifact } from "@a2a-js/sdk";
import {
  TaskNotCancelableError,
  TaskNotFoundError,
  UnsupportedOperationError,
} from "@a2a-js/sdk/errors";
import { throughRestart, waitForJob } from "@skapi/client/jobs";
import type { Job } from "@skapi/protocol/control/calls";
import { errorInfo, SkapiError } from "@skapi/protocol/errors";
import { MINUTE } from "@skapi/protocol/units";
import pLimit from "p-limit";
import { Artifacts } from "./artifacts.ts";
import type { SentMessage } from "./message-input.ts";
import { callFor, type GatewayParts } from "./task-calls.ts";
import type { StatusJson, TaskRecord } from "./task-records.ts";
import { cancelledAtRest, failedStatus, openStatus, outcomeStatus } from "./task-status.ts";

/** A task at one moment. It is at rest if its record has a status. */
export interface TaskNow {
  record: TaskRecord;
  status: StatusJson;
  job: Job;
}

export class Tasks {
  readonly #parts: GatewayParts;
  readonly #artifacts: Artifacts;
  /** A message and its repeat may come together. */
  readonly #inTurn = pLimit(1);
  readonly #collecting = new Map<string, AbortController>();

  constructor(parts: GatewayParts) {
    this.#parts = parts;
    this.#artifacts = new Artifacts(parts.control);
  }

  /** The id of the task that has taken the message, now or earlier. */
  take(sent: SentMessage): Promise<string> {
    return this.#inTurn(async () => {
      const { records } = this.#parts;
      const repeated = records.all().find(({ messages }) => messages.includes(sent.digest));
      if (repeated !== undefined) return repeated.id;
      const { taskId, contextId } = sent.message;
      const named = taskId ? (await this.now(taskId)).record : undefined;
      if (named && contextId && contextId !== named.contextId)
        throw new SkapiError("USAGE", "That task belongs to another context.");
      if (named && !named.awaits) {
        throw new UnsupportedOperationError(
          named.status
            ? "That task has ended. To follow it up, send its contextId without its taskId."
            : "That task is still at work, and takes no message until it asks for one.",
        );
      }
      const context = named || !contextId ? [] : await this.list(contextId);
      const earlier = context.map(({ record }) => record);
      return (await callFor(this.#parts, sent, named, earlier)).id;
    });
  }

  async now(id: string): Promise<TaskNow> {
    const { control, records } = this.#parts;
    if (id === "") throw new SkapiError("USAGE", "Give the id of a task.");
    const record = records.get(id);
    const job = record && (await this.#jobOf(record));
    if (!record || !job) throw new TaskNotFoundError(`There is no task ${id}, or no longer.`);
    if (record.status) return { record, job, status: record.status };
    if (job.finishedAt === null) return { record, job, status: openStatus(record, job) };

    const outcome =
      job.state === "done"
        ? await throughRestart(() => control("jobs/wait", { job: job.job }))
        : undefined;
    const end = outcome ? outcomeStatus(record, job, outcome) : failedStatus(record, job);
    const session = job.error?.code === "NO_SESSION" ? undefined : (outcome ?? record).session;
    // Another request may have come here first, and a message may have followed.
    if (records.get(id) === record) records.save({ ...record, ...end, session });
    return this.now(id);
  }

  /** The latest first. A task whose job the daemon has forgotten is deleted, with its files. */
  async list(contextId = ""): Promise<TaskNow[]> {
    const found: TaskNow[] = [];
    for (const { id, contextId: its } of this.#parts.records.all()) {
      if (contextId !== "" && its !== contextId) continue;
      try {
        found.push(await this.now(id));
      } catch (error) {
        if (!(error instanceof TaskNotFoundError)) throw error;
      }
    }
    return found;
  }

  /** Each change until the task is at rest. A held result is asked for, and paid, only meanwhile. */
  async *changes({ record, job }: TaskNow, signal: AbortSignal): AsyncGenerator<StatusJson> {
    const news = new Readable({ objectMode: true, read() {} });
    let isOver = false;
    function onChange(latest: Job): void {
      if (!isOver && latest !== job && latest.finishedAt === null) news.push(latest);
    }
    const failure = waitForJob(this.#parts.control, job, { signal, patient: true, onChange })
      .then(
        () => undefined,
        (error: unknown) => error,
      )
      .finally(() => {
        isOver = true;
        news.push(null);
      });
    for await (const latest of news) yield openStatus(record, latest as Job);
    signal.throwIfAborted();
    // A job's own failure is its task's status. This is one that leaves the job open.
    if ((await this.#jobOf(record))?.finishedAt === null) throw await failure;
  }

  /** A client that polls for a held result wants it as much as one that waits. */
  collect({ job: { job, state } }: TaskNow): void {
    if (state !== "held" || this.#collecting.has(job)) return;
    const wanted = new AbortController();
    this.#collecting.set(job, wanted);
    setTimeout(() => wanted.abort(), MINUTE).unref();
    const over = (): boolean => this.#collecting.delete(job);
    this.#parts.control("jobs/wait", { job }, wanted.signal).then(over, over);
  }

  close(): void {
    for (const wanted of this.#collecting.values()) wanted.abort();
  }

  artifacts({ job }: TaskNow): Promise<Artifact[]> {
    return throughRestart(() => this.#artifacts.of(job));
  }

  /** The task may still be open afterwards, until its owner has heard. */
  cancel(id: string): Promise<TaskNow> {
    const { control, records } = this.#parts;
    return this.#inTurn(async () => {
      const before = await this.now(id);
      if (!before.record.status)
        await throughRestart(() => control("jobs/cancel", { job: before.job.job }));
      const { record, job } = await this.now(id);
      if (record.awaits) {
        // Its question would otherwise take the session's next turn for the answer.
        const session = record.awaits === "answer" ? undefined : record.session;
        records.save({ ...record, ...cancelledAtRest(record, job), session });
        if (record.session !== undefined && session === undefined)
          await control("sessions/end", { session: record.session }).catch(() => {});
      }
      const after = await this.now(id);
      if (after.record.status && after.status.state !== "TASK_STATE_CANCELED")
        throw new TaskNotCancelableError("That task has already ended.");
      return after;
    });
  }

  async #jobOf(record: TaskRecord): Promise<Job | undefined> {
    const { control, records } = this.#parts;
    try {
      return await throughRestart(() => control("jobs/watch", { job: record.job }));
    } catch (error) {
      if (errorInfo(error).code !== "NOT_FOUND") throw error;
      records.remove(record);
      return undefined;
    }
  }
}
