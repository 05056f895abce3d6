import { BILLING_ROUTES } from "./control/billing.ts";
import { CALL_ROUTES } from "./control/calls.ts";
import { CHANGE_ROUTES } from "./control/changes.ts";
import { COMMAND_ROUTES } from "./control/commands.ts";
import { CONSOLE_ROUTES } from "./control/console.ts";
import { HELD_ROUTES } from "./control/held.ts";
import { INVITE_ROUTES } from "./control/invites.ts";
import { RECORD_ROUTES } from "./control/records.ts";
import { RECOVERY_ROUTES } from "./control/recovery.ts";
import { SKILL_ROUTES } from "./control/skills.ts";
import { STEP_ROUTES } from "./control/steps.ts";
import { OKR_ROUTES, TRUST_ROUTES } from "./control/trust.ts";
import { WORKSPACE_ROUTES } from "./control/workspaces.ts";
import type { Requester } from "./route.ts";
import { SESSION_ROUTES } from "./control/sessions.ts";

export const CONTROL_ROUTES = {
  ...RECORD_ROUTES,
  ...STEP_ROUTES,
  ...CALL_ROUTES,
  ...WORKSPACE_ROUTES,
  ...COMMAND_ROUTES,
  ...SESSION_ROUTES,
  ...HELD_ROUTES,
  ...SKILL_ROUTES,
  ...TRUST_ROUTES,
  ...OKR_ROUTES,
  ...INVITE_ROUTES,
  ...RECOVERY_ROUTES,
  ...CHANGE_ROUTES,
  ...BILLING_ROUTES,
  ...CONSOLE_ROUTES,
};

/** The control API, over HTTP or within one process. */
export type Control = Requester<typeof CONTROL_ROUTES>;
