import type { Control } from "@skapi/protocol/control-api";
import { MINUTE } from "@skapi/protocol/units";

/** Calls the owner's `echo`, checks the answer, and gives the milliseconds that it took. */
export async function timedEcho(control: Control, request: string): Promise<number> {
  const began = performance.now();
  const call = { peer: "owner", skill: "echo", input: { request }, timeoutMs: 30 * MINUTE };
  const { output } = await control("call", call);
  if (output["result"] !== request) throw new Error("An answer differs from its request.");
  return Math.round(performance.now() - began);
}
