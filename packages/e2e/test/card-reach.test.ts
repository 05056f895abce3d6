// A caller sends nothing to a skill that reaches further than it has accepted.
import { DatabaseSync } from "node:sqlite";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { connect, Net } from "../src/net.ts";

const handler = "export default async ({ request }) => ({ result: request });";
const net = new Net();
let owner, caller;

const call = (skill) =>
  caller.control("call", { peer: "owner", skill, input: { request: "hi" } }).then(
    () => "OK",
    ({ code, message }) => `${code} ${message}`,
  );
const discover = (accept) => caller.control("discover", { peer: "owner", accept });

async function allowWeb(skill) {
  const { digest } = await owner.control("skills/approval", { skill });
  await owner.control("skills/allow", { skill, digest, switches: ["web"] });
}

beforeAll(async () => {
  [owner, caller] = await Promise.all([net.agent("owner"), net.agent("caller")]);
  await owner.serve(["early", "late"].map((name) => net.skill(name, { handler })));
  await allowWeb("early");
  await connect(caller, owner);
});
afterAll(() => net.close());

test("the web is pinned as first seen, and a skill that gains it later waits to be accepted", async () => {
  expect([await call("early"), await call("late")]).toEqual(["OK", "OK"]);
  await allowWeb("late");
  // The cached card does not have it yet, so it is the owner who stops the call.
  expect(await call("late")).toMatch(/^STALE_CARD .*the public web.*skapi discover owner/);
  const { stdout } = await caller.succeed(["discover", "owner"]);
  expect(stdout.match(/Reaches: the public web.*/g)).toEqual([
    "Reaches: the public web",
    "Reaches: the public web, not accepted yet",
  ]);
  await discover(true);
  expect(await call("late")).toBe("OK");

  await owner.control("skills/disallow", { skill: "late", switches: ["web"] });
  expect((await discover()).changes).toEqual([]);
  expect(await call("late")).toBe("OK");
});

test("a card that an older release cached, without what it could not read, is fetched again", async () => {
  await discover();
  await caller.stop();
  {
    using db = new DatabaseSync(join(caller.home.dir, "core.db"));
    const { card } = db.prepare("SELECT card FROM cards").get();
    const older = JSON.parse(card, (key, value) => (/^(web|reach)$/.test(key) ? undefined : value));
    db.prepare("UPDATE cards SET card = ?").run(JSON.stringify(older));
  }
  await caller.start();
  expect((await discover()).changes).toMatchObject([{ skill: "early", field: "reach" }]);
});
