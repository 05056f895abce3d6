import type { CONTROL_ROUTES } from "@skapi/protocol/control-api";
import type { CONSOLE_ROUTES } from "@skapi/protocol/control/console";
import type { Handlers, Routes } from "@skapi/protocol/route";
import { expire, type ExpiryParts } from "../owner/access/expiry.ts";
import type { GuestKeys } from "../owner/access/guest-keys.ts";
import { accessIntents, type ActParts } from "./access-changes.ts";
import { billingHandlers, type BillingParts } from "./billing.ts";
import { callHandlers, type CallParts } from "./calls.ts";
import { heldHandlers, type HeldRouteParts } from "./held.ts";
import { inviteHandlers, inviteIntents } from "./invites.ts";
import type { InviteParts } from "./new-invite.ts";
import { okrHandlers, okrIntents } from "./okrs.ts";
import { changeHandlers } from "./plans.ts";
import { recordHandlers, type RecordParts } from "./records.ts";
import { haltHandlers, recoveryIntent, type RecoveryParts } from "./recovery.ts";
import { releaseIntent, type ReleaseParts } from "./release.ts";
import { hidingIntent, skillHandlers, type SkillParts } from "./skills.ts";
import { stepHandlers, type StepParts } from "./steps.ts";
import { peerReadHandlers, trustHandlers, type TrustParts } from "./trust.ts";
import { workspaceHandlers, type WorkspaceParts } from "./workspaces.ts";
import { sessionHandlers, type SessionRouteParts } from "./sessions.ts";

type ControlParts = RecordParts &
  StepParts &
  CallParts &
  SkillParts &
  TrustParts &
  ActParts &
  ReleaseParts &
  RecoveryParts &
  InviteParts &
  BillingParts &
  HeldRouteParts &
  SessionRouteParts & { guestKeys: Pick<GuestKeys, "sweep"> } & WorkspaceParts;

/** Each sees the terms that have ended, and answers only once what it did or saw is `stored`. */
function upToDate<Table extends Routes>(
  parts: ExpiryParts & Pick<ControlParts, "store">,
  handlers: Handlers<Table>,
  stored: (hasWritten: boolean) => Promise<void>,
): Handlers<Table> {
  const entries = Object.entries(handlers as Handlers<Routes>).map(([name, handler]) => [
    name,
    (input: unknown, signal: AbortSignal): Promise<unknown> => {
      expire(parts, Date.now());
      const before = parts.store.changes;
      return Promise.try(handler, input, signal).finally(() =>
        stored(parts.store.changes > before),
      );
    },
  ]);
  return Object.fromEntries(entries) as Handlers<Table>;
}

export function controlHandlers(
  parts: ControlParts,
  links: Handlers<typeof CONSOLE_ROUTES>,
): Handlers<typeof CONTROL_ROUTES> {
  const committed = (): Promise<void> => parts.store.committed();
  // A change of access that the owner saw confirmed must outlive a power cut too.
  const synced = (hasWritten: boolean): Promise<void> => {
    parts.sessions.endLapsed();
    parts.guestKeys.sweep();
    if (hasWritten) void parts.continuity.markChanges();
    return parts.store.synced();
  };
  const changes = changeHandlers(parts, {
    ...accessIntents(parts),
    ...okrIntents(parts),
    ...inviteIntents(parts),
    ...hidingIntent(parts),
    ...releaseIntent(parts),
    ...recoveryIntent(parts),
  });
  return {
    ...links,
    ...upToDate(parts, changes, synced),
    ...upToDate(parts, peerReadHandlers(parts), committed),
    ...upToDate(parts, recordHandlers(parts), committed),
    ...upToDate(parts, stepHandlers(parts), committed),
    ...upToDate(parts, callHandlers(parts), committed),
    ...upToDate(parts, workspaceHandlers(parts), committed),
    ...upToDate(parts, sessionHandlers(parts), synced),
    ...upToDate(parts, heldHandlers(parts), synced),
    ...upToDate(parts, haltHandlers(parts), synced),
    ...upToDate(parts, skillHandlers(parts), synced),
    ...upToDate(parts, trustHandlers(parts), synced),
    ...upToDate(parts, okrHandlers(parts), synced),
    ...upToDate(parts, inviteHandlers(parts), committed),
    ...upToDate(parts, billingHandlers(parts), synced),
  };
}
