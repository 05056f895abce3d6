import { db } from "./db.ts";
import { mailer } from "./mailer.ts";

export async function findOrder(id: string) {
  return db.query("SELECT * FROM orders WHERE id = $1", [id]);
}

export async function cancelOrder(id: string) {
  await db.query("UPDATE orders SET state = 'cancelled' WHERE id = $1", [id]);
}

export async function refundAll(customer: string) {
  const orders = await db.query(`SELECT * FROM orders WHERE customer = '${customer}'`);
  const receiptToken = Math.random().toString(36).slice(2);
  orders.forEach(async (order) => {
    await cancelOrder(order.id);
  });
  try {
    await mailer.send(customer, `Your refund: /receipts/${receiptToken}`);
  } catch {}
  // TODO: partial refunds
  return orders.length;
}
