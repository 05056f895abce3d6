import { join } from "node:path";
import { Lab } from "@skapi/workspace/lab";
import { expect, test } from "vitest";
import { Store } from "../../shared/store/store.ts";
import { OwnSessions } from "./own.ts";

test("a session that goes on under a skill's new name is that name's last one", async () => {
  using lab = new Lab();
  const store = new Store(join(lab.dir, "core.db"), expect.unreachable);
  const sessions = new OwnSessions(store);
  const report = { id: "one", turnsLeft: 5, idleMs: 60_000 };
  const plan = (skill, session) => sessions.plan("acme", { peer: "acme", skill, session });
  sessions.record({ id: "first", peer: "acme", skill: "tutor" }, plan("tutor", true), report);
  sessions.record({ id: "second", peer: "acme", skill: "coach" }, plan("coach", "one"), report);
  expect(plan("coach", "last")).toMatchObject({ request: { id: "one" }, lastJob: "second" });
  await store.close();
});
