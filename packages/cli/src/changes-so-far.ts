import type { Control } from "@skapi/protocol/control-api";
import { errorFrom, errorInfo } from "@skapi/protocol/errors";
import type { Cli } from "./cli.ts";
import { takeChanges, type TakeFlags } from "./take-changes.ts";
import { note, say } from "./terminal.ts";
import { diffLines } from "./views/files.ts";

/** A guest's job is gone once it has failed, so what its commands brought is handed over first. */
export async function failAsGuest(
  cli: Cli,
  control: Control,
  job: string,
  flags: TakeFlags,
  error: unknown,
): Promise<never> {
  const { changes } = await control("jobs/diff", { job }).catch(() => ({ changes: [] }));
  if (changes.length === 0) throw error;
  // Half-done work is never applied unasked.
  const taken = await takeChanges(control, job, { ...flags, apply: undefined }).catch(() => {});
  if (!taken && cli.json) note(...diffLines(changes));
  else if (!taken) say(diffLines(changes));
  const info = errorInfo(error);
  const message = info.message.replaceAll(/ Nothing was charged\.| Apply them with: .*/g, "");
  throw errorFrom({ ...info, message: `${message}\nIts changes so far are given above.` });
}
