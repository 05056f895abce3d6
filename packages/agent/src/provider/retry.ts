import { doubled, retry } from "@skapi/host/retry";
import { SECOND } from "@skapi/protocol/units";
import type { ModelCall } from "../model-call.ts";
import type { ModelEndpoint } from "../model-config.ts";
import { ModelFailure, modelFailure } from "./failure.ts";

const FIRST_DELAY_MS = 2 * SECOND;
const MAX_TRIES = 3;
/** A server that names a time expects to be ready then, but other calls compete for the same quota. */
const MAX_INVITED_TRIES = 8;

/** Tries again while the fault may pass and the call's deadline allows. */
export function withRetries<Value>(
  endpoint: ModelEndpoint,
  call: ModelCall,
  request: () => PromiseLike<Value>,
): Promise<Value> {
  function pauseAfter(error: unknown, tries: number): number {
    call.signal.throwIfAborted();
    const failure = modelFailure(error, endpoint);
    const { message: cause, mayPass, retryAfterMs } = failure;
    const most = retryAfterMs === undefined ? MAX_TRIES : MAX_INVITED_TRIES;
    if (!mayPass || tries >= most) throw failure;
    const delay = retryAfterMs ?? doubled(FIRST_DELAY_MS, tries);
    const seconds = Math.ceil(delay / SECOND);
    if (Date.now() + delay >= call.binding.deadline)
      throw new ModelFailure(
        `${cause} (the next try, in ${seconds} s, would be past the deadline)`,
      );
    if (retryAfterMs !== undefined) call.log(`The model's server asks for a wait of ${seconds} s.`);
    return delay;
  }
  return retry(request, { pauseAfter, signal: call.signal });
}
