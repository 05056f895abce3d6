import type { Statement } from "@skapi/protocol/control/billing";
import type { Agent } from "./agent.ts";
import { waitFor } from "./wait.ts";

/** Not only this month, which may end while a test runs. */
const ALL_TIME = { since: "2000-01-01", lines: true };

/** Both sides' statements about each other, once every receipt has come. */
export async function settledStatements(
  owner: Agent,
  caller: Agent,
): Promise<{ earned: Statement; spent: Statement }> {
  const earned = await waitFor(async () => {
    const statement = await owner.control("statement", { ...ALL_TIME, peer: caller.id });
    return statement.earned.every(({ unconfirmed }) => unconfirmed === 0) && statement;
  });
  return { earned, spent: await caller.control("statement", { ...ALL_TIME, peer: owner.id }) };
}

/** What must read the same on both sides. */
export function sharedLines({ lines = [] }: Statement): string[] {
  return lines.map(({ job, time, skill, amount, currency, status, unfinished }) =>
    [job, time, skill, amount, currency, status, unfinished].join(" "),
  );
}
