import { z } from "zod";
import { route } from "../route.ts";
import { Nothing, PeerName, Time } from "./shapes.ts";
import { WorkspaceRequest } from "./workspaces.ts";

export const Session = z.object({
  session: z.string(),
  role: z.enum(["caller", "owner"]).describe("This home's part in it."),
  peer: PeerName,
  skill: z.string(),
  turns: z.int(),
  startedAt: Time,
  usedAt: Time,
  endsAt: Time.describe("Unless it has another turn before."),
  lastJob: z.string().optional().describe("For a caller. Its changes are all those so far."),
});
export type Session = z.infer<typeof Session>;

export const SESSION_ROUTES = {
  "sessions/list": route(
    "List the sessions that can go on, the latest first: yours with peers, and theirs with you.",
    Nothing,
    z.object({ sessions: z.array(Session) }),
  ),
  "sessions/find": route(
    "Get the session of yours that a call with these would follow up.",
    z.strictObject({
      peer: z.string().describe("Its id."),
      skill: z.string(),
      session: z.string().describe("An id, or `last`."),
      workspace: WorkspaceRequest.optional(),
    }),
    Session,
  ),
  "sessions/end": route(
    "End a session, and have its owner delete its history. A turn under way is cancelled.",
    z.strictObject({ session: z.string() }),
    Session,
  ),
};
