// The jobs that this home has ordered for an OKR, and what they cost.

import type { OkrInfo } from "@skapi/protocol/control/trust";
import { type Money, sumMoney } from "@skapi/protocol/money";
import type { Peers } from "../shared/peers/peers.ts";
import type { Tables } from "../shared/store/store.ts";
import { nameOf } from "./resolve.ts";

const LISTED_JOBS = 20;
const WITH_CHARGES = `FROM okr_jobs LEFT JOIN charges ON side = 'spent' AND status = 'charged'
  AND charges.peer = okr_jobs.peer AND charges.job = okr_jobs.job WHERE okr = ?`;

export function noteOkrJob(
  tables: Tables,
  okrs: number[],
  { id, peer, skill }: { id: string; peer: string; skill: string },
): void {
  for (const okr of okrs)
    tables.run("INSERT OR IGNORE INTO okr_jobs VALUES (?, ?, ?, ?)", okr, id, peer, skill);
}

/** The call that carries a job on may be the one that is charged. */
export function noteOkrResumption(tables: Tables, job: string, resumedAs: string): void {
  const sql =
    "INSERT OR IGNORE INTO okr_jobs SELECT okr, ?, peer, skill FROM okr_jobs WHERE job = ?";
  tables.run(sql, resumedAs, job);
}

export function okrWork(
  { store, peers }: { store: Tables; peers: Pick<Peers, "get"> },
  okr: number,
): Pick<OkrInfo, "calls" | "jobs" | "spent"> {
  const sums = store.all<{ amount: string | null; currency: string; times: number }>(
    `SELECT amount, currency, count(*) AS times ${WITH_CHARGES} GROUP BY amount, currency`,
    okr,
  );
  const latest = store.all<{ job: string; peer: string; skill: string } & Partial<Money>>(
    `SELECT okr_jobs.job, okr_jobs.peer, okr_jobs.skill, amount, currency ${WITH_CHARGES}
       ORDER BY okr_jobs.rowid DESC LIMIT ?`,
    okr,
    LISTED_JOBS,
  );
  return {
    calls: sums.reduce((sum, { times }) => sum + times, 0),
    jobs: latest.map(({ job, peer, skill, amount, currency }) => ({
      job,
      peer: nameOf(peers.get(peer)),
      skill,
      ...(amount && currency && { charged: { amount, currency } }),
    })),
    spent: sumMoney(
      sums.flatMap(({ amount, ...rest }) => (amount === null ? [] : { amount, ...rest })),
    ),
  };
}
