import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { daemonControl } from "@skapi/client/daemon";
import { expiryWarnings } from "@skapi/client/words/own-access";
import { type Home, homeAt } from "@skapi/host/home/home";
import { supervise, type SuperviseOptions } from "@skapi/host/processes/supervisor";
import type { Control } from "@skapi/protocol/control-api";
import { SkapiError } from "@skapi/protocol/errors";
import { decodeInvite } from "@skapi/protocol/invite";
import { formatLink } from "@skapi/protocol/network";
import { lessHomeAdvice } from "./guest-advice.ts";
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

/** `name` is what the inviter is to be called. */
export interface GuestInvite {
  invite: string;
  name?: string | undefined;
}

/** Redeems invites from a throwaway home, and gives `use` the local name of the first inviter. */
export async function asInvitedGuest<Value>(
  [first, ...others]: [GuestInvite, ...GuestInvite[]],
  timeoutMs: number | undefined,
  use: (control: Control, peer: string, home: Home) => Promise<Value>,
): Promise<Value> {
  const network = formatLink(decodeInvite(first.invite));
  return inThrowawayHome({ network }, async (home) => {
    const control = daemonControl(home);
    async function join(given: GuestInvite): Promise<string> {
      const joined = await control("connect", { ...given, timeoutMs }, interruption());
      warn(expiryWarnings(joined));
      return joined.peer.name;
    }
    const [peer] = await whileWaiting(
      `Waiting for ${[first, ...others].map(({ name }) => name ?? "the inviter").join(" and ")}, whose skapi must be running`,
      Promise.all([join(first), ...others.map(join)]),
    );
    return use(control, peer, home);
  }).catch((error: unknown) => {
    throw error instanceof SkapiError ? new SkapiError(error.code, lessHomeAdvice(error)) : error;
  });
}
