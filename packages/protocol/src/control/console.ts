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

/**
 * All that a console login may ask. It cannot serve a path, call a peer or make a link, and it
 * changes a peer's access only through a preview.
 */
export const LOGIN_ROUTES = [
  "status",
  "logs",
  "logs/steps",
  "usage",
  "calls/live",
  "sessions/list",
  "sessions/end",
  "held/show",
  "held/release",
  "held/discard",
  "statement",
  "prices/list",
  "prices/set",
  "prices/rate",
  "skills/approval",
  "skills/approve",
  "skills/withheld",
  "skills/quote",
  "peers/names",
  "trust/show",
  "trust/grid",
  "trust/card",
  "trust/history",
  "trust/decline",
  "okr/list",
  "okr/decline",
  "invites/list",
  "changes/preview",
  "changes/commit",
] as const;
export type LoginRoute = (typeof LOGIN_ROUTES)[number];
