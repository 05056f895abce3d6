import { copyTables } from "@skapi/host/home/database";
import { expect, test } from "vitest";
import { MIGRATIONS } from "../../shared/store/migrations.ts";
import { tablesOf } from "../catalog/offline.ts";
import { chargeSoFar, confirmByRun } from "./charge.ts";

test.for([
  [undefined, "2.00"],
  ["a key", undefined],
])("P10: a charge that was disowned before its files ran, with the key %s", ([key, amount]) => {
  const store = tablesOf(copyTables("", MIGRATIONS, []));
  store.run(`INSERT INTO charges (side, peer, sender, job, skill, time, amount, currency, status, part_of)
    VALUES ('earned', 'a', 'a', 'call', 'tdd', 0, '2.00', 'USD', 'not_received', 'job')`);
  const job = { id: "job", peer: "a", sender: "a", chargedAs: "call", terms: { key } };
  confirmByRun({ store, costs: { noteStatus() {} } }, job);
  expect(chargeSoFar(store, job, "call")?.amount).toBe(amount);
});
