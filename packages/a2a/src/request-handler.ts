// A2A's methods. The SDK's own handler would stop following a job when its client leaves, and make
// a second task of a repeated message.

import {
  A2A_PROTOCOL_VERSION,
  type AgentCard,
  type CancelTaskRequest,
  type GetTaskRequest,
  type ListTasksRequest,
  type ListTasksResponse,
  type SendMessageRequest,
  type StreamResponse,
  type SubscribeToTaskRequest,
  Task,
  TaskState,
  TaskStatus,
} from "@a2a-js/sdk";
import { PushNotificationNotSupportedError, UnsupportedOperationError } from "@a2a-js/sdk/errors";
import { type A2ARequestHandler, InMemoryTaskStore, ServerCallContext } from "@a2a-js/sdk/server";
import { SkapiError } from "@skapi/protocol/errors";
import { SECOND } from "@skapi/protocol/units";
import { streamedPieces } from "./artifacts.ts";
import { readMessage } from "./message-input.ts";
import { withA2aErrors } from "./rpc-errors.ts";
import type { StatusJson } from "./task-records.ts";
import type { TaskNow, Tasks } from "./tasks.ts";

const LARGEST_PAGE = 100;
/** Before 1.0 a message did not wait by default. A2A's test kit names no version, and counts on that. */
const UNVERSIONED_WAIT_MS = 3 * SECOND;

function checkHistoryLength(historyLength = 0): void {
  if (!(historyLength >= 0)) throw new SkapiError("USAGE", "historyLength must be 0 or more.");
}

function isIsoTime(text: string): boolean {
  return /^\d{4}-\d\d-\d\dT/.test(text) && !Number.isNaN(Date.parse(text));
}

function bareTask({ record, status, job }: TaskNow, historyLength = Infinity): Task {
  const { id, contextId, skill, history } = record;
  const shown = historyLength === 0 ? [] : history.slice(-historyLength);
  const metadata = { skill, job: job.job };
  return Task.fromJSON({ id, contextId, status, history: shown, metadata });
}

function statusEvent({ record }: TaskNow, status: StatusJson): StreamResponse {
  const { id: taskId, contextId } = record;
  const value = { taskId, contextId, status: TaskStatus.fromJSON(status), metadata: undefined };
  return { payload: { $case: "statusUpdate", value } };
}

function refusePush(): Promise<never> {
  return Promise.reject(new PushNotificationNotSupportedError());
}

/** Answers one request. A client that leaves, which `gone` says, leaves its job running. */
export class GatewayHandler implements A2ARequestHandler {
  readonly #tasks: Tasks;
  readonly #gone: AbortSignal;
  readonly getAgentCard: () => Promise<AgentCard>;
  readonly getAuthenticatedExtendedAgentCard: () => Promise<AgentCard>;
  readonly createTaskPushNotificationConfig = refusePush;
  readonly getTaskPushNotificationConfig = refusePush;
  readonly listTaskPushNotificationConfigs = refusePush;
  readonly deleteTaskPushNotificationConfig = refusePush;

  constructor(tasks: Tasks, card: () => Promise<AgentCard>, gone: AbortSignal) {
    this.#tasks = tasks;
    this.#gone = gone;
    this.getAgentCard = this.getAuthenticatedExtendedAgentCard = card;
  }

  readonly sendMessage = withA2aErrors(
    async (request: SendMessageRequest, { requestedVersion }: ServerCallContext): Promise<Task> => {
      const { returnImmediately, historyLength } = request.configuration ?? {};
      const first = await this.#take(request);
      if (returnImmediately) return this.#whole(first, historyLength);
      const isUnversioned = requestedVersion !== A2A_PROTOCOL_VERSION && !request.configuration;
      const patience = isUnversioned ? [AbortSignal.timeout(UNVERSIONED_WAIT_MS)] : [];
      const over = AbortSignal.any([this.#gone, ...patience]);
      await Array.fromAsync(this.#tasks.changes(first, over), () => undefined).catch(
        (error: unknown) => {
          if (!patience[0]?.aborted) throw error;
        },
      );
      return this.#whole(await this.#tasks.now(first.record.id), historyLength);
    },
  );

  async *sendMessageStream(request: SendMessageRequest): AsyncGenerator<StreamResponse, void> {
    yield* this.#stream(await this.#take(request), request.configuration?.historyLength);
  }

  async *resubscribe({ id }: SubscribeToTaskRequest): AsyncGenerator<StreamResponse, void> {
    const first = await this.#tasks.now(id);
    if (first.record.status && !first.record.awaits)
      throw new UnsupportedOperationError("That task has ended. GetTask has its result.");
    yield* this.#stream(first, undefined);
  }

  readonly getTask = withA2aErrors(async ({ id, historyLength }: GetTaskRequest): Promise<Task> => {
    checkHistoryLength(historyLength);
    const now = await this.#tasks.now(id);
    this.#tasks.collect(now);
    return this.#whole(now, historyLength);
  });

  readonly cancelTask = withA2aErrors(async ({ id }: CancelTaskRequest): Promise<Task> => {
    return this.#whole(await this.#tasks.cancel(id), undefined);
  });

  readonly listTasks = withA2aErrors(
    async (request: ListTasksRequest): Promise<ListTasksResponse> => {
      const { pageSize = 1, status, statusTimestampAfter, historyLength } = request;
      checkHistoryLength(historyLength);
      if (!(pageSize >= 1 && pageSize <= LARGEST_PAGE))
        throw new SkapiError("USAGE", `pageSize must be from 1 to ${LARGEST_PAGE}.`);
      if (status === TaskState.UNRECOGNIZED)
        throw new SkapiError("USAGE", "There is no such status.");
      if (statusTimestampAfter && !isIsoTime(statusTimestampAfter))
        throw new SkapiError("USAGE", "statusTimestampAfter must be a time in ISO 8601.");
      const [store, anyone] = [new InMemoryTaskStore(), new ServerCallContext()];
      for (const now of await this.#tasks.list(request.contextId))
        await store.save(bareTask(now, historyLength), anyone);
      const page = await store.list(request, anyone);
      for (const task of request.includeArtifacts ? page.tasks : [])
        task.artifacts = await this.#tasks.artifacts(await this.#tasks.now(task.id));
      return { ...page, pageSize: page.tasks.length };
    },
  );

  async #take(request: SendMessageRequest): Promise<TaskNow> {
    if (request.configuration?.taskPushNotificationConfig) await refusePush();
    checkHistoryLength(request.configuration?.historyLength);
    return this.#tasks.now(await this.#tasks.take(readMessage(request)));
  }

  async #whole(now: TaskNow, historyLength: number | undefined): Promise<Task> {
    return { ...bareTask(now, historyLength), artifacts: await this.#tasks.artifacts(now) };
  }

  async *#stream(first: TaskNow, historyLength?: number): AsyncGenerator<StreamResponse, void> {
    const { id: taskId, contextId } = first.record;
    // A client stops at the first status that is at rest, so that comes after the artifacts.
    const { timestamp } = first.status;
    const status: StatusJson = first.record.status
      ? { state: "TASK_STATE_WORKING", timestamp }
      : first.status;
    yield { payload: { $case: "task", value: bareTask({ ...first, status }, historyLength) } };
    for await (const change of this.#tasks.changes(first, this.#gone))
      yield statusEvent(first, change);

    const last = await this.#tasks.now(taskId);
    for (const artifact of await this.#tasks.artifacts(last)) {
      const pieces = artifact.parts.flatMap((part) => [...streamedPieces(part)]);
      for (const [at, piece] of pieces.entries()) {
        const value = {
          taskId,
          contextId,
          artifact: { ...artifact, parts: [piece] },
          append: at > 0,
          lastChunk: at === pieces.length - 1,
          metadata: undefined,
        };
        yield { payload: { $case: "artifactUpdate", value } };
      }
    }
    yield statusEvent(last, last.status);
  }
}
