import { setTimeout } from "node:timers/promises";
import { SECOND } from "@skapi/protocol/units";
import type { ModelCall } from "../model-call.ts";
import type { ModelEndpoint } from "../model-config.ts";
import { ModelFailure, modelFailure } from "./failure.ts";

const FIRST_DELAY_MS = 2 * SECOND;
const MAX_TRIES = 3;
/** A server that names a time expects to be ready then, but other calls compete for the same quota. */
const MAX_INVITED_TRIES = 8;

/** Tries again while the fault may pass and the call's deadline allows. */
export async function withRetries<Value>(
  endpoint: ModelEndpoint,
  call: ModelCall,
  request: () => PromiseLike<Value>,
): Promise<Value> {
  for (let tries = 1; ; tries += 1) {
    try {
      return await request();
    } catch (error) {
      call.signal.throwIfAborted();
      const failure = modelFailure(error, endpoint);
      const { message: cause, mayPass, retryAfterMs } = failure;
      const most = retryAfterMs === undefined ? MAX_TRIES : MAX_INVITED_TRIES;
      if (!mayPass || tries >= most) throw failure;
      const delay = retryAfterMs ?? FIRST_DELAY_MS * 2 ** (tries - 1);
      const seconds = Math.ceil(delay / SECOND);
      if (Date.now() + delay >= call.binding.deadline)
        throw new ModelFailure(
          `${cause} (the next try, in ${seconds} s, would be past the deadline)`,
        );
      if (retryAfterMs !== undefined)
        call.log(`The model's server asks for a wait of ${seconds} s.`);
      await setTimeout(delay, undefined, { signal: call.signal });
    }
  }
}
