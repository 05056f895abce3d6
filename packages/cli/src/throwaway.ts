import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { daemonControl } from "@skapi/client/daemon";
import { expiryWarnings } from "@skapi/client/words/own-access";
import { type Home, homeAt } from "@skapi/host/home/home";
import { supervise, type SuperviseOptions } from "@skapi/host/processes/supervisor";
import type { Control } from "@skapi/protocol/control-api";
import { decodeInvite } from "@skapi/protocol/invite";
import { formatLink } from "@skapi/protocol/network";
import { interruption } from "./interrupt.ts";
import { warn, whileWaiting } from "./terminal.ts";

/** A new identity for the time of `use`. Its processes are this one's children, and end with it. */
export async function inThrowawayHome<Value>(
  options: SuperviseOptions,
  use: (home: Home) => Promise<Value>,
): Promise<Value> {
  const signal = interruption();
  const home = homeAt(mkdtempSync(join(tmpdir(), "skapi-guest-")));
  process.once("exit", () => rmSync(home.dir, { recursive: true, force: true, maxRetries: 5 }));
  const supervisor = await supervise(home, { ...options, signals: false });
  try {
    signal.throwIfAborted();
    return await use(home);
  } finally {
    await supervisor.stop();
  }
}

/** Redeems an invite from a throwaway home, and gives `use` the local name of the inviter. */
export function asInvitedGuest<Value>(
  invite: string,
  timeoutMs: number | undefined,
  use: (control: Control, peer: string, home: Home) => Promise<Value>,
): Promise<Value> {
  return inThrowawayHome({ network: formatLink(decodeInvite(invite)) }, async (home) => {
    const control = daemonControl(home);
    const joined = await whileWaiting(
      "Waiting for the inviter, whose skapi must be running",
      control("connect", { invite, timeoutMs }, interruption()),
    );
    warn(expiryWarnings(joined));
    return use(control, joined.peer.name, home);
  });
}
