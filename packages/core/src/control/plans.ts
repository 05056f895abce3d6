// Preview, then commit. Every change of access is first worked out as a plan, which changes nothing.

import { randomUUID } from "node:crypto";
import { dispatch } from "@skapi/host/loopback/server";
import type { Outlook } from "@skapi/protocol/control/access";
import {
  type CHANGE_ROUTES,
  type ChangeAnswer,
  type ChangeName,
  type ChangeRequest,
  CHANGES,
  type Preview,
} from "@skapi/protocol/control/changes";
import { SkapiError } from "@skapi/protocol/errors";
import type { Handlers } from "@skapi/protocol/route";
import { MINUTE } from "@skapi/protocol/units";
import { canonicalHash } from "@skapi/protocol/view";
import { type ExpiryParts, expire } from "../owner/access/expiry.ts";

const PREVIEW_LIFE_MS = 10 * MINUTE;
const MAX_PREVIEWS = 200;

export interface Draft<Answer> {
  shown: Partial<Omit<Preview, "id">>;
  /** What it rests on, beside what it shows. If that differs at the commit, nothing is done. */
  basis: unknown;
  /** When what it gives would be over. */
  until?: number | null;
  commit(): Answer | Promise<Answer>;
}

/** A request whose names have been resolved, once and for all. */
export interface Intent<Answer> {
  /** Terms count from `now`. It waits for nothing, so no change can come between it and its commit. */
  plan(now: number): Draft<Answer>;
  /** What has to be fetched before a commit. */
  prepare?(): Promise<void>;
}

export type Intents<Names extends ChangeName> = {
  [Name in Names]: (
    input: ChangeRequest<Name>,
  ) => Intent<ChangeAnswer<Name>> | Promise<Intent<ChangeAnswer<Name>>>;
};

interface Pending {
  intent: Intent<unknown>;
  madeAt: number;
  fingerprint: string;
  answer?: Promise<unknown>;
}

function reachOf(outlook: Outlook | null): unknown {
  return (
    outlook && [outlook.tiers, outlook.okrs, outlook.open.map(({ skill }) => skill), outlook.held]
  );
}

/** Without the counts of calls and members, or a busy peer could never be changed. */
function fingerprintOf({ basis, shown: { peers = [], invite, skill } }: Draft<unknown>): string {
  return canonicalHash([
    basis,
    peers.map(({ id, name, openInvites, outlook }) => [id, name, openInvites, reachOf(outlook)]),
    invite ? { ...invite, outlook: reachOf(invite.outlook) } : null,
    skill ?? null,
  ]);
}

function refusal(cause: string): SkapiError {
  return new SkapiError("CONFLICT", `${cause}, so nothing was done. Look again.`);
}

/** The routes that make a change at once, and the two that make any of them in two steps. */
export function changeHandlers(
  parts: ExpiryParts,
  intents: Intents<ChangeName>,
): Handlers<typeof CHANGES & typeof CHANGE_ROUTES> {
  const pending = new Map<string, Pending>();

  function planNow(intent: Intent<unknown>, madeAt: number): Draft<unknown> {
    expire(parts, Date.now());
    return intent.plan(madeAt);
  }

  async function carryOut(intent: Intent<unknown>, plan: () => Draft<unknown>): Promise<unknown> {
    if (intent.prepare) {
      plan();
      await intent.prepare();
    }
    return plan().commit();
  }

  function asShown({ intent, madeAt, fingerprint }: Pending): Draft<unknown> {
    const plan = planNow(intent, madeAt);
    if (fingerprintOf(plan) !== fingerprint)
      throw refusal("What this would do has changed since it was shown");
    if ((plan.until ?? Infinity) <= Date.now()) throw refusal("The end that was shown has passed");
    return plan;
  }

  const direct = Object.entries(intents).map(([name, intend]) => [
    name,
    async (input: never): Promise<unknown> => {
      const intent: Intent<unknown> = await intend(input);
      return carryOut(intent, () => planNow(intent, Date.now()));
    },
  ]);

  return {
    ...(Object.fromEntries(direct) as Handlers<typeof CHANGES>),

    async "changes/preview"({ route, input }, signal) {
      const resolving = dispatch(CHANGES, intents as never, route, input, signal);
      const [intent, madeAt, id] = [(await resolving) as Intent<unknown>, Date.now(), randomUUID()];
      const plan = planNow(intent, madeAt);
      pending.set(id, { intent, madeAt, fingerprint: fingerprintOf(plan) });
      // The first answer goes with it, and that may hold an invite's secret.
      setTimeout(() => pending.delete(id), PREVIEW_LIFE_MS).unref();
      for (const old of [...pending.keys()].slice(0, -MAX_PREVIEWS)) pending.delete(old);
      return { id, peers: [], invite: null, skill: null, notes: [], warnings: [], ...plan.shown };
    },

    async "changes/commit"({ preview }) {
      const found = pending.get(preview);
      // Timers stand still while a laptop sleeps.
      if (found === undefined || Date.now() > found.madeAt + PREVIEW_LIFE_MS)
        throw refusal("That preview is too old");
      found.answer ??= carryOut(found.intent, () => asShown(found));
      return { answer: await found.answer };
    },
  };
}
