import { z } from "zod";
import { route } from "../route.ts";
import { Nothing, Time } from "./shapes.ts";

export const CONSOLE_ROUTES = {
  "console/link": route(
    "Make a link that opens the owner's console once.",
    Nothing,
    z.object({ url: z.string(), expiresAt: Time }),
  ),
};

/** All that a console login may ask. It cannot serve a path, call a peer or make a link. */
export const LOGIN_ROUTES = [
  "status",
  "logs",
  "usage",
  "calls/live",
  "sessions/list",
  "sessions/end",
  "statement",
  "prices/list",
  "prices/set",
  "skills/hide",
  "skills/approval",
  "skills/approve",
  "skills/release",
  "skills/withheld",
  "skills/quote",
  "peers/list",
  "peers/block",
  "trust/show",
  "trust/card",
  "trust/history",
  "trust/promote",
  "trust/demote",
  "trust/decline",
  "trust/grant",
  "trust/deny",
  "trust/revoke",
  "trust/okr-done",
  "okr/list",
  "okr/accept",
  "okr/decline",
  "invites/create",
  "invites/list",
  "invites/revoke",
] as const;
export type LoginRoute = (typeof LOGIN_ROUTES)[number];
