import type { Home } from "@skapi/host/home/home";
import { daemonDown, post, postJson } from "@skapi/host/loopback/client";
import type { BatchAnswer } from "@skapi/protocol/control/calls";
import { errorFrom } from "@skapi/protocol/errors";
import { formatExactly } from "@skapi/protocol/json-text";
import { KIB } from "@skapi/protocol/units";

const BATCH_LENGTH = 256 * KIB;

interface Waiting extends PromiseWithResolvers<unknown> {
  body: string;
}

interface Batch {
  calls: Waiting[];
  length: number;
  signal: AbortSignal | undefined;
}

function answerOne(calls: Waiting[], line: string): void {
  const { index, ...answer } = JSON.parse(line) as BatchAnswer;
  if ("error" in answer) calls[index]?.reject(errorFrom(answer.error));
  else calls[index]?.resolve(answer);
}

async function send(home: Home, { calls, signal }: Batch): Promise<void> {
  const [first, second] = calls;
  if (second === undefined)
    return first?.resolve(postJson(home, "core", { name: "call", body: first.body, signal }));

  let unfinished = "";
  let answered = 0;
  function onText(text: string): void {
    const [rest = "", ...lines] = text.split("\n");
    unfinished += rest;
    for (const next of lines) {
      answerOne(calls, unfinished);
      answered++;
      unfinished = next;
    }
  }
  try {
    const body = `{"calls":[${calls.map((call) => call.body).join(",")}]}`;
    await post(home, "core", { name: "call-batch", body, signal, onText });
    if (answered < calls.length) throw daemonDown(home);
  } catch (error) {
    for (const call of calls) call.reject(error);
  }
}

/**
 * Calls that are made in one tick reach the core together, and each is answered when it ends. So they
 * also share a commit and an XMTP message, which costs far more than a call does.
 */
export function callBatches(
  home: Home,
): (request: unknown, signal?: AbortSignal) => Promise<unknown> {
  let open: Batch | undefined;

  function begin(signal: AbortSignal | undefined): Batch {
    const batch: Batch = { calls: [], length: 0, signal };
    process.nextTick(() => {
      if (open === batch) open = undefined;
      void send(home, batch);
    });
    return batch;
  }

  return async (request, signal) => {
    const call = { ...Promise.withResolvers<unknown>(), body: formatExactly(request) };
    if (
      open === undefined ||
      open.signal !== signal ||
      open.length + call.body.length > BATCH_LENGTH
    )
      open = begin(signal);
    open.calls.push(call);
    open.length += call.body.length;
    return call.promise;
  };
}
