import type { CONTROL_ROUTES } from "@skapi/protocol/control-api";
import type { CONSOLE_ROUTES } from "@skapi/protocol/control/console";
import type { Handlers, Routes } from "@skapi/protocol/route";
import type { Core } from "../core.ts";
import { callHandlers } from "./calls.ts";
import { inviteHandlers } from "./invites.ts";
import { okrHandlers } from "./okrs.ts";
import { recordHandlers } from "./records.ts";
import { skillHandlers } from "./skills.ts";
import { trustHandlers } from "./trust.ts";

/** Each sees the terms that have ended, and answers only once what it did or saw is `stored`. */
function settled<Table extends Routes>(
  core: Core,
  handlers: Handlers<Table>,
  stored: () => Promise<void>,
): Handlers<Table> {
  const entries = Object.entries(handlers as Handlers<Routes>).map(([name, handler]) => [
    name,
    (input: unknown, signal: AbortSignal): Promise<unknown> => {
      core.okrs.settle(Date.now());
      return Promise.try(handler, input, signal).finally(stored);
    },
  ]);
  return Object.fromEntries(entries) as Handlers<Table>;
}

export function controlHandlers(
  core: Core,
  links: Handlers<typeof CONSOLE_ROUTES>,
): Handlers<typeof CONTROL_ROUTES> {
  const committed = (): Promise<void> => core.store.committed();
  // A change of access that the owner saw confirmed must outlive a power cut too.
  const synced = (): Promise<void> => core.store.synced();
  return {
    ...links,
    ...settled(core, recordHandlers(core), committed),
    ...settled(core, callHandlers(core), committed),
    ...settled(core, skillHandlers(core), synced),
    ...settled(core, trustHandlers(core), synced),
    ...settled(core, okrHandlers(core), synced),
    ...settled(core, inviteHandlers(core), synced),
  };
}
