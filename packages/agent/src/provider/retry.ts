import { doubled, retry } from "@skapi/host/retry";
import { SECOND } from "@skapi/protocol/units";
import type { ModelCall } from "../model-call.ts";
import type { ModelEndpoint } from "../model-config.ts";
import { ModelFailure, modelFailure, withoutKey } from "./failure.ts";
import { noteOutage } from "./outages.ts";

const FIRST_DELAY_MS = 2 * SECOND;
const MAX_TRIES = 3;
/** A server that names a time expects to be ready then, but other calls compete for the same quota. */
const MAX_INVITED_TRIES = 8;
const LONGEST_DELAY_MS = 30 * SECOND;

/** Tries again while the fault may pass and the call's deadline allows. */
export function withRetries<Value>(
  endpoint: ModelEndpoint,
  call: ModelCall,
  request: () => PromiseLike<Value>,
): Promise<Value> {
  let faults = 0;
  function pauseAfter(error: unknown, tries: number): number {
    call.signal.throwIfAborted();
    const failure = modelFailure(error, endpoint);
    const { message: cause, kind, mayPass, retryAfterMs } = failure;
    const waits = kind === "outage" && call.binding.isPatient === true;
    const most = retryAfterMs === undefined ? MAX_TRIES : MAX_INVITED_TRIES;
    // A job may wait for hours, and its owner should know long before.
    if (waits && tries >= most)
      noteOutage(endpoint, { outage: "down", cause: withoutKey(cause, endpoint) });
    if (!mayPass || (!waits && ++faults >= most)) throw failure;
    const backOff = doubled(FIRST_DELAY_MS, tries, LONGEST_DELAY_MS);
    // A server that keeps naming no wait at all must not be asked in a tight loop.
    const delay = Math.max(retryAfterMs ?? backOff, tries > MAX_INVITED_TRIES ? backOff : 0);
    const seconds = Math.ceil(delay / SECOND);
    if (Date.now() + delay >= call.binding.deadline) {
      const late = `${cause} (the next try, in ${seconds} s, would be past the deadline)`;
      throw new ModelFailure(late, { kind });
    }
    if (retryAfterMs !== undefined && tries <= MAX_INVITED_TRIES)
      call.log(`The model's server asks for a wait of ${seconds} s.`);
    else if (waits && tries === MAX_TRIES)
      call.log(`The job waits for its model's server: ${withoutKey(cause, endpoint)}`);
    return delay;
  }
  return retry(request, { pauseAfter, signal: call.signal });
}
