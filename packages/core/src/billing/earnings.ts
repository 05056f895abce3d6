// The owner's side of the charges.

import type { Money } from "@skapi/protocol/money";
import type { Charge, Receipt } from "@skapi/protocol/wire/charges";
import type { Header } from "@skapi/protocol/wire/envelope";
import type { Tables } from "../store/store.ts";

interface Sale {
  /** Who is billed: a team, for each of its members. */
  peer: string;
  sender: string;
  skill: string;
  header: Header;
}

/** Enter it in the same turn as the result is stored, so that a crash keeps both or neither. */
export function earn(tables: Tables, sale: Sale, { amount, currency }: Money): Charge {
  const { peer, sender, skill, header } = sale;
  const charge = { job: header.job ?? header.id, time: Date.now(), amount, currency };
  tables.run(
    `INSERT INTO charges (side, peer, sender, job, skill, time, amount, currency, status)
       VALUES ('earned', ?, ?, ?, ?, ?, ?, ?, 'unconfirmed')`,
    peer,
    sender,
    charge.job,
    skill,
    charge.time,
    amount,
    currency,
  );
  return charge;
}

/** Gives the charges for what the sender missed. One that it has confirmed stays confirmed. */
export function noteReceipt(tables: Tables, sender: string, receipt: Receipt): Charge[] {
  const ofJob = "side = 'earned' AND sender = ? AND job = ?";
  for (const job of receipt.received)
    tables.run(`UPDATE charges SET status = 'charged' WHERE ${ofJob}`, sender, job);
  return receipt.missed.flatMap((job) => {
    const mark = `UPDATE charges SET status = 'not_received' WHERE ${ofJob} AND status != 'charged'`;
    tables.run(mark, sender, job);
    const find = `SELECT job, time, amount, currency FROM charges WHERE ${ofJob}`;
    return tables.get<Charge>(find, sender, job) ?? [];
  });
}
