import { errnoOf } from "@skapi/host/files";
import { messageOf } from "@skapi/protocol/errors";
import type { Result } from "@skapi/protocol/result";
import type { Guest, Hosted, Hosting } from "../files/hosting.ts";
import type { ActiveCall, StopReason } from "./call-queue.ts";
import type { Refusal } from "./replies.ts";

export interface FilesParts {
  workspaces: { hosting: Pick<Hosting, "isFull" | "receive" | "empty"> };
}

export function guestOf({ head: { sender, header }, peer, stop }: ActiveCall): Guest {
  const { id, skill = "", workspace: offer = {} } = header;
  return { peer, sender, id, skill, offer, signal: stop.signal };
}

export function isDiskFull(error: unknown): boolean {
  return ["ENOSPC", "EDQUOT", "EFBIG"].includes(errnoOf(error) ?? "");
}

/** The files that an admitted call offers, laid out. Undefined if it offers none. */
export async function receiveFiles(
  { workspaces }: FilesParts,
  call: ActiveCall,
): Promise<Result<Hosted | undefined, Refusal>> {
  if (call.head.header.workspace?.sent === undefined) return { ok: true, value: undefined };
  try {
    return { ok: true, value: await workspaces.hosting.receive(guestOf(call)) };
  } catch (error) {
    const { aborted, reason } = call.stop.signal as { aborted: boolean; reason: StopReason };
    const refusal: Refusal = aborted
      ? { code: reason, reason: "it ended before all its files had come" }
      : {
          code: isDiskFull(error) ? "NO_ROOM" : "TRANSFER_FAILED",
          reason: `its files: ${messageOf(error)}`,
        };
    return { ok: false, error: refusal };
  }
}
