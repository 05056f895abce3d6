// The daemon's side: hands a document to a reader's process, and ends one that takes too long.

import { type ChildProcess, fork } from "node:child_process";
import { addAbortListener, once } from "node:events";
import { stat } from "node:fs/promises";
import { resolve } from "node:path";
import type { Result } from "@skapi/protocol/result";
import { SECOND } from "@skapi/protocol/units";
import pLimit, { type LimitFunction } from "p-limit";
import type { DocumentFault } from "../fault.ts";
import { documentKindOf } from "../kind.ts";
import { DOCUMENT_LIMITS } from "../limits.ts";
import type { PageSource } from "../view.ts";
import type { ReaderAnswer, ReaderOrder, ReaderTasks } from "./orders.ts";

const IDLE_MS = 30 * SECOND;
const TOO_LARGE = { ok: false, error: "too large" } as const;

const withReader = pLimit(2);
/** A call has one document in line at a time, so its slow ones cannot fill the line. */
const turns = new WeakMap<AbortSignal, LimitFunction>();
const idle = new Map<ChildProcess, NodeJS.Timeout>();

function forget(reader: ChildProcess): void {
  clearTimeout(idle.get(reader));
  idle.delete(reader);
}

function takeReader(): ChildProcess {
  const [rested] = idle.keys();
  if (rested !== undefined) {
    forget(rested);
    return rested;
  }
  const reader = fork(new URL("./warden.ts", import.meta.url), {
    env: {},
    execArgv: [],
    cwd: "/",
    serialization: "advanced",
    stdio: ["ignore", "ignore", "ignore", "ipc"],
  });
  // While it reads, the timer of its deadline keeps this process alive.
  reader.unref();
  reader.channel?.unref();
  return reader.on("exit", () => forget(reader)).on("error", () => forget(reader));
}

function retire(reader: ChildProcess): void {
  forget(reader);
  reader.kill("SIGKILL");
}

async function carryOut(order: ReaderOrder, signal: AbortSignal): Promise<ReaderAnswer["result"]> {
  signal.throwIfAborted();
  const reader = takeReader();
  const over = new AbortController();
  const end = (): void => over.abort();
  const deadline = setTimeout(end, DOCUMENT_LIMITS.timeMs);
  reader.once("exit", end);
  try {
    // If it cannot be sent, the reader has died, which its exit tells.
    reader.send(order, () => {});
    const [{ result, isSpent }] = (await once(reader, "message", {
      signal: AbortSignal.any([signal, over.signal]),
    })) as [ReaderAnswer];
    if (isSpent) retire(reader);
    else idle.set(reader, setTimeout(retire, IDLE_MS, reader).unref());
    return result;
  } catch (error) {
    retire(reader);
    signal.throwIfAborted();
    if (over.signal.aborted) return TOO_LARGE;
    throw error;
  } finally {
    clearTimeout(deadline);
    reader.off("exit", end);
  }
}

async function inTurn(order: ReaderOrder, signal: AbortSignal): Promise<ReaderAnswer["result"]> {
  const turn = turns.get(signal) ?? pLimit(1);
  turns.set(signal, turn);
  const { promise: aborted, reject } = Promise.withResolvers<never>();
  using _ = addAbortListener(signal, () => reject(signal.reason));
  return await Promise.race([turn(() => withReader(carryOut, order, signal)), aborted]);
}

export async function readPageApart(
  source: Buffer,
  asked: PageSource,
  signal: AbortSignal,
): Promise<Result<string | undefined, DocumentFault>> {
  const result = await inTurn({ task: "page", source, asked }, signal);
  return result as Result<string | undefined, DocumentFault>;
}

export async function readApart<Task extends keyof ReaderTasks>(
  task: Task,
  given: string | Buffer,
  asked: ReaderTasks[Task]["asked"],
  signal: AbortSignal = new AbortController().signal,
): Promise<Result<ReaderTasks[Task]["answer"], DocumentFault>> {
  const kind = await documentKindOf(given);
  if (kind === "no document" || kind === "damaged" || kind === "locked")
    return { ok: false, error: kind };
  const source = typeof given === "string" ? resolve(given) : given;
  const size = typeof source === "string" ? (await stat(source)).size : source.length;
  if (size > DOCUMENT_LIMITS.fileBytes) return TOO_LARGE;
  const order = { task, kind, source, asked } as ReaderOrder;
  const result = await inTurn(order, signal);
  return result as Result<ReaderTasks[Task]["answer"], DocumentFault>;
}
