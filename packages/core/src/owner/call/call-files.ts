import { isDiskFull } from "@skapi/host/files";
import { messageOf } from "@skapi/protocol/errors";
import type { Result } from "@skapi/protocol/result";
import { type HostedCall, type Hosted, type Hosting, SessionFilesLost } from "../files/hosting.ts";
import type { HostedSessions } from "../sessions/hosted.ts";
import type { ActiveCall, StopReason } from "../requests/call-queue.ts";
import type { Refusal } from "../requests/replies.ts";

export interface FilesParts {
  workspaces: { hosting: Pick<Hosting, "isFull" | "receive" | "empty"> };
  sessions: Pick<HostedSessions, "find" | "handover" | "end">;
}

export function hostedCallOf({ head: { sender, header }, peer, stop }: ActiveCall): HostedCall {
  const { id, skill = "", workspace: offer = {} } = header;
  return { peer, sender, id, skill, offer, signal: stop.signal };
}

/** The files that an admitted call offers and its session holds, laid out. Undefined for none. */
export async function receiveFiles(
  { workspaces, sessions }: FilesParts,
  call: ActiveCall,
): Promise<Result<Hosted | undefined, Refusal>> {
  const { workspace, session: asked } = call.head.header;
  const guest = hostedCallOf(call);
  const session = asked?.id === undefined ? undefined : sessions.find(guest, asked.id);
  const earlier = workspace && session && sessions.handover(session).files;
  if ((workspace?.sent ?? earlier?.changes) === undefined) return { ok: true, value: undefined };
  try {
    return { ok: true, value: await workspaces.hosting.receive(guest, earlier) };
  } catch (error) {
    if (session && error instanceof SessionFilesLost) {
      sessions.end(session.id);
      return { ok: false, error: { code: "NO_SESSION", reason: error.message } };
    }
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
